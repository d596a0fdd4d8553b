"""Finding the objects in one band of a cube."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from nircore.arrays import Bools, Floats, Ints
from nircore.axes import position
from nircore.errors import NircoreError, count
from nircore.imaging import splitting
from nircore.imaging.cube import Cube
from nircore.imaging.suggestions import best_band, border, spread
from nircore.settings import Settings

MAX_OBJECTS = 50_000
_SPECK = 5  # pixels
_AROUND = np.ones((3, 3), dtype=bool)


class Segmentation(Settings):
    """How objects are found. What is left as None is chosen from the image."""

    band: float | None = Field(None, title="Band", description="The wavelength whose image is thresholded.")
    threshold: float | None = Field(
        None, title="Threshold", description="The value that parts objects from the background."
    )
    background: Literal["dark", "bright"] | None = Field(
        None, title="Background", description="Whether the stage is darker or brighter than the objects."
    )
    min_size: int | None = Field(
        None, ge=1, title="Smallest object", description="Anything with fewer pixels is dust."
    )
    trim: int | None = Field(
        None,
        ge=0,
        le=20,
        title="Trim edges",
        description="Pixels left out around each object, where its light mixes with the background's.",
    )
    split: bool = Field(
        True, title="Split touching objects", description="Cut a shape in two where it has a clear neck."
    )


@dataclass(frozen=True, eq=False)
class Objects:
    """Objects numbered from 1 in reading order; 0 is the background."""

    labels: Ints  # (lines, columns)
    cores: Ints  # the same with the edges trimmed: the pixels that are averaged
    used: Segmentation  # with nothing left to choose
    specks: int  # how many were under the smallest size
    dropped: tuple[int, ...] = ()  # they keep their numbers, but have no core

    def __len__(self) -> int:
        return len(self.areas)

    def dropping(self, numbers: Iterable[int]) -> "Objects":
        dropped = tuple(sorted({*self.dropped, *numbers}))
        return (
            replace(self, cores=self.cores * ~np.isin(self.cores, dropped), dropped=dropped)
            if dropped
            else self
        )

    @cached_property
    def areas(self) -> Ints:
        return np.bincount(self.labels.ravel())[1:]

    @cached_property
    def centres(self) -> Floats:
        """(n, 2) mean line and column."""
        where = np.nonzero(self.labels)
        return np.stack([np.bincount(self.labels[where], along)[1:] / self.areas for along in where], axis=1)

    @cached_property
    def boxes(self) -> list[tuple[slice, slice]]:
        from scipy.ndimage import find_objects

        return list(find_objects(self.labels))

    @cached_property
    def cut(self) -> Bools:
        """(n,) whether an object reaches the image's border."""
        return np.isin(np.arange(1, len(self) + 1), border(self.labels))


def segment(cube: Cube, settings: Segmentation | None = None) -> Objects:
    """Only one band is read, and the cube keeps it, so other settings cost no reading."""
    from scipy.ndimage import label

    settings = settings or Segmentation()
    used = chosen(cube, settings)
    assert used.band is not None and used.threshold is not None
    image = cube.image(cube.nearest(used.band))
    mask = image > used.threshold if used.background == "dark" else image < used.threshold
    if settings.threshold is None and not _distinct(image, mask):
        raise _nothing_found(cube, image, used, "nothing stands out from the noise")
    found, n = label(mask, _AROUND)
    labels, specks = _sized(found, used.min_size or min(_SPECK, mask.size))
    if labels.max() > MAX_OBJECTS:
        raise NircoreError(
            f"{cube.name} has {labels.max():,} objects, past the limit of {MAX_OBJECTS:,}. Raise the smallest "
            "size, or move the threshold."
        )
    labels = splitting.split(labels) if used.split else labels
    min_size = used.min_size or _dust_size(labels)
    labels, more = _sized(labels, min_size)
    if not labels.any():
        largest = np.bincount(found.ravel())[1:].max(initial=0)
        cause = f"the largest of {n:,} has {count(largest, 'pixel')}, and {min_size:,} are needed"
        raise _nothing_found(cube, image, used, cause if n else "no pixel passes")
    labels = _in_reading_order(labels)
    trim = int(_soft_edged(image, labels)) if used.trim is None else used.trim
    return Objects(labels, _trimmed(labels, trim), used.changed(min_size=min_size, trim=trim), specks + more)


def chosen(cube: Cube, settings: Segmentation) -> Segmentation:
    """The settings with the band, the background and the threshold filled in."""
    index = best_band(cube) if settings.band is None else cube.nearest(settings.band)
    image, threshold, background = cube.image(index), settings.threshold, settings.background
    if threshold is None or background is None:
        middle = _divide(image)
        background = background or ("dark" if np.median(border(image)) <= middle else "bright")
        side = 1 if background == "dark" else -1
        threshold = side * _threshold(side * image, side * middle) if threshold is None else threshold
    return settings.changed(band=float(cube.axis[index]), threshold=float(threshold), background=background)


def _divide(image: Floats) -> float:
    """Otsu's threshold, unless objects are so sparse that it cuts the background's noise in two."""
    from skimage.filters import threshold_otsu

    counts, edges = np.histogram(image.clip(*np.quantile(image, [0.0002, 0.9998])).astype(float), 256)
    stage, noise = float(np.median(border(image))), float(spread(border(image)))
    otsu = float(threshold_otsu(hist=(counts, edges[1:]))) if counts.max() < image.size else stage
    if abs(otsu - stage) <= 2 * noise and (far := image[np.abs(image - stage) > 6 * noise]).size >= _SPECK:
        return (stage + float(np.median(far))) / 2
    return otsu


