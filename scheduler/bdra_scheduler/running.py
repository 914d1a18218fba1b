"""See a job through to its end, in local processes or on the cluster."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from bdra.errors import InputError
from bdra_db import jobs, rounds, status, workers
from bdra_db import tasks as task_store
from bdra_db.database import Database
from bdra_db.jobs import Job, NewJob
from bdra_db.status import Progress
from bdra_db.tasks import NewTask
from bdra_scheduler.errors import IncompleteError
from bdra_worker import pool, settings
from bdra_worker.needs import is_accelerator, warn_of_stranded
from bdra_worker.outages import patiently

if TYPE_CHECKING:
    from bdra_scheduler.reconciler import Reconciler

_QUICK_TICK, _SLOW_TICK = 0.02, 0.5
_INPUT_ERROR = f"{InputError.__module__}.{InputError.__name__}: "

Show = Callable[[Progress], None]


@dataclass(frozen=True)
class Running:
    """A job that has been submitted, and workers that are there for it."""

    db: Database
    job: Job
    tend: Show
    slots: Callable[[], int]

    def wait(self, show: Show, until: Callable[[Progress], bool] = lambda _: False) -> None:
        """Return when none of its tasks is running or can start."""
        began = time.monotonic()
        while True:
            started = time.monotonic()
            progress = patiently(lambda: status.progress(self.db, self.job.id))
            show(progress)
            if not progress.active or until(progress):
                return
            counting = time.monotonic() - started
            patiently(partial(self.tend, progress))
            # A long wait can look seldom, and counting a huge sweep's tasks must not take a core.
            tick = min(max(_QUICK_TICK, (started - began) / 50), _SLOW_TICK)
            time.sleep(max(tick, 10 * min(counting, 0.2)))

    def round(
        self,
        number: int,
        tasks: Iterable[NewTask],
        add: Callable[[Iterator[bytes]], bytes],
        show: Show,
    ) -> bytes:
        """The total of the tasks' outputs. A round that was finished before is not run again."""
        db, job = self.db, self.job.id
        if (stored := patiently(lambda: rounds.total(db, job, number))) is not None:
            return stored
        numbered = [replace(task, round=number) for task in tasks]
        patiently(lambda: rounds.begin(db, job, number, numbered))
        self.wait(show, until=lambda progress: progress.tasks["failed"] > 0)
        if (total := patiently(lambda: rounds.finish(db, job, number, add))) is None:
            jobs.cancel(db, job)
            raise self.failure()
        return total

    def failure(self) -> Exception:
        """Why the job stopped short."""
        name = self.job.name
        for failed in status.failures(self.db, self.job.id):
            if failed.final and _INPUT_ERROR in failed.cause:
                return InputError(failed.cause.rpartition(_INPUT_ERROR)[2].strip())
            if failed.final:
                return IncompleteError(f"The task {failed.label!r} failed:\n{failed.cause}")
        return IncompleteError(f"{name!r} was cancelled. The same command goes on with it.")


@dataclass(frozen=True)
class Runner:
    db: Database
    broker: str | None = None
    processes: int | None = None
    """Of the local pool: by default one per core, or one for an accelerator."""
    allow: Sequence[str] = ()
    """The packages that the local pool may build estimators from."""

    @property
    def accelerated(self) -> bool:
        if self.broker:
            return any(is_accelerator(worker.offers) for worker in workers.live(self.db))
        return settings.device().is_accelerator

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""
        if self.broker:
            return sum(worker.slots for worker in workers.live(self.db)) or 1
        return self.processes or settings.default_processes()

    def start(
        self, new: NewJob, *, replace: bool = False
    ) -> contextlib.AbstractContextManager[Running]:
        return self._on_cluster(new, replace) if self.broker else self._locally(new, replace)

    @contextlib.contextmanager
    def in_this_process(self, new: NewJob) -> Iterator[Running]:
        """For a job that takes less time than starting processes would, in a private database."""
        from bdra_worker import runner

        job, offers = jobs.submit(self.db, new), runner.offers(self.allow)

        def tend(_: Progress) -> None:
            if claim := task_store.claim_next(self.db, job.id, "inline", settings.lease_seconds()):
                runner.perform(self.db, claim, offers)

        yield Running(self.db, job, tend, lambda: 1)

    def queue(self, new: NewJob, *, replace: bool = False) -> None:
        """Submit to the cluster, without waiting."""
        job, reconciler = self._submit(new, replace)
        reconciler.tend()
        warn_of_stranded(self.db, job.id, set())

    def _submit(self, new: NewJob, replace: bool) -> tuple[Job, "Reconciler"]:
        """A broker that is down stops nothing: the tasks are sent when it is back."""
        from bdra_scheduler.reconciler import Reconciler
        from bdra_worker.broker import for_database

        reconciler = Reconciler(self.db, for_database(self.broker, self.db))
        return jobs.submit(self.db, new, replace=replace), reconciler

    @contextlib.contextmanager
    def _locally(self, new: NewJob, replace: bool) -> Iterator[Running]:
        with pool.sole_runner(self.db, new.name) as prefix:
            job = jobs.submit(self.db, new, replace=replace)
            local = pool.Pool(self.db, job.id, prefix, self.slots, self.allow)

            def tend(now: Progress) -> None:
                local.tend(now.tasks["waiting"] + now.tasks["running"])

            with contextlib.closing(local):
                yield Running(self.db, job, tend, lambda: self.slots)

    @contextlib.contextmanager
    def _on_cluster(self, new: NewJob, replace: bool) -> Iterator[Running]:
        job, reconciler = self._submit(new, replace)
        told: set[str] = set()

        def tend(now: Progress) -> None:
            reconciler.tend()
            if not now.tasks["running"]:
                warn_of_stranded(self.db, job.id, told)

        yield Running(self.db, job, tend, lambda: patiently(lambda: self.slots))
