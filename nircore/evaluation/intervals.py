"""95% intervals that rest on specimens, since repeat scans are no new evidence."""

import numpy as np
from numpy.typing import ArrayLike

from nircore.arrays import Ints

_DRAWS = 20_000


def effective_count(specimens: Ints) -> float:
    """How many equally weighted specimens these rows are worth (Kish): (Σ rows)² / Σ rows²."""
    rows = np.unique(specimens, return_counts=True)[1]
    return float(rows.sum() ** 2 / (rows**2).sum()) if len(rows) else 0.0


def interval(rates: ArrayLike, counts: ArrayLike) -> tuple[float, float]:
    """Bounds on the mean of per-class success `rates`, each measured on `counts` specimens.

    Each class's rate is drawn from a Beta distribution with 1/√classes of a specimen added against the
    bound. For one class that is Clopper and Pearson's interval; for many, the doubt shrinks as the
    sampling error does. A flat prior in every class would instead pull a mean of many towards one half.
    """
    sizes = np.atleast_1d(np.asarray(counts, dtype=float))
    right = np.atleast_1d(rates) * sizes
    wrong, doubt, tiny = sizes - right, len(sizes) ** -0.5, 1e-9
    rng, shape = np.random.default_rng(0), (max(_DRAWS // len(sizes), 2000), len(sizes))
    low = rng.beta(right + tiny, wrong + doubt, shape).mean(axis=1)
    high = rng.beta(right + doubt, wrong + tiny, shape).mean(axis=1)
    return float(np.quantile(low, 0.025)), float(np.quantile(high, 0.975))
