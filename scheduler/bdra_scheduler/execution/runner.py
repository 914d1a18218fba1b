"""Choose the workers that the settings name, and start a job on them."""

import contextlib
import shlex
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bdra.data.dataset import Dataset
from bdra.methods import registry
from bdra.methods.networks import self_check
from bdra_db import Progress, jobs, migrate, tasks, workers
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.execution.running import Running
from bdra_scheduler.planning.plan import Plan
from bdra_worker import pool, settings
from bdra_worker.needs import is_accelerator, warn_of_stranded
from bdra_worker.outages import with_retries

if TYPE_CHECKING:
    from bdra_worker.broker import Broker

_CALM_SECONDS = 1.0
_SHOWN_SECONDS = 0.5
"""How long this process computes before it shows its progress."""
_INLINE_SECONDS = 6


@dataclass(frozen=True)
class Runner:
    db: Database
    broker: "Broker | None" = None
    processes: int | None = None
    """Of the local pool: by default one per core."""
    allow: Sequence[str] = ()
    """The packages that the local pool may build estimators from."""
    inline: bool = False
    """Whether to work in this process: for a job that is quicker than starting others."""
    is_scratch: bool = False

    @classmethod
    @contextlib.contextmanager
    def open(cls, processes: int | None = None, plan: Plan | None = None) -> Iterator["Runner"]:
        """Local processes may build the estimators that the user's own ``plan`` names."""
        settings.check()
        broker = None
        if url := settings.broker_url():
            from bdra_worker.broker import for_database

            broker = for_database(url, Database(settings.database_url()))
        else:
            _check_this_machine(plan)
        with contextlib.closing(connect(create=not broker)) as db:
            yield cls(db, broker, processes, plan.packages if plan else ())

    @classmethod
    @contextlib.contextmanager
    def scratch(cls, processes: int | None, seconds: float, plan: Plan) -> Iterator["Runner"]:
        """Without a cluster, the results go to a database that is thrown away."""
        settings.check()
        if settings.broker_url():
            with cls.open() as runner:
                yield runner
            return
        _check_this_machine(plan)
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.closing(Database(f"sqlite:///{folder}/bdra.db")) as db,
        ):
            migrate.upgrade(db)
            inline = seconds < _INLINE_SECONDS and not plan.packages  # The user's code may crash.
            yield cls(db, None, processes, plan.packages, inline, is_scratch=True)

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""
        if self.broker:
            return sum(worker.slots for worker in workers.live(self.db)) or 1
        return 1 if self.inline else self.processes or settings.default_processes()

    def job_for(self, plan: Plan, datasets: Mapping[str, Dataset]) -> NewJob:
        """Return the sweep in tasks of the size that suits these workers."""
        if self.broker:
            accelerated = any(is_accelerator(worker.offers) for worker in workers.live(self.db))
        else:
            accelerated = settings.device().is_accelerator
        return submission.as_job(plan, datasets, jobs.find(self.db, plan.name), accelerated)

    @contextlib.contextmanager
    def start(
        self, new: NewJob, *, replace: bool = False, needs_client: bool = False
    ) -> Iterator[Running]:
        """On the cluster, the job goes on after this is left, unless it ``needs_client``."""
        name = new.name
        if self.broker:
            started = self._on_cluster(self.broker, new, replace)
        else:
            started = self._in_this_process(new) if self.inline else self._in_pool(new, replace)
        del new
        with started as running:
            try:
                yield running
            except KeyboardInterrupt as stop:
                stop.add_note(self._when_interrupted(name, needs_client))
                raise

    def _when_interrupted(self, name: str, needs_client: bool) -> str:
        if not self.broker:
            again = "starts afresh" if self.is_scratch else "goes on from what is stored"
            return f"The work has stopped. The same command {again}."
        if needs_client:
            return "The cluster finishes this round, and then waits for the same command."
        return (
            "The work goes on in the cluster, and the same command waits for it again. "
            f"To stop it: bdra cancel {shlex.quote(name)}"
        )

    @contextlib.contextmanager
    def _in_this_process(self, new: NewJob) -> Iterator[Running]:
        from bdra_worker import runner

        job = jobs.submit(self.db, new)
        offers = runner.offers(self.allow)
        del new

        def tend(_: Progress) -> None:
            shown_at = time.monotonic() + _SHOWN_SECONDS
            while claim := tasks.claim_next(self.db, job.id, "inline", settings.lease_seconds()):
                runner.perform(self.db, claim, offers)
                if time.monotonic() > shown_at:
                    return

        yield Running(self.db, job, tend, lambda: 1)

    @contextlib.contextmanager
    def _in_pool(self, new: NewJob, replace: bool) -> Iterator[Running]:
        with pool.job_lock(self.db, new.name) as prefix:
            job = jobs.submit(self.db, new, replace=replace)
            del new  # It holds the rows, which the store now has.
            local = pool.Pool(self.db, job.id, prefix, self.slots, self.allow)

            def tend(now: Progress) -> None:
                local.tend(now.tasks["waiting"], now.tasks["running"])

            with contextlib.closing(local):
                yield Running(self.db, job, tend, lambda: self.slots)

    @contextlib.contextmanager
    def _on_cluster(self, broker: "Broker", new: NewJob, replace: bool) -> Iterator[Running]:
        """A broker that is down stops nothing: the tasks are sent when it is back."""
        from bdra_scheduler.execution.reconciler import Reconciler

        job = jobs.submit(self.db, new, replace=replace)
        told: set[str] = set()
        due = 0.0
        del new
        with contextlib.closing(Reconciler(self.db, broker)) as reconciler:

            def tend(now: Progress) -> None:
                nonlocal due
                # A pass takes time from the workers, so it is rare while every task has one.
                if now.tasks["waiting"] or not now.tasks["running"] or time.monotonic() > due:
                    reconciler.tend()
                    due = time.monotonic() + _CALM_SECONDS
                if not now.tasks["running"]:
                    warn_of_stranded(self.db, job.id, told)

            yield Running(self.db, job, tend, lambda: with_retries(lambda: self.slots))


def _check_this_machine(plan: Plan | None) -> None:
    registry.check_installed(plan.versions if plan else ())
    self_check.check(settings.device())
