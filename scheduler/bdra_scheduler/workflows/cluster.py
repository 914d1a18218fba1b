"""The cluster's services: a worker, the reconciler, and the migration that comes before them."""

import os
from contextlib import closing
from typing import NoReturn

from bdra.methods.networks import self_check
from bdra_db import migrate
from bdra_db.database import Database
from bdra_db.schema import REVISION
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.execution.reconciler import Reconciler
from bdra_scheduler.planning.imports import allow_imports_from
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


def upgrade() -> tuple[str, str]:
    """The database, and the version that its tables now have."""
    with closing(Database(settings.database_url())) as db:
        migrate.upgrade(db)
        return str(db), REVISION


def _join() -> tuple[Database, Broker]:
    """A service may start before the database does."""
    settings.check()
    broker = for_database(settings.broker_url(), Database(settings.database_url()))
    return with_retries(connect), broker
