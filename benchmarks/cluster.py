"""A study on one and on two single-threaded Dask workers."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Row, seconds, simulated, speed_up
from nircore.studies import Study
from nircore.workspace.running import run_job
from tests.workspace.dask_cluster import cluster


def _time(workers: int) -> float:
    study, data = (
        Study.of(["svm", "lssvm", "forest", "auto"]).with_validation(repeats=2),
        simulated(800, 1000),
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, NIRCORE_HOME=folder),
        cluster(Path(folder), workers) as address,
    ):
        run_job(study, simulated(40, 50), scheduler=address)  # the workers import their libraries
        return seconds(lambda: run_job(study, data, scheduler=address), repeats=1)


def run() -> Iterator[Row]:
    yield speed_up("Two Dask workers against one: 40 fits on 800 × 1,000", _time(2), _time(1), 1.7)
