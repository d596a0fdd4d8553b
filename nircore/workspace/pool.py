"""Hands tasks to workers, local or on a cluster: fairly between owners, and within free memory."""

import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, Self

import psutil

from nircore.arrays import State
from nircore.dataset import Dataset
from nircore.errors import NircoreError, message
from nircore.evaluation.tasks import Context, Task
from nircore.workspace.batch import Batch, Live
from nircore.workspace.worker import LocalWorker


class Worker(Protocol):
    def warm(self, *modules: str) -> object: ...

    def run(self, task: Task, data: Dataset, context: Context) -> State: ...

    def interrupt(self) -> None: ...


def cores() -> int:
    """Physical cores that this process may use; a second thread on a core does not speed up a fit."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


class Pool:
    """One thread waits on each worker. A fit has one thread, so the pool's size never changes a result."""

    def __init__(self, workers: Sequence[Worker], shares_memory: bool = True) -> None:
        self.workers, self._shares_memory = workers, shares_memory
        self._batches: list[Batch] = []
        self._busy: dict[Worker, tuple[Batch, Task]] = {}
        self._served: dict[Path, float] = {}  # when each owner last got a worker
        self._memory = 0.0  # free when the pool was last idle
        self._closed = False
        self._changed = threading.Condition()
        for worker in workers:
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    @classmethod
    def local(cls, jobs: int | None = None) -> Self:
        return cls([LocalWorker() for _ in range(min(jobs or cores(), cores()))])

    def allowance(self, is_local: bool) -> int:
        """How many workers one owner may hold. A visitor leaves a quarter, and at least one, for others."""
        size = len(self.workers)
        return size if is_local else max(size - max(size // 4, 1), 1)

    def warm(self) -> None:
        """Start workers before they are needed, so that a first run answers at once."""
        for worker in self.workers[:5]:
            worker.warm("scipy.linalg", "sklearn.svm")

    def submit(self, batch: Batch) -> None:
        with self._changed:
            batch.workers = self.allowance(batch.workspace.is_local)
            self._batches.append(batch)
            self._changed.notify_all()
        self._end_if_over(batch)

    def stop(self, batch: Batch) -> None:
        """Drop what waits and end what runs. Finished tasks stay in the cache."""
        with self._changed:
            batch.stopped = True
            batch.waiting.clear()
        self._end_if_over(batch)
        while batch.live:  # again, since a worker may have been starting
            with self._changed:
                for worker in [worker for worker, (owner, _) in self._busy.items() if owner is batch]:
                    worker.interrupt()
            batch.ended.wait(0.1)
        batch.ended.wait()

    def close(self) -> None:
        for batch in self._batches.copy():
            self.stop(batch)
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self.workers:
            worker.interrupt()

    def _serve(self, worker: Worker) -> None:
        while work := self._claim(worker):
            batch, task = work
            outcome = self._attempt(worker, batch, task)
            with self._changed:
                del self._busy[worker]
                seconds = time.monotonic() - batch.live.pop(task).started
                if isinstance(outcome, dict):
                    batch.done[task] = outcome
                    batch.timed = batch.timed[0] + batch.costs[task].seconds, batch.timed[1] + seconds
                elif not batch.stopped:
                    batch.failed[task] = outcome
                self._changed.notify_all()
            self._end_if_over(batch)

    def _attempt(self, worker: Worker, batch: Batch, task: Task) -> State | str:
        """The task's output, or why there is none."""
        context = Context(batch.live[task].records.append, batch.workspace.pipelines)
        try:
            if self._shares_memory and (needed := batch.costs[task].bytes) > psutil.virtual_memory().total:
                raise NircoreError(
                    f"This fit needs about {needed / 2**30:,.0f} GB of memory, more than this computer has. "
                    "Crop the spectra, use fewer of them, or pick a smaller model."
                )
            output = worker.run(task, batch.data, context)
        except Exception as error:
            return message(error)
        batch.workspace.outputs.put(task.key(batch.data), output)
        return output

    def _claim(self, worker: Worker) -> tuple[Batch, Task] | None:
        with self._changed:
            while not self._closed and not (batch := self._next()):
                self._changed.wait()
            if self._closed or not batch:
                return None
            task = batch.waiting.popleft()
            batch.live[task], self._busy[worker] = Live(), (batch, task)
            self._served[batch.workspace.root] = time.monotonic()
            return batch, task

    def _next(self) -> Batch | None:
        """The batch whose owner holds the fewest workers and has waited longest, if its next task fits."""
        held = [batch.workspace.root for batch, _ in self._busy.values()]

        def turn(batch: Batch) -> tuple[float, ...]:
            owner = batch.workspace.root
            return held.count(owner), self._served.get(owner, 0), len(batch.live), len(batch.waiting)

        ready = [b for b in self._batches if b.waiting and held.count(b.workspace.root) < b.workers]
        batch = min(ready, key=turn, default=None)
        return batch if batch and self._fits(batch.costs[batch.waiting[0]].bytes) else None

    def _fits(self, needed: float) -> bool:
        if not self._busy:
            self._memory = 0.8 * psutil.virtual_memory().available
        taken = sum(batch.costs[task].bytes for batch, task in self._busy.values())
        return not self._shares_memory or not self._busy or taken + needed <= self._memory

    def _end_if_over(self, batch: Batch) -> None:
        with self._changed:
            if batch.waiting or batch.live or batch not in self._batches:
                return
            self._batches.remove(batch)
        try:
            batch.on_end(batch)
        finally:
            batch.ended.set()
