"""Scores of the classifiers that are linear in the spectrum."""

from nircore.arrays import Floats, State


def linear_scores(state: State, x: Floats) -> Floats:
    """(n, classes), from a state's `centre`, (points, classes) `coefficients` and `intercepts`."""
    return (x - state["centre"]) @ state["coefficients"] + state["intercepts"]
