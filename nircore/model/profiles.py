"""What each class's spectra look like, to show where a new one departs from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nircore.arrays import Floats, Ints
from nircore.steps.scatter import SNV

WIDTH = 3  # of the band, in standard deviations either side of the mean
_PRIOR = 3  # spectra's worth of the pooled variance in each class's own


@dataclass(frozen=True)
class Profiles:
    """Arrays are (2, classes, points): the spectra as measured, and their shape after SNV."""

    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, spectra: Floats, y: Ints) -> Self:
        sizes = np.bincount(y)[:, None]
        classes = [_both(spectra[y == code]) for code in range(len(sizes))]
        moments = np.array([(x.mean(axis=1), x.var(axis=1)) for x in classes])
        means, variances = moments.transpose(1, 2, 0, 3)
        squares = variances * sizes
        pooled = squares.sum(axis=1, keepdims=True) / max(len(y) - len(sizes), 1)
        return cls(means, np.sqrt((squares + _PRIOR * pooled) / (sizes - 1 + _PRIOR)))

    def departures(self, spectrum: Floats, code: int) -> Floats:
        """(2, points) differences from the class's mean, in standard deviations."""
        deviations = self.deviations[:, code]
        floor = 1e-3 * deviations.mean(axis=1, keepdims=True) + 1e-100
        return (_both(spectrum[None])[:, 0] - self.means[:, code]) / np.maximum(deviations, floor)


def _both(spectra: Floats) -> Floats:
    return np.stack([spectra, SNV().apply({}, spectra)])
