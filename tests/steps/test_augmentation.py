"""Augmented rows against their formulas."""

import numpy as np
import pytest

from nircore.steps import Augmentation
from tests.support import simulated

DATA = simulated(sizes=(3, 9, 5))
X, Y = DATA.spectra, DATA.y


def make(*methods, x=X, y=Y, **amount):
    return Augmentation.parse({"methods": methods, **amount}).make(x, y, np.random.default_rng(0))


@pytest.mark.parametrize("points", [1, 5])
def test_a_shift_repeats_the_edge_at_the_vacated_end(points):
    padded = np.pad(X, ((0, 0), (points, points)), mode="edge")
    left, right = padded[:, 2 * points :], padded[:, : -2 * points]
    np.testing.assert_array_equal(make({"method": "shift", "points": points, "direction": "left"})[0], left)
    np.testing.assert_array_equal(make({"method": "shift", "points": points, "direction": "right"})[0], right)
    either = make({"method": "shift", "points": points})[0]
    went_left = (either == left).all(axis=1)
    assert 0 < went_left.sum() < len(X)
    np.testing.assert_array_equal(either[~went_left], right[~went_left])


@pytest.mark.parametrize("snr", [20, 40, 60])
def test_noise_has_the_stated_power_in_each_spectrum(snr):
    x = np.linspace(1, 2, 20_000) * np.c_[[1, 1000]]
    noise = make({"method": "noise", "snr": snr}, x=x, y=np.arange(2))[0] - x
    np.testing.assert_allclose(10 * np.log10((x**2).mean(axis=1) / (noise**2).mean(axis=1)), snr, atol=0.15)


def test_a_combination_weighs_every_spectrum_of_its_class_and_no_other():
    weights, classes = make("combination", x=np.eye(len(Y)))
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    np.testing.assert_array_equal(weights > 0, classes[:, None] == Y)
    assert len(np.unique(weights, axis=0)) == len(Y)


@pytest.mark.parametrize(
    ("method", "shape"),
    [
        ("offset", X.std(axis=1, keepdims=True)),
        ("slope", X.std(axis=1, keepdims=True) * np.linspace(-1, 1, X.shape[1])),
        ("scale", X),
    ],
)
def test_a_drift_is_one_bounded_number_for_each_spectrum(method, shape):
    draws = (make({"method": method, "amount": 0.1})[0] - X) / shape
    np.testing.assert_allclose(np.ptp(draws, axis=1), 0, atol=1e-10)
    assert -0.1 <= draws.min() < -0.05 < 0.05 < draws.max() <= 0.1


@pytest.mark.parametrize(("amount", "added"), [({"copies": 3}, [9, 27, 15]), ({"balance": True}, [6, 0, 4])])
def test_copies_multiply_the_classes_and_filling_evens_them(amount, added):
    x, y = make({"method": "offset", "amount": 0}, **amount)
    assert np.bincount(y).tolist() == added
    assert all((X[code == Y] == row).all(axis=1).any() for row, code in zip(x, y, strict=True))
    assert Augmentation.parse({"methods": ["offset"], **amount}).growth(Y) == pytest.approx(
        1 + len(y) / len(Y)
    )


def test_filling_classes_that_are_already_even_adds_nothing():
    x, y = make("combination", "shift", "noise", "slope", x=X[:4], y=np.arange(4) % 2, balance=True)
    assert (x.shape, y.shape) == ((0, X.shape[1]), (0,))
