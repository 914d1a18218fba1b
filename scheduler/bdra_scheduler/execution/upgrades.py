"""Plan a sweep again when the only workers left have newer versions of its methods."""

import logging
import time

from bdra.errors import InputError
from bdra_db import UnavailableError, jobs, status, workers
from bdra_db.database import Database
from bdra_db.tasks import Needs
from bdra_worker import settings
from bdra_worker.needs import unmet

log = logging.getLogger("bdra")


class Upgrades:
    def __init__(self, db: Database) -> None:
        self._db, self._next = db, 0.0
        self._stranded: set[int] = set()
        self._refused: set[int] = set()

    def look(self) -> None:
        """Once a lease. It acts on the second sight, since an earlier worker may be restarting."""
        if time.monotonic() < self._next:
            return
        self._next = time.monotonic() + settings.lease_seconds()
        try:
            offers = [worker.offers for worker in workers.live(self._db)]
            found = {
                job.id: job
                for job, needs in status.waiting_jobs(self._db)
                if _is_outdated(needs, offers)
            }
            for job_id in (found.keys() & self._stranded) - self._refused:
                self._plan_again(found[job_id])
        except UnavailableError:
            found = {}
        self._stranded = set(found)

    def _plan_again(self, job: jobs.Job) -> None:
        # Imported late, so that a reconciler stays small.
        from bdra_scheduler.execution import submission
        from bdra_scheduler.planning import changes, methods

        self._refused.add(job.id)
        try:
            old = submission.plan_of(job)
            if foreign := {*old.packages} - {"sklearn", *settings.allowed()}:
                raise InputError(f"The reconciler may not import {min(foreign)}.")
            versions = methods.versions(old.all_methods, old.datasets)
            plan = old.model_copy(update={"versions": versions})
            if not jobs.succeed(self._db, job, submission.as_job(plan, {}, job, False)):
                self._refused.remove(job.id)
                return
        except InputError as error:
            log.warning("%s is of an earlier release, and needs `bdra retry`. %s", job.name, error)
            return
        except UnavailableError:
            self._refused.remove(job.id)
            raise
        for reason in changes.recomputed(old, plan):
            log.warning("%s: %s", job.name, reason)


def _is_outdated(needs: Needs, offers: list[Needs]) -> bool:
    """A built-in method's version is a whole number."""
    return all(unmet(needs, each) for each in offers) and any(
        version.isdecimal() and each.get(name, "").isdecimal() and int(each[name]) > int(version)
        for each in offers
        for name, version in needs.items()
    )
