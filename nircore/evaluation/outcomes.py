"""How often genuine spectra pass and wrong ones are caught, in figures and in words."""

from dataclasses import dataclass

import numpy as np

from nircore.arrays import Bools, Floats, Ints, State
from nircore.errors import count
from nircore.evaluation.intervals import effective_count, interval
from nircore.evaluation.summary import percent, span
from nircore.model import ACCEPTED, AMBIGUOUS, UNKNOWN
from nircore.model.card import Figures, Rate


@dataclass(frozen=True)
class Outcomes:
    """Verdicts on spectra whose class is known. Arrays are (n,), and classes are codes into one list."""

    true: Ints
    specimens: Ints
    nearest: Ints
    status: Ints
    distance: Floats

    def __len__(self) -> int:
        return len(self.true)

    def take(self, rows: Bools) -> "Outcomes":
        return Outcomes(**{name: values[rows] for name, values in vars(self).items()})

    @property
    def accepted(self) -> Bools:
        return self.status == ACCEPTED

    @property
    def right(self) -> Bools:
        return self.nearest == self.true

    def rate(self, happened: Bools) -> Rate | None:
        """The share of each class to which it happened, averaged over the classes."""
        if not len(self):
            return None
        classes = [self.true == code for code in np.unique(self.true)]
        shares = [happened[rows].mean() for rows in classes]
        bounds = interval(shares, [effective_count(self.specimens[rows]) for rows in classes])
        return Rate(value=float(np.mean(shares)), interval=bounds, specimens=len(np.unique(self.specimens)))

    def fates(self) -> dict[str, Bools]:
        """The four things that can become of a genuine spectrum, under their names in `Figures`."""
        return {
            "passed": self.accepted & self.right,
            "mistaken": self.accepted & ~self.right,
            "ambiguous": self.status == AMBIGUOUS,
            "unknown": self.status == UNKNOWN,
        }


def figures_of(genuine: Outcomes, strangers: Outcomes, **known: object) -> Figures:
    rates = {name: genuine.rate(happened) for name, happened in genuine.fates().items()}
    return Figures.parse(rates | {"caught": strangers.rate(~strangers.accepted)} | known)


def by_class(genuine: Outcomes, strangers: Outcomes, classes: tuple[str, ...]) -> list[State]:
    """One record per class: what became of it as a known class, and as a stranger."""
    titles = {
        "passed": "Passes",
        "mistaken": "Taken for another",
        "ambiguous": "Ambiguous",
        "unknown": "Unknown",
    }
    records = []
    for code in np.union1d(genuine.true, strangers.true):
        own, alien = genuine.take(genuine.true == code), strangers.take(strangers.true == code)
        record = {"Class": classes[code], "Specimens": len(np.union1d(own.specimens, alien.specimens))}
        if len(own):
            record |= {titles[name]: float(happened.mean()) for name, happened in own.fates().items()}
        if len(alien):
            posing = alien.nearest[alien.accepted]
            record["Passes as a stranger"] = float(alien.accepted.mean())
            record["Most often as"] = classes[np.bincount(posing).argmax()] if posing.size else ""
        records.append(record)
    return records


def basis(rate: Rate) -> str:
    return f"95% interval {span(rate.interval)}, on {count(rate.specimens, 'specimen')}"


def tiles(figures: Figures) -> list[tuple[str, str, str]]:
    """The title, value and basis of each headline figure that was measured."""
    rates = {
        "Genuine lots pass": figures.passed,
        "Strangers are caught": figures.caught,
        "Balanced accuracy": figures.balanced_accuracy,
    }
    return [(title, percent(rate.value), basis(rate)) for title, rate in rates.items() if rate]


def sentences(figures: Figures) -> list[str]:
    """The figures in plain words, those that decide a lot's fate first."""
    said = []
    if figures.passed and figures.mistaken and figures.ambiguous and figures.unknown:
        said.append(
            f"{percent(figures.passed.value)} of genuine spectra pass as their own class "
            f"({basis(figures.passed)}); {percent(figures.ambiguous.value)} are ambiguous, "
            f"{percent(figures.unknown.value)} are unknown, and {percent(figures.mistaken.value)} are "
            "accepted as the wrong class."
        )
    if caught := figures.caught:
        said.append(
            f"{percent(caught.value)} of strangers, from a class that the model never learnt, are caught "
            f"({basis(caught)}); {percent(1 - caught.value)} are accepted as something they are not."
        )
    if (accuracy := figures.balanced_accuracy) and figures.chance:
        said.append(
            f"Made to choose among its classes, the model has a balanced accuracy of "
            f"{percent(accuracy.value)} ({basis(accuracy)}). Guessing would score {percent(figures.chance)}."
        )
    return said
