"""A real Dask scheduler and workers on loopback."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from distributed import Client

from tests.browser.harness import free_port, listening
from tests.support import ROOT

DASK = [sys.executable, "-m", "dask"]


@contextmanager
def cluster(folder, workers):
    """Yields the address."""
    port, environment = (
        free_port(),
        os.environ | {"PYTHONPATH": str(ROOT), "NIRCORE_HOME": str(folder / "remote")},
    )
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:
        stack.enter_context(
            listening(
                [*DASK, "scheduler", "--port", str(port), *local], port, folder / "dask.log", cwd=folder
            )
        )
        for _ in range(workers):
            command = [*DASK, "worker", address, "--nthreads", "1", "--no-nanny", *local]
            worker = stack.enter_context(
                subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(worker.kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=90)
        yield address