def _threshold(image: Floats, otsu: float) -> float:
    """Halfway from a dark background to the objects, or lower where that would miss a dim material."""
    rim, bright = border(image), image[image > otsu]
    rim = rim[rim <= otsu]
    if not rim.size or not bright.size:
        return otsu
    stage, level = float(np.median(rim)), float(np.median(bright))
    halfway = (stage + level) / 2
    clear = stage + max(6 * float(spread(rim)), 0.1 * (level - stage))
    if clear >= halfway:
        return max(otsu, halfway)
    dimmest = stage + _contrasts(image - stage, clear - stage).min(initial=level - stage)
    return halfway if dimmest > stage + 0.75 * (level - stage) else max(clear, (stage + dimmest) / 2)


def _contrasts(contrast: Floats, clear: float) -> Floats:
    """How far each whole object that rises past `clear` stands out from the background."""
    from scipy.ndimage import label

    found = label(contrast > clear, _AROUND)[0]
    inner = _trimmed(_sized(found, _dust_size(found))[0], 1)
    numbers, values = inner[inner > 0] - 1, contrast[inner > 0]
    peaks = np.zeros(inner.max(), values.dtype)
    np.maximum.at(peaks, numbers, values)
    # At least half the peak, or a bright object in a wide glow would pass for a dim one.
    levels = np.maximum(np.bincount(numbers, values) / np.bincount(numbers), peaks / 2)
    return np.asarray(levels[~np.isin(np.arange(1, len(levels) + 1), border(inner))])


def _distinct(image: Floats, mask: Bools) -> bool:
    """Whether the two sides differ by well over the noise between neighbouring pixels."""
    if mask.all() or not mask.any():
        return False
    noise = min(float(spread(np.diff(lines.ravel()))) for lines in (image[:200], image[:, :200].T)) / np.sqrt(
        2
    )
    return bool(abs(image[mask].mean() - image[~mask].mean()) > 2.5 * noise)


def _sized(labels: Ints, min_size: int) -> tuple[Ints, int]:
    """Without the small objects, and how many those were."""
    sizes = np.bincount(labels.ravel())[1:]
    kept = np.flatnonzero(sizes >= min_size) + 1
    return _renumbered(labels, kept), int(np.count_nonzero(sizes)) - len(kept)


def _renumbered(labels: Ints, order: Ints) -> Ints:
    numbers = np.zeros(labels.max() + 1, dtype=np.int32)
    numbers[order] = np.arange(1, len(order) + 1)
    return numbers[labels]


def _in_reading_order(labels: Ints) -> Ints:
    """Row by row from the left, as one would count them. A row ends where its first object does."""
    from scipy.ndimage import find_objects

    top, bottom, left = np.array([(a.start, a.stop, b.start) for a, b in find_objects(labels)]).T
    middle, rows, end = (top + bottom) / 2, np.zeros(len(top)), -1
    for index in np.argsort(middle):
        end = bottom[index] if middle[index] > end else end
        rows[index] = end
    return _renumbered(labels, np.lexsort((left, rows)) + 1)


def _dust_size(labels: Ints) -> int:
    """A tenth of the typical object, or less of a large one. A tray's rim is not a typical object."""
    sizes = np.bincount(labels.ravel())
    whole = np.delete(sizes, np.union1d(border(labels), [0]))
    sizes = whole if whole.max(initial=0) >= 20 * _SPECK else sizes[1:]
    typical = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf") if sizes.any() else 0
    return int(max(_SPECK, min(typical / 10, 2 * np.sqrt(typical))))


def _eroded(labels: Ints) -> Ints:
    """Without the pixels that have a different neighbour. Shifts are ten times as fast as a rank filter."""
    padded, inside = np.pad(labels, 1, mode="edge"), np.ones(labels.shape, dtype=bool)
    for down, across in np.ndindex(3, 3):
        inside &= padded[down : down + labels.shape[0], across : across + labels.shape[1]] == labels
    return labels * inside


def _trimmed(labels: Ints, pixels: int) -> Ints:
    """Trimming stops before an object would vanish."""
    for _ in range(pixels):
        inner = _eroded(labels)
        survives = np.bincount(inner.ravel(), minlength=labels.max() + 1) > 0
        labels = np.where(survives[labels], inner, labels)
    return labels


def _soft_edged(image: Floats, labels: Ints) -> bool:
    """Whether the outermost pixels of objects lean to the background, as they do through any real lens."""
    inner = _eroded(labels)
    edge, within = (labels > 0) & (inner == 0), (inner > 0) & (_eroded(inner) == 0)
    if not edge.any() or not within.any() or labels.all():
        return False
    level = image[within].mean()
    return bool((level - image[edge].mean()) / (level - image[labels == 0].mean()) > 0.03)


def _nothing_found(cube: Cube, image: Floats, used: Segmentation, cause: str) -> NircoreError:
    return NircoreError(
        f"No object was found in {cube.name}: at {position(used.band or 0, cube.axis_unit)} the values "
        f"run from {image.min():.3g} to {image.max():.3g}, and with a threshold of {used.threshold:.3g} on a "
        f"{used.background} background {cause}. Change the band, the threshold or the smallest size."
    )
