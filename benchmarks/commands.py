"""Every command from a cold start, with an empty cache, at three sizes of simulated spectra."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.harness import SIZES, Row, simulated
from nircore.readers.plain import write_table

COMMANDS = (
    "--help",
    "inspect lots.csv",
    "convert lots.csv -o out.csv",
    "evaluate lots.csv --recipe plsda",
    "evaluate lots.csv --recipe auto --validation holdout --repeats 1",
    "compare lots.csv --recipe plsda --recipe lda",
    "train lots.csv --recipe plsda -o model.nircore",
    "predict model.nircore lots.csv -o out.csv",
    "report lots.csv --recipe plsda -o out.html",
)


def _measure(command: str, folder: str) -> tuple[float, float]:
    """Seconds, and the peak memory in GB of the command with its workers."""
    with tempfile.TemporaryDirectory() as home:
        start, peak = time.perf_counter(), 0
        arguments = [sys.executable, "-m", "nircore", *command.split()]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(arguments, cwd=folder, env=os.environ | {"NIRCORE_HOME": home}, **quiet)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
            time.sleep(0.05)
        if process.returncode:
            raise RuntimeError(f"nircore {command} failed")
        return time.perf_counter() - start, peak / 2**30


def run() -> Iterator[Row]:
    measured = {command: [] for command in COMMANDS}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            data = simulated(*size)
            write_table(data.changed(spectra=data.spectra.round(6)), Path(folder, "lots.csv"))
            for command, figures in measured.items():
                figures.append(_measure(command, folder))
    for command, (small, medium, large) in measured.items():
        detail = f"{small[0]:.1f}, {medium[0]:.1f} and {large[0]:.1f} s; {large[1]:.1f} GB at the largest"
        yield Row(f"`{command}`: growth for 20× the spectra", large[0] / medium[0], at_most=30, detail=detail)
