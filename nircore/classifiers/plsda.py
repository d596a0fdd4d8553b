"""Partial least squares discriminant analysis. One fit answers for every number of components."""

import warnings
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from nircore.arrays import Bools, Floats, Ints, State
from nircore.classifiers.base import Classifier, Cost, Fit, Training, balanced_weights
from nircore.classifiers.linear import linear_scores
from nircore.classifiers.tuning import search
from nircore.errors import count

_FLOOR = 1e-6  # share of each component's variance added within classes, lest a perfect fit leave none


class Components(NamedTuple):
    """With a components, the scores are `base` plus the first a terms of z_k × loadings_k + offsets_k."""

    centre: Floats  # (points,)
    rotations: Floats  # (points, components): z = (x − centre) @ rotations
    loadings: Floats  # (components, classes)
    offsets: Floats  # (components, classes)
    base: Floats  # (classes,)
    directions: Floats  # (points, components), the PLS weights, of length 1
    explained: Floats  # (components, classes) sum of squares of each class's indicator

    def every_count(self, x: Floats) -> Floats:
        """(components, n, classes) scores with 1, 2, ... components."""
        z = (x - self.centre) @ self.rotations
        return self.base + np.cumsum(z.T[:, :, None] * self.loadings[:, None] + self.offsets[:, None], axis=0)

    def state(self) -> State:
        shares = self.explained / (self.explained.sum(axis=0) + 1e-300)
        return {
            "centre": self.centre,
            "coefficients": self.rotations @ self.loadings,
            "intercepts": self.base + self.offsets.sum(axis=0),
            "vip": np.sqrt(len(self.centre) * self.directions**2 @ shares),
        }


class PLSDA(Classifier):
    """Partial least squares discriminant analysis, which chooses its number of components."""

    name = "plsda"
    title = "PLS-DA"
    citation = "Improved kernel PLS, through ikpls"
    explanations = ("VIP", "coefficients")

    components: int | None = Field(
        None, ge=1, le=100, title="Components", description="Leave empty to choose the number."
    )
    max_components: int = Field(
        20, ge=1, le=100, title="Most components", description="The largest number to try."
    )
    rule: Literal["mahalanobis", "largest"] = Field(
        "mahalanobis",
        title="Decision rule",
        description="mahalanobis: the nearest class in the PLS scores. largest: the largest response.",
    )
    balanced: bool = Field(True, title="Balance classes", description="A small class weighs as a large one.")

    def fit(self, train: Training) -> Fit:
        most = min(self.components or self.max_components, len(train.y) - 1, train.x.shape[1])
        counts = range(most if self.components else 1, most + 1)

        def score_fold(fit: Bools, test: Bools) -> Floats:
            components = self._components(*train.take(fit).augmented(), most)
            return components.every_count(train.x[test])[counts[0] - 1 :]

        choice = search(train, [{"components": number} for number in counts], score_fold)
        chosen = counts[choice.index]
        state = self._components(*train.augmented(), chosen).state()
        return choice.fitted(state, count(chosen, "component"), settings={"components": chosen})

    def scores(self, state: State, x: Floats) -> Floats:
        return linear_scores(state, x)

    def attribute(self, state: State, x: Floats, y: Ints, explanation: str) -> Floats:
        return state["vip" if explanation == "VIP" else "coefficients"].T[y]

    def cost(self, n: int, points: int, classes: int) -> Cost:
        most = self.components or self.max_components
        return Cost(6 * most * (6e-5 + 4e-10 * n * points + 5e-9 * points * classes), 24 * n * points)

    def _components(self, x: Floats, y: Ints, number: int) -> Components:
        weights = (balanced_weights(y) if self.balanced else np.ones(len(y))) / len(y)
        members, root = np.eye(y.max() + 1)[y], np.sqrt(weights)[:, None]
        centre, priors = weights @ x, weights @ members
        x = x - centre
        x *= root
        directions, rotations, t = _pls(x, root * (members - priors), number)
        loadings = t.T @ (root * members)
        if self.rule == "largest":
            return Components(centre, rotations, loadings, 0 * loadings, priors, directions, loadings**2)
        return Components(
            centre, *_discriminants(rotations, loadings / priors, priors), directions, loadings**2
        )


def _pls(x: Floats, targets: Floats, number: int) -> tuple[Floats, Floats, Floats]:
    """Weights, rotations, and scores of length 1, of centred data. Components past the rank of `x` are 0."""
    from ikpls.numpy import PLS

    scale = np.linalg.norm(x) or 1.0  # ikpls stops at a fixed size of weight, whatever the unit
    model = PLS(center_X=False, center_Y=False, scale_X=False, scale_Y=False, copy=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # it warns of the components that it leaves at 0
        model.fit(x, targets / scale, number)
    lengths = np.linalg.norm(model.T, axis=0)
    lengths[lengths <= 1e-7 * lengths.max()] = np.inf
    return model.W, model.R / lengths, model.T / lengths


def _discriminants(rotations: Floats, means: Floats, priors: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Terms of z·m − ‖m‖²/2, with the scores whitened within classes; `means` is (components, classes).

    The whitening is triangular, so its first a rows are the whitening of the first a components.
    """
    within = (1 + _FLOOR) * np.eye(len(means)) - (means * priors) @ means.T
    whiten = np.linalg.inv(np.linalg.cholesky(within))
    means = whiten @ means
    return rotations @ whiten.T, means, -(means**2) / 2, np.log(priors)
