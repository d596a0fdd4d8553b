"""Running a job to its end, as the command line and scripts do."""

from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from typing import Any

from nircore.dataset import Dataset
from nircore.errors import NircoreError
from nircore.evaluation.tasks import Job
from nircore.workspace.batch import Batch, Status
from nircore.workspace.pool import Pool
from nircore.workspace.store import Workspace


def open_pool(jobs: int | None = None, scheduler: str | None = None) -> Pool:
    if not scheduler:
        return Pool.local(jobs)
    if find_spec("distributed") is None:
        raise NircoreError('A scheduler needs Dask. In nircore\'s folder, run: pip install ".[cluster]"')
    from nircore.workspace.cluster import ClusterPool

    return ClusterPool(scheduler)


def run_job(
    job: Job,
    data: Dataset,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Callable[[Status], None] = lambda status: None,
) -> Any:
    """The job's result. Finished tasks go to the local workspace's cache, so a second call resumes."""
    batch = Batch(job.tasks(data), data, Workspace.local())
    with closing(open_pool(jobs, scheduler)) as pool:
        pool.submit(batch)
        watch(batch.status())
        while not batch.ended.wait(0.5):
            watch(batch.status())
    if batch.failed and not (job.partial and batch.done):
        raise NircoreError(next(iter(batch.failed.values())))
    return job.collect(data, batch.done, batch.failed)
