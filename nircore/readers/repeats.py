"""Notice repeat scans of one specimen, which would flatter every figure if a split parted them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from nircore.arrays import Floats, Ints, Texts
from nircore.dataset import Dataset, codes, joined
from nircore.errors import listing

_MOST_SCANS = 12
_GAP = 3  # how many times farther the next spectrum must be than a specimen's own scans
_BANDS = 100
_SCAN_ENDING = re.compile(
    r"[\s_.#-]*(rep(eat|licate)?|scan|run|meas|重复|扫描)[\s_.#-]*(\d+|[a-z])$"
    r"|[\s_.#-]+r?(\d{1,3}|[a-z])$|\s*[(（]\d{1,2}[)）]$|(?<=\d)[a-z]$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Repeats:
    groups: Texts  # (n,) the specimen of each row, if they are repeats
    reason: str

    def apply(self, data: Dataset) -> Dataset:
        done = f"Took {len(data):,} spectra for repeat scans of {len(set(self.groups.tolist())):,} specimens"
        return data.changed(done, groups=self.groups)


def suspected_repeats(data: Dataset) -> Repeats | None:
    """Specimens suggested by names or by near-identical spectra, where the data gives next to none."""
    known = data.specimens.max() + 1
    if known < 0.75 * len(data) or len(data) < 4:
        return None
    signs = {
        "have names that differ only at the end": _by_name(data),
        "are nearly identical": _by_spectra(data),
    }
    found = {sign: groups for sign, groups in signs.items() if groups is not None}
    specimens = data.specimens
    for groups in found.values():
        if np.mean(np.bincount(specimens)[specimens] > 1) < 0.9:  # names that cover nearly all are enough
            specimens = joined(specimens, groups)
    if specimens.max() + 1 > 0.9 * known:
        return None
    _, firsts, sizes = np.unique(specimens, return_index=True, return_counts=True)
    example = listing(data.samples[specimens == np.argmax(sizes > 1)], 3)
    reason = (
        f"The {len(data):,} spectra look like repeat scans of {len(firsts):,} specimens: "
        f"sets such as {example} {' and '.join(found)}."
    )
    return Repeats(data.groups[firsts][specimens], reason)


def _by_name(data: Dataset) -> Ints | None:
    """Names that share a stem, in sets of a few. 'A_1' to 'A_8' only number the samples of class A."""
    stems = [_SCAN_ENDING.sub("", name[-80:]) for name in data.samples.tolist()]
    keys = list(zip(data.y.tolist(), stems, strict=True))
    sizes = Counter(keys)
    per_class = Counter(label for label, _ in sizes)
    fewest = 2 if data.classes else 4
    sets = {key for key, size in sizes.items() if 1 < size <= _MOST_SCANS and per_class[key[0]] >= fewest}
    if sum(sizes[key] for key in sets) < len(data) / 2:
        return None
    return codes(key if key in sets else row for row, key in enumerate(keys))


def _by_spectra(data: Dataset) -> Ints | None:
    """Sets of a few spectra of one class that lie far nearer each other than to any other."""
    starts = np.unique(np.linspace(0, len(data.axis), _BANDS, endpoint=False).astype(int))
    bands = np.nan_to_num(np.add.reduceat(data.spectra, starts, axis=1) / np.diff([*starts, len(data.axis)]))
    centred = bands - bands.mean(axis=1, keepdims=True)
    shapes = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    classes: list[Ints] = [np.flatnonzero(data.y == label) for label in np.unique(data.y)]
    # Repacking a sample changes its offset and scale but not its shape, so both views are tried.
    for view in (shapes, bands):
        sampled = [len(near) > 1 for rows in classes for near in _near(view[rows], 1 + len(data) // 300)]
        if np.mean(sampled) >= 0.4 and (groups := _mutual(view, classes)) is not None:
            return groups
    return None


def _mutual(view: Floats, classes: list[Ints]) -> Ints | None:
    """Sets in which every member finds the same set: chance neighbours seldom agree."""
    found = {
        row: tuple(rows[near]) for rows in classes for row, near in zip(rows, _near(view[rows]), strict=True)
    }
    votes = Counter(found.values())
    agreed = {members for members, voters in votes.items() if voters == len(members) > 1}
    # Among few spectra, chance and unlabelled classes make tight sets too.
    if len(agreed) < 4 or sum(map(len, agreed)) < 0.4 * len(view) + 4:
        return None
    return codes(found[row] if found[row] in agreed else row for row in range(len(view)))


def _near(points: Floats, every: int = 1) -> list[Ints]:
    """For every so many points, itself and its neighbours up to the widest leap in distance."""
    points, most = points - points.mean(axis=0), min(_MOST_SCANS, (len(points) + 1) // 2)
    queries, lengths, sets = np.arange(0, len(points), every), (points**2).sum(axis=1), []
    if most < 2:
        return list(queries[:, None])
    for rows in np.array_split(queries, 1 + len(queries) * len(points) // 4_000_000):
        squares = lengths[rows, None] - 2 * points[rows] @ points.T + lengths
        squares[np.arange(len(rows)), rows] = -np.inf
        nearest = np.argpartition(squares, most, axis=1)[:, : most + 1]
        nearest = np.take_along_axis(nearest, np.take_along_axis(squares, nearest, 1).argsort(axis=1), 1)
        distances = np.sqrt(
            np.maximum(np.take_along_axis(squares, nearest, 1)[:, 1:], 1e-12 * lengths.mean() + 1e-300)
        )
        leaps = distances[:, 1:] / distances[:, :-1]
        sizes = np.where(leaps.max(axis=1) >= _GAP, leaps.argmax(axis=1) + 2, 1)
        sets += [np.sort(near[:size]) for near, size in zip(nearest, sizes, strict=True)]
    return sets
