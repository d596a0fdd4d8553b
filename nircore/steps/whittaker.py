"""Whittaker smoothing, (W + λ DᵀD) z = W x with D the second difference, of many spectra at once."""

import numpy as np

from nircore.arrays import Floats

_MANY = 250  # from here on, sweeping all spectra together beats LAPACK's one at a time


def penalty_bands(points: int, lam: float) -> Floats:
    """(3, points) diagonal of λ DᵀD and the two below it, each padded with zeros at its end."""
    rows, bands = np.ones(points - 2), np.zeros((3, points))
    for offset, products in enumerate(([1, 4, 1], [-2, -2], [1])):
        bands[offset, : points - offset] = lam * np.convolve(rows, products)
    return bands


def smoothed(columns: Floats, weights: Floats, penalty: Floats) -> Floats:
    """(points, n) z, for (points, n) spectra x and weights W."""
    diagonal, right = weights + penalty[0, :, None], weights * columns
    if columns.shape[1] >= _MANY:
        return _swept(diagonal, penalty, right)
    from scipy.linalg.lapack import dpbsv

    bands = np.tile(penalty.T, (columns.shape[1], 1))  # the systems, end to end, as one
    bands[:, 0] = diagonal.T.ravel()
    return dpbsv(bands.T, right.T.ravel(), lower=True, overwrite_ab=True)[1].reshape(-1, len(columns)).T


def _swept(diagonal: Floats, penalty: Floats, right: Floats) -> Floats:
    """Gaussian elimination down the points and substitution back up, in place. It needs no pivoting."""
    points, n = right.shape
    d, z, one, two = (
        [*rows, np.zeros(n), np.zeros(n)] for rows in (diagonal, right, *np.empty((2, points, n)))
    )
    carried = np.zeros(n)
    for i, (near, far) in enumerate(penalty[1:].T.tolist()):
        beside = near - carried
        np.divide(beside, d[i], out=one[i])
        np.divide(far, d[i], out=two[i])
        carried = far * one[i]
        d[i + 1] -= one[i] * beside
        d[i + 2] -= two[i] * far
        z[i + 1] -= one[i] * z[i]
        z[i + 2] -= two[i] * z[i]
    right /= diagonal
    for i in reversed(range(points)):
        z[i] -= one[i] * z[i + 1]
        z[i] -= two[i] * z[i + 2]
    return right
