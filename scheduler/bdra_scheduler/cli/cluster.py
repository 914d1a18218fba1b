"""worker, reconcile, migrate and doctor."""

import logging
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable

from bdra.errors import InputError
from bdra_db import migrate as migrations
from bdra_db import workers
from bdra_db.database import Database
from bdra_db.errors import StoreError, UnavailableError
from bdra_db.schema import REVISION
from bdra_scheduler import store
from bdra_scheduler.cli import INCOMPLETE
from bdra_scheduler.cli.terminal import say
from bdra_scheduler.reconciler import Reconciler
from bdra_scheduler.sheet import counted
from bdra_worker import settings
from bdra_worker.broker import Broker, for_database
from bdra_worker.outages import patiently

log = logging.getLogger("bdra")


def worker(arguments: Namespace) -> int:
    os.environ.update(settings.ONE_THREAD)
    _join()
    settings.device().check()
    store.allow_imports_from()
    from bdra_worker import service

    return service.serve(arguments.jobs or settings.default_processes())


def reconcile(_: Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    db, broker = _join()
    log.info("Reconciling %s with %s.", db, broker)
    Reconciler(db, broker).run()


def migrate(_: Namespace) -> None:
    db = Database(settings.database_url())
    migrations.upgrade(db)
    say(f"{db} has the tables of version {REVISION}.")


def doctor(_: Namespace) -> int | None:
    checks: dict[str, Callable[[], str]] = {
        "settings": _check_settings,
        "database": _check_database,
        "schema": _check_schema,
        "broker": _check_broker,
        "workers": _check_workers,
        "device": _check_device,
    }
    failed: set[str] = set()
    for name, check in checks.items():
        if name in ("schema", "workers") and failed & {"database", "schema"}:
            say(f"skipped  {name}: it needs the database")
            continue
        try:
            say(f"ok       {name}: {check()}")
        except (InputError, StoreError) as error:
            failed.add(name)
            say(f"FAILED   {name}: {error}")
        except UnavailableError as error:
            failed.add(name)
            setting = "BDRA_BROKER" if name == "broker" else "BDRA_DB"
            say(f"FAILED   {name}: {str(error).rstrip('.')}. Start the server, or mend {setting}.")
    return INCOMPLETE if failed else None


def _join() -> tuple[Database, Broker]:
    """A service may start before the database does."""
    settings.check()
    broker = for_database(settings.broker_url(), Database(settings.database_url()))
    return patiently(store.connect), broker


def _check_settings() -> str:
    settings.check()
    return f"lease {settings.lease_seconds():g} s, time limit {settings.task_seconds():g} s"


def _check_database() -> str:
    db = Database(settings.database_url())
    if db.file and not db.file.exists():
        return f"{db.file} will be made by the first run"
    with db.read():
        return str(db)


def _check_schema() -> str:
    db = Database(settings.database_url())
    if not db.file or db.file.exists():
        migrations.ensure_current(db)
    return f"version {REVISION}"


def _check_broker() -> str:
    if settings.broker_url() is None:
        return "none, so local processes are used"
    broker = for_database(settings.broker_url(), Database(settings.database_url()))
    broker.ping()
    return str(broker)


def _check_workers() -> str:
    db = Database(settings.database_url())
    if settings.broker_url() is None or db.is_sqlite:
        return counted(settings.default_processes(), "local process", "local processes")
    if not (live := workers.live(db)):
        raise InputError("none is listening. Start one with `bdra worker`.")
    return "; ".join(
        f"{each.name} ({counted(each.slots, 'process', 'processes')}, {each.offers['device']})"
        for each in live
    )


def _check_device() -> str:
    from bdra.devices import has_torch

    settings.device().check()
    return f"{settings.device().name}, with{'' if has_torch() else 'out'} torch"
