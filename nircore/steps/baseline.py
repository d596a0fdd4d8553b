"""Removal of a slowly varying background."""

from typing import Literal

import numpy as np
from pydantic import Field

from nircore.arrays import Floats, State
from nircore.errors import NircoreError
from nircore.steps.base import Given, Step, polynomials


class Detrend(Step):
    """Subtract the straight line or gentle curve that best fits each spectrum."""

    name = "detrend"
    title = "Detrending"
    citation = "Barnes, Dhanoa and Lister 1989, Appl. Spectrosc. 43:772"

    degree: int = Field(2, ge=0, le=6, title="Degree", description="1 is a line, 2 a parabola.")

    def fit(self, given: Given) -> State:
        return {"basis": polynomials(given.axis, self.degree)}

    def apply(self, state: State, spectra: Floats) -> Floats:
        trend = spectra @ state["basis"] @ state["basis"].T
        return np.subtract(spectra, trend, out=trend)


class Baseline(Step):
    """Subtract a smooth curve that runs under the peaks, such as fluorescence or drift."""

    name = "baseline"
    title = "Baseline removal"
    citation = "Eilers and Boelens 2005, Baseline correction with asymmetric least squares smoothing"

    stiffness: float = Field(6, ge=1, le=10, title="Stiffness", description="log₁₀ λ; higher is straighter.")
    algorithm: Literal["asls", "arpls"] = Field(
        "asls", title="Algorithm", description="Asymmetric least squares, or its form for noisy spectra."
    )

    def fit(self, given: Given) -> State:
        if len(given.axis) < 5:
            raise NircoreError(f"Baseline removal needs 5 points or more, not {len(given.axis)}.")
        return {}

    def apply(self, state: State, spectra: Floats) -> Floats:
        import pybaselines

        estimate = getattr(pybaselines.Baseline(check_finite=False), self.algorithm)
        return spectra - np.array([estimate(row, lam=10**self.stiffness)[0] for row in spectra])
