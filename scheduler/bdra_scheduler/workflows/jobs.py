"""List, follow, cancel and delete jobs. Nothing that learns is loaded, so they answer at once."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bdra_db import comparisons, jobs, status, workers
from bdra_db.comparisons import ComparisonStore
from bdra_db.database import Database
from bdra_db.status import Failure, Status
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.execution.running import check_kept
from bdra_scheduler.workflows.observer import Observer
from bdra_worker import needs, settings
from bdra_worker.outages import with_retries

_WATCH_SECONDS = 0.5

Consent = Callable[[str], bool]
"""Takes a sentence that says whose job it is, and returns whether to go ahead."""


@dataclass(frozen=True)
class Listing:
    database: str
    jobs: list[Status]
    stranded: list[tuple[int, str, str]]
    """Of one job, the tasks that no live worker can take: how many, one's label, and why."""
    full_disk: str | None

    @property
    def complete(self) -> bool:
        return all(job.results >= job.expected for job in self.jobs)


def prepare() -> Path | None:
    """Make the database if there is none, and return its file if it is SQLite's."""
    settings.check()
    with closing(with_retries(lambda: connect(create=True))) as db:
        if url := settings.broker_url():
            from bdra_worker.broker import for_database  # Celery is slow to load.

            for_database(url, db)  # It refuses a broker that cannot serve this database.
        return db.file


def open_comparisons(folder_id: str) -> ComparisonStore:
    """Return the store of a web service's comparisons. The caller closes its database."""
    return ComparisonStore(connect(), folder_id, settings.owner())


def exists(name: str) -> bool:
    with closing(connect()) as db:
        return "\0" not in name and jobs.find(db, name) is not None


def comparison_version(name: str) -> str | None:
    """Return a text that changes with a comparison, or None if the job has no models to give."""
    with closing(connect()) as db:
        job = jobs.get(db, name)
        [found] = status.status(db, job.id)
    choice = job.spec.get("choice") or {}
    race = choice.get("race")
    is_racing = race and race["reached"] + 1 < len(race["rungs"])
    if not choice.get("asked") or is_racing or found.progress.active:
        return None
    return hashlib.sha256(json.dumps([job.spec, found.results]).encode()).hexdigest()[:16]


def listing(name: str | None) -> Listing:
    """Return the status of one job, or of all if there is no name."""
    with closing(connect()) as db:
        job = None if name is None else jobs.get(db, name)
        stranded = needs.stranded(db, job.id) if job and not db.is_sqlite else []
        found = status.status(db, job.id if job else None)
        is_busy = any(each.progress.active for each in found)
        return Listing(str(db), found, stranded, status.full_disk_warning(db) if is_busy else None)


def watch(name: str | None, observer: Observer) -> None:
    """Show progress until one job has ended, or all if there is no name."""
    with closing(connect()) as db:
        names = [each.name for each in status.status(db)] if name is None else [name]
        for job in [jobs.get(db, each) for each in names]:
            _watch(db, job, observer)


def live_workers() -> list[workers.Worker]:
    with closing(connect()) as db:
        return workers.live(db)


def failures(name: str) -> list[Failure]:
    with closing(connect()) as db:
        return status.failures(db, jobs.get(db, name).id)


def cancel(name: str, consent: Consent) -> int:
    """Cancel a job, and return the number of tasks that were stopped."""
    with closing(connect()) as db:
        return jobs.cancel(db, _id_with_consent(db, name, consent))


def delete(name: str, consent: Consent) -> int:
    """Delete a job, and return the number of results that were removed."""
    with closing(connect()) as db:
        return jobs.delete(db, _id_with_consent(db, name, consent))


def _id_with_consent(db: Database, name: str, consent: Consent) -> int:
    job = jobs.get(db, name)
    if job.owner != settings.owner() and not consent(f"{name!r} belongs to {job.owner}."):
        raise IncompleteError(f"{name!r} is left as it is.")
    return job.id


def _watch(db: Database, job: jobs.Job, observer: Observer) -> None:
    told: set[str] = set()
    try:
        with observer.progress(lambda: job.name) as show:
            while True:
                # Asked first, since a comparison has no active task before and after its sweep.
                is_pending = with_retries(lambda: comparisons.is_unfinished(db, job.id))
                progress = with_retries(lambda: status.progress(db, job.id))
                if not (progress.active or is_pending):
                    break
                show(progress)
                if settings.broker_url() and not progress.tasks["running"]:
                    with_retries(lambda: needs.warn_of_stranded(db, job.id, told))
                time.sleep(_WATCH_SECONDS)
    except KeyboardInterrupt as stop:
        stop.add_note("That ends only the watching, and not the work.")
        raise
    check_kept(db, job, progress)
