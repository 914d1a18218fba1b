"""List, follow, cancel and delete jobs. Nothing that learns is loaded, so they answer at once."""

import time
from contextlib import closing
from dataclasses import dataclass

from bdra_db import jobs, status
from bdra_db.database import Database
from bdra_db.status import Failure, Status
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.workflows.observer import Observer
from bdra_worker import needs, settings
from bdra_worker.outages import patiently

_WATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Listing:
    database: str
    jobs: list[Status]
    stranded: list[tuple[int, str, str]]
    """Of one job, the tasks that no live worker can take: how many, one's label, and why."""

    @property
    def complete(self) -> bool:
        return all(job.results >= job.expected for job in self.jobs)


def listing(name: str | None, observer: Observer, *, watch: bool) -> Listing:
    """Of one job or of all. With ``watch``, once they have ended."""
    with closing(connect()) as db:
        job = None if name is None else jobs.get(db, name)
        if watch:
            for each in [job] if job else [jobs.get(db, s.name) for s in status.status(db)]:
                _watch(db, each, observer)
        stranded = needs.stranded(db, job.id) if job and not db.is_sqlite else []
        return Listing(str(db), status.status(db, job.id if job else None), stranded)


def failures(name: str) -> list[Failure]:
    with closing(connect()) as db:
        return status.failures(db, jobs.get(db, name).id)


def cancel(name: str) -> int:
    """The number of tasks that were stopped."""
    with closing(connect()) as db:
        return jobs.cancel(db, jobs.get(db, name).id)


def delete(name: str) -> int:
    """The number of results that were removed."""
    with closing(connect()) as db:
        return jobs.delete(db, jobs.get(db, name).id)


def _watch(db: Database, job: jobs.Job, observer: Observer) -> None:
    told: set[str] = set()
    with observer.progress(lambda: job.name) as show:
        while (progress := patiently(lambda: status.progress(db, job.id))).active:
            show(progress)
            if settings.broker_url() and not progress.tasks["running"]:
                patiently(lambda: needs.warn_of_stranded(db, job.id, told))
            time.sleep(_WATCH_SECONDS)
