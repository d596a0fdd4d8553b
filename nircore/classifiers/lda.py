"""Linear discriminant analysis with a shrunken covariance. One decomposition serves every shrinkage."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from nircore.arrays import Bools, Floats, Ints, State
from nircore.classifiers.base import Classifier, Cost, Fit, Training
from nircore.classifiers.linear import linear_scores
from nircore.classifiers.tuning import in_words, search

_SHRINKAGES = 10.0 ** np.arange(0, -7.1, -0.5)


class LDA(Classifier):
    """Linear discriminant analysis with equal priors, which tunes how far it shrinks the covariance."""

    name = "lda"
    title = "LDA"
    long_tailed = True

    shrinkage: float | None = Field(
        None,
        ge=1e-8,
        le=1,
        title="Shrinkage",
        description="Near 0 trusts the correlations between bands; 1 ignores them. Leave empty to tune it.",
    )

    def fit(self, train: Training) -> Fit:
        shrinkages = [self.shrinkage] if self.shrinkage else _SHRINKAGES.tolist()

        def score_fold(fit: Bools, test: Bools) -> Floats:
            states, held = _discriminants(*train.take(fit).augmented(), shrinkages), train.x[test]
            return np.stack([linear_scores(state, held) for state in states])

        choice = search(
            train, [{"shrinkage": shrinkage} for shrinkage in shrinkages], score_fold, train.folds()
        )
        chosen = {"shrinkage": shrinkages[choice.index]}
        (state,) = _discriminants(*train.augmented(), [chosen["shrinkage"]])
        return choice.fitted(state, in_words(chosen), settings=chosen)

    def scores(self, state: State, x: Floats) -> Floats:
        return linear_scores(state, x)

    def cost(self, n: int, points: int, classes: int) -> Cost:
        rank = min(n, points)
        seconds = 5 * (1e-3 + n * points * (1e-8 + 3e-11 * rank) + 1.5e-10 * rank**3)
        return Cost(seconds, 24 * (n * points + rank**2))


def _discriminants(x: Floats, y: Ints, shrinkages: list[float]) -> Iterator[State]:
    """For each s, the discriminants of Σ = (1 − s) S + s (tr S / points) I, with S pooled within classes."""
    members = np.eye(y.max() + 1)[y]
    means = (members / members.sum(axis=0)).T @ x
    centre = means.mean(axis=0)
    variances, factors = _factors(x - means[y])
    means -= centre
    # Classes of one spectrum each have no spread of their own, so the spread between them sets the scale.
    level = (max(variances.sum(), 1e-12 * (means**2).sum()) or 1.0) / x.shape[1]
    along = factors.T @ means.T
    for s in shrinkages:
        # Woodbury's identity, with S = F Fᵀ and Fᵀ F = diag(variances).
        damping = (1 - s) / ((1 - s) * variances + s * level)
        coefficients = (means.T - factors @ (damping[:, None] * along)) / (s * level)
        intercepts = -(means.T * coefficients).sum(axis=0) / 2
        yield {"centre": centre, "coefficients": coefficients, "intercepts": intercepts}


def _factors(residuals: Floats) -> tuple[Floats, Floats]:
    """The covariance's eigenvalues, and its eigenvectors times their roots, from the smaller Gram matrix."""
    n, points = residuals.shape
    wide = n < points
    variances, vectors = np.linalg.eigh((residuals @ residuals.T if wide else residuals.T @ residuals) / n)
    variances = np.maximum(variances, 0)
    return variances, residuals.T @ vectors / np.sqrt(n) if wide else vectors * np.sqrt(variances)
