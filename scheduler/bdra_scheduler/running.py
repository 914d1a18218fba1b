"""See a job through to its end, in local processes or on the cluster."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bdra_db import jobs, status
from bdra_db.database import Database
from bdra_db.jobs import Job, NewJob
from bdra_db.status import Progress
from bdra_worker import pool, settings
from bdra_worker.outages import patiently

_TICK_SECONDS = 0.1

Tend = Callable[[Progress], None]


@dataclass(frozen=True)
class Runner:
    db: Database
    broker: str | None = None
    processes: int | None = None
    """Of the local pool: by default, one per core."""
    allow: Sequence[str] = ()
    """The packages that the local pool may build estimators from."""

    def run(self, new: NewJob, show: Tend = lambda _: None, *, replace: bool = False) -> Job:
        """Submit a job, and return when none of its tasks is running or can start."""
        engine = self._on_cluster if self.broker else self._locally
        with engine(new, replace) as (job, tend):
            while True:
                started = time.monotonic()
                progress = patiently(lambda: status.progress(self.db, job.id))
                show(progress)
                if not progress.active:
                    return job
                patiently(lambda: tend(progress))  # noqa: B023
                # Counting the tasks of a huge sweep must not take a core from them.
                time.sleep(max(_TICK_SECONDS, 20 * min(time.monotonic() - started, 0.1)))

    @contextlib.contextmanager
    def _locally(self, new: NewJob, replace: bool) -> Iterator[tuple[Job, Tend]]:
        settings.lease_seconds(), settings.task_seconds()  # Refuses bad ones before storing.
        with pool.sole_runner(self.db, new.name) as prefix:
            job = jobs.submit(self.db, new, replace=replace)
            size = self.processes or settings.cores()
            with contextlib.closing(pool.Pool(self.db, job.id, prefix, size, self.allow)) as local:
                yield job, lambda now: local.tend(now.tasks["waiting"] + now.tasks["running"])

    @contextlib.contextmanager
    def _on_cluster(self, new: NewJob, replace: bool) -> Iterator[tuple[Job, Tend]]:
        from bdra_scheduler.reconciler import Follower

        follower = Follower(self.db, str(self.broker))
        job = jobs.submit(self.db, new, replace=replace)
        yield job, lambda _: follower.tend(job)
