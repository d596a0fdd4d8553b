"""Whole fits of the two large networks against plain PyTorch, on the same rows and steps and one thread."""

from collections.abc import Iterator
from functools import partial

import torch

from benchmarks import plain_networks
from benchmarks.harness import Row, seconds, simulated, speed_up
from nircore.classifiers import CLASSIFIERS
from nircore.classifiers.base import Training

ROWS, POINTS, BATCH = 128, 2000, 32
CASES = [("drug-cnn", "drug-cnn2", 8, 2.5), ("origin-cnn", "origin-cnn", 3, 4.0)]


def run() -> Iterator[Row]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # as in a worker
    try:
        for case in CASES:
            yield from _compare(*case)
    finally:
        torch.set_num_threads(threads)


def _compare(name: str, label: str, epochs: int, target: float) -> Iterator[Row]:
    data = simulated(ROWS, POINTS)
    x = (data.spectra - data.spectra.mean(axis=0)) / data.spectra.std(axis=0)
    train = Training(x, data.y, data.specimens, data.axis)
    plain = seconds(partial(plain_networks.train, name, x, data.y, epochs, BATCH), 2)
    ours = CLASSIFIERS[name].parse({"epochs": epochs, "batch_size": BATCH, "validation_share": 0})
    steps = f"{epochs * ROWS // BATCH} steps of {BATCH} × {POINTS:,}, with the set-up."
    yield speed_up(label, seconds(partial(ours.fit, train), 2), plain, target, steps)
    exact = ours.changed(precision="float32")
    yield speed_up(f"{label}, without bfloat16", seconds(partial(exact.fit, train), 2), plain, None, steps)
