"""Fit every member, score it on specimens that it has not seen, and average the best."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from nircore.arrays import Floats, Ints, State
from nircore.classifiers.base import Classifier, Cost, Fit, Training, balanced_weights

_RIDGES = np.logspace(-6, 0, 7)
_KEPT = 4
_VIEWS = [(snv, order) for snv in (False, True) for order in (0, 1, 2)]


class Auto(Classifier):
    """Tries many preprocessings and kernels, and blends those that suit the data. Nothing to tune."""

    name: ClassVar[str] = "auto"
    title: ClassVar[str] = "Auto"
    keeps_spectra: ClassVar[bool] = True

    def fit(self, train: Training) -> Fit:
        best = sorted(_members(train), key=lambda member: member["loss"])[:_KEPT]
        held_out = np.mean([member.pop("held_out") for member in best], axis=0)
        x, y = train.augmented()
        for member in best:
            kernel = _kernel(x, x, member) + member["ridge"] * np.eye(len(x))
            member["dual"] = np.linalg.solve(kernel, np.eye(train.n_classes)[y])
        summary = f"Auto averaged the best {len(best)} of its kernel classifiers."
        return Fit({"x": x, "members": best}, held_out, {"summary": summary})

    def scores(self, state: State, x: Floats) -> Floats:
        return np.mean([_kernel(x, state["x"], m) @ m["dual"] for m in state["members"]], axis=0)

    def cost(self, n: int, points: int, classes: int) -> Cost:
        return Cost(0.1 + 3e-9 * n**3, 50 * n**2)

    @property
    def shifts(self) -> bool:
        return True


def _members(train: Training) -> Iterator[State]:
    targets, weights = np.eye(train.n_classes)[train.y], balanced_weights(train.y)
    for snv, order in _VIEWS:
        for gamma in (0.0, 0.3):
            member = {"snv": snv, "order": order, "gamma": gamma}
            values, vectors = np.linalg.eigh(_kernel(train.x, train.x, member))
            for ridge in _RIDGES * 10:
                held_out = _held_out((vectors / (values + ridge)) @ vectors.T, targets, train.groups)
                loss = weights @ ((held_out - targets) ** 2).sum(axis=1)
                yield member | {"ridge": ridge, "loss": loss, "held_out": held_out}


def _held_out(inverse: Floats, targets: Floats, groups: Ints) -> Floats:
    dual, held_out = inverse @ targets, targets.copy()
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        held_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
    return held_out


def _view(x: Floats, member: State) -> Floats:
    from scipy.signal import savgol_filter

    if member["snv"]:
        x = (x - x.mean(axis=1, keepdims=True)) / (x.std(axis=1, keepdims=True) + 1e-30)
    if member["order"]:
        x = savgol_filter(x, max(5, x.shape[1] // 40 | 1), 2, member["order"], mode="nearest")
    return x


def _kernel(x: Floats, known: Floats, member: State) -> Floats:
    x, known = _view(x, member), _view(known, member)
    mean, scale = known.mean(axis=0), (known.std(axis=0) + 1e-12) * known.shape[1] ** 0.5
    x, known = (x - mean) / scale, (known - mean) / scale
    if not member["gamma"]:
        return x @ known.T + 1
    return np.exp(member["gamma"] * (2 * x @ known.T - (x**2).sum(1)[:, None] - (known**2).sum(1))) + 1
