"""Parting objects that touch, by a watershed on the distance to the background."""

import numpy as np

from nircore.arrays import Bools, Floats, Ints

NECK = 0.75  # two lumps are two objects where they join at under this share of the smaller one's width
_RAGGED = 1.2  # pixels by which a ragged edge can narrow a shape without any neck
_SMALLEST_RADIUS = 2.5


def split(labels: Ints) -> Ints:
    """A copy of a label image in which each part of a necked object has its own number."""
    from scipy.ndimage import find_objects

    result, top = labels.copy(), int(labels.max())
    for number, box in enumerate(find_objects(labels), 1):
        if min(labels[box].shape) < 2 * _SMALLEST_RADIUS:
            continue
        parts = _parts(np.pad(labels[box] == number, 1))[1:-1, 1:-1]
        result[box][parts > 1] = top + parts[parts > 1] - 1
        top += int(parts.max()) - 1
    return result


def _parts(mask: Bools) -> Ints:
    from scipy.ndimage import distance_transform_edt
    from skimage.segmentation import watershed

    solid = _solid(mask)
    radius = distance_transform_edt(solid)
    centres = _centres(radius)
    if centres.max() < 2:
        return mask.astype(np.int32)
    return np.asarray(watershed(-radius, centres, mask=solid, connectivity=2) * mask)


def _solid(mask: Bools) -> Bools:
    """Without the holes that lie within one object. Gaps between touching objects stay open."""
    from scipy.ndimage import distance_transform_edt, label
    from skimage.morphology import convex_hull_image

    gaps, n = label(~mask)
    if n == 1:
        return mask
    filled = gaps != 1  # the padding is the first region
    # It takes three objects to enclose a gap, and they are neither compact nor convex.
    compact = filled.sum() < 2.3 * np.pi * distance_transform_edt(filled).max() ** 2
    if compact or filled.sum() > 0.94 * convex_hull_image(filled).sum():
        return np.asarray(filled)
    return np.asarray(mask | (filled & (np.bincount(gaps.ravel())[gaps] <= 2)))


def _centres(radius: Floats) -> Ints:
    """A label image of the peaks of the radius that a neck parts from every higher peak."""
    from scipy.ndimage import label, maximum_filter
    from skimage.morphology import local_maxima, reconstruction

    around = np.ones((3, 3))
    peaks = (radius == maximum_filter(radius, 3)) & (radius >= _SMALLEST_RADIUS)
    necks = np.minimum(NECK * radius, radius - _RAGGED)
    cores, n = label(radius >= necks.max(), around)
    if n == 1 and cores[peaks].all():  # a plain lump, as most are
        return np.asarray(cores)
    tops = local_maxima(reconstruction(necks * peaks, radius))
    return np.asarray(label(tops, around)[0])
