"""The cluster's services: a worker, the reconciler, and the migration that comes before them."""

import os
from contextlib import closing
from typing import NoReturn

from bdra.methods.networks import self_check
from bdra.methods.user_code import allow_imports_from
from bdra_db import jobs, migrate, status
from bdra_db.database import Database
from bdra_db.schema import REVISION
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.execution.reconciler import Reconciler
from bdra_scheduler.workflows.observer import Observer
from bdra_worker import settings
from bdra_worker.broker import Broker, for_database
from bdra_worker.outages import with_retries


def work(processes: int | None) -> int:
    """Until told to stop. Returns the exit status."""
    os.environ.update(settings.ONE_THREAD)  # Before any numerical library is loaded.
    _join()
    self_check.check(settings.device())
    allow_imports_from()
    from bdra_worker import service

    return service.serve(processes or settings.default_processes())


def reconcile(observer: Observer) -> NoReturn:
    db, broker = _join()
    observer.note(f"Reconciling {db} with {broker}.")
    Reconciler(db, broker).run()


def upgrade(observer: Observer) -> tuple[str, str]:
    """Migrate the tables and the unfinished sweeps. Returns the database, and its version."""
    with closing(Database(settings.database_url())) as db:
        migrate.upgrade(db)
        for each in status.status(db):
            if each.kind == "sweep" and each.progress.active:
                _plan_again(db, jobs.get(db, each.name), observer)
        return str(db), REVISION


def _plan_again(db: Database, job: jobs.Job, observer: Observer) -> None:
    """Give a sweep the versions of this release's methods, so that its workers take the tasks."""
    from bdra_scheduler.execution import submission  # The other services need no method.

    old = submission.plan_of(job)
    plan = old.with_current_versions(of_packages=False)
    if reasons := plan.why_recomputed(old):
        jobs.submit(db, submission.as_job(plan, {}, job, accelerated=False))
        for reason in reasons:
            observer.note(f"{job.name}: {reason}")


def _join() -> tuple[Database, Broker]:
    """A service may start before the database does."""
    settings.check()
    broker = for_database(settings.broker_url(), Database(settings.database_url()))
    return with_retries(connect), broker
