"""Check everything that a sweep depends on, and name each fault with its fix."""

import subprocess
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from bdra.devices import has_torch
from bdra.errors import InputError
from bdra.methods.networks import self_check
from bdra_db import StoreError, UnavailableError, migrate, status, workers
from bdra_db.database import Database
from bdra_db.schema import REVISION
from bdra_scheduler.wording import counted, joined
from bdra_worker import settings
from bdra_worker.broker import for_database


class Diagnosis(NamedTuple):
    part: str
    state: Literal["ok", "skipped", "FAILED"]
    text: str


def examine() -> Iterator[Diagnosis]:
    """Yield a diagnosis of each part, as soon as it is known."""
    checks: dict[str, Callable[[], str]] = {
        "settings": _check_settings,
        "database": _check_database,
        "schema": _check_schema,
        "disk": _check_disk,
        "broker": _check_broker,
        "workers": _check_workers,
        "device": _check_device,
    }
    has_database = True
    for part, check in checks.items():
        if part in ("schema", "disk", "workers") and not has_database:
            yield Diagnosis(part, "skipped", "it needs the database")
            continue
        diagnosis = _diagnose(part, check)
        if part in ("database", "schema") and diagnosis.state != "ok":
            has_database = False
        yield diagnosis


def _diagnose(part: str, check: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(part, "ok", check())
    except (InputError, StoreError) as error:
        return Diagnosis(part, "FAILED", str(error))
    except UnavailableError as error:
        fix = f"Start the server, or mend {'BDRA_BROKER' if part == 'broker' else 'BDRA_DB'}."
        if part == "database":
            fix += " A server whose disk is full can stop too: see its log."
        return Diagnosis(part, "FAILED", f"{str(error).rstrip('.')}. {fix}")


def _check_settings() -> str:
    settings.check()
    return f"lease {settings.lease_seconds():g} s, time limit {settings.task_seconds():g} s"


def _check_database() -> str:
    db = Database(settings.database_url())
    if db.file and not db.file.exists():
        return f"{db.file} will be made by the first run"
    with db.read():
        return str(db)


def _check_disk() -> str:
    db = Database(settings.database_url())
    has_place = not db.file or db.file.parent.is_dir()
    warning = status.full_disk_warning(db) if has_place else None
    if warning:
        raise StoreError(warning)
    return "the database's is not full"


def _check_schema() -> str:
    db = Database(settings.database_url())
    if not db.file or db.file.exists():
        migrate.ensure_current(db)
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
    live = workers.live(db)
    if not live:
        raise InputError("none is listening. Start one with `bdra worker`.")
    return "; ".join(
        f"{each.name} ({counted(each.slots, 'process', 'processes')}, {each.offers['device']})"
        for each in live
    )


def _check_device() -> str:
    self_check.check(settings.device())
    found = f"{settings.device().name}, with{'' if has_torch() else 'out'} torch"
    cards = [] if settings.device().kind == "cuda" else _graphics_cards()
    if not cards:
        return found
    return (
        f"{found}. This machine's {joined(cards)} is not used. To train networks on it, install "
        "a CUDA build of torch and give --device cuda"
    )


def _graphics_cards() -> list[str]:
    """Ask the driver for the cards' names, since a CPU build of torch sees none."""
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        listed = subprocess.run(query, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return sorted(set(listed.stdout.splitlines()))
