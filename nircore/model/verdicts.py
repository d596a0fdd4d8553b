"""From probabilities and distances to accepted, ambiguous or unknown."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from nircore.arrays import Bools, Floats, Ints, State, Texts
from nircore.dataset import Dataset, codes
from nircore.errors import count, listing

if TYPE_CHECKING:
    import pandas as pd

STATUSES = ("accepted", "ambiguous", "unknown")
ACCEPTED, AMBIGUOUS, UNKNOWN = range(3)
SURE = 0.75  # the probability that singles a class out: three times that of all others together


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One verdict per row. Derived arrays are (n,)."""

    classes: tuple[str, ...]
    probabilities: Floats  # (n, classes)
    ratios: Floats  # (n, classes) distances in units of each class's limit

    @cached_property
    def nearest(self) -> Ints:
        """The likeliest class."""
        return self.probabilities.argmax(axis=1)

    @cached_property
    def probability(self) -> Floats:
        return self.probabilities.max(axis=1)

    @cached_property
    def distance(self) -> Floats:
        """Over 1, the row lies outside every class."""
        return self.ratios.min(axis=1)

    @cached_property
    def status(self) -> Ints:
        """Index into STATUSES. The likeliest class must be sure, and must itself hold the row."""
        within = self.ratios[np.arange(len(self.ratios)), self.nearest] <= 1
        known = np.where(within & (self.probability >= SURE), ACCEPTED, AMBIGUOUS)
        return np.where(self.distance <= 1, known, UNKNOWN)

    @property
    def accepted(self) -> Bools:
        return self.status == ACCEPTED

    def merged(self, groups: Ints) -> Self:
        """One verdict per group of scans, from their mean probabilities and mean distances."""
        scans = np.bincount(groups)

        def means(table: Floats) -> Floats:
            return np.column_stack([np.bincount(groups, column) / scans for column in table.T])

        return type(self)(self.classes, means(self.probabilities), means(self.ratios))

    def checks(self, declared: Texts) -> Texts:
        """Whether each row is what its label says: confirmed, doubtful or contradicted; else ""."""
        same = np.array(self.classes)[self.nearest] == declared
        foreign = ~np.isin(declared, self.classes)
        cases = {
            "": declared == "",
            "confirmed": self.accepted & same,
            "contradicted": self.accepted | (~foreign & (self.status == UNKNOWN)),
            "not a class of the model": foreign,
        }
        return np.select(list(cases.values()), list(cases), "doubtful")

    def columns(self, declared: Texts | None = None) -> State:
        names = np.array([*self.classes, ""], dtype=object)
        columns = {
            "status": np.array(STATUSES, dtype=object)[self.status],
            "label": names[np.where(self.accepted, self.nearest, -1)],
            "nearest": names[self.nearest],
            "probability": self.probability,
            "distance": self.distance,
        }
        return (
            columns if declared is None else columns | {"declared": declared, "check": self.checks(declared)}
        )


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's verdicts on some data, by spectrum and by specimen."""

    data: Dataset  # on the model's axis and in its unit; the notes say what that took
    verdicts: Verdicts

    @cached_property
    def groups(self) -> Ints:
        """(n,) the specimen of each scan, numbered in order of appearance."""
        return codes(self.data.groups.tolist())

    @cached_property
    def has_repeats(self) -> bool:
        return bool(self.groups.max() + 1 < len(self.data))

    @cached_property
    def by_specimen(self) -> Verdicts:
        return self.verdicts.merged(self.groups)

    def tally(self) -> dict[str, int]:
        """How many specimens have each status."""
        return dict(zip(STATUSES, np.bincount(self.by_specimen.status, minlength=3).tolist(), strict=True))

    def summary(self) -> str:
        tally, spectra = self.tally(), count(len(self.data), "spectrum", "spectra")
        judged = f"{count(sum(tally.values()), 'specimen')} ({spectra})" if self.has_repeats else spectra
        return f"{judged}: {listing(f'{number:,} {status}' for status, number in tally.items())}."

    def table(self) -> "pd.DataFrame":
        """One row per spectrum. Repeat scans also carry their specimen's verdict."""
        import pandas as pd

        columns = {"sample": self.data.samples.tolist(), **self.verdicts.columns(self.data.labels)}
        if self.has_repeats:
            whole = self.by_specimen.columns()
            columns["specimen"] = self.data.groups
            columns |= {f"specimen_{key}": whole[key][self.groups] for key in ("status", "label", "distance")}
        table = pd.DataFrame(columns)
        table.attrs["notes"] = list(self.data.notes)
        return table

    def specimen_table(self) -> "pd.DataFrame":
        """One row per specimen. Its scans' labels are joined with " / " where they differ."""
        import pandas as pd

        first, declared = np.unique(self.groups, return_index=True)[1], None
        if self.data.labels is not None:
            said: list[dict[str, None]] = [{} for _ in first]
            for group, label in zip(self.groups.tolist(), self.data.labels.tolist(), strict=True):
                said[group][label] = None
            declared = np.array([" / ".join(filter(None, labels)) for labels in said])
        names = self.data.groups[first] if self.has_repeats else self.data.samples
        scans = {"scans": np.bincount(self.groups)} if self.has_repeats else {}
        return pd.DataFrame({"specimen": names, **scans, **self.by_specimen.columns(declared)})
