"""The Celery app. Its one task runs the database's task of the given id."""

import contextlib
import os
import time
from functools import cache, partial
from typing import Any

from billiard.exceptions import WorkerLostError
from celery import signals
from celery.worker.request import Request

from bdra_db import tasks
from bdra_db.database import Database
from bdra_db.errors import UnavailableError
from bdra_worker import dispatch, runner, settings
from bdra_worker.broker import TASK, for_database
from bdra_worker.needs import unmet
from bdra_worker.outages import patiently

_EVENT_SECONDS = 1.0

db = Database(settings.database_url(), patience=settings.lease_seconds())
broker = for_database(settings.broker_url(), db)
app = broker.app


@cache
def offers() -> dict[str, str]:
    return runner.offers(settings.allowed())


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def _prepare(**_: Any) -> None:
    offers()


class _Request(Request):  # type: ignore[misc]
    def on_failure(self, exc_info: Any, *args: Any, **kwargs: Any) -> Any:
        """Runs in the parent. Recording a child's death saves waiting for its lease to end."""
        if issubclass(exc_info.type, WorkerLostError):
            cause = f"Its process died. {getattr(exc_info.exception, 'exc', exc_info.exception)}"
            with contextlib.suppress(UnavailableError):
                tasks.fail_worker(db, f"{self.hostname}/{self.worker_pid}", cause)
        return super().on_failure(exc_info, *args, **kwargs)


@app.task(name=TASK, bind=True, Request=_Request)  # type: ignore[untyped-decorator]
def run(self: Any, task_id: int) -> str:
    """What it returns is only for Flower and the log."""
    outcome = _take(self, task_id)
    with contextlib.suppress(UnavailableError):
        dispatch.top_up(db, broker)
    return outcome


def _take(task: Any, task_id: int) -> str:
    needs = patiently(partial(tasks.needs_of, db, task_id))
    if needs is not None and (reasons := unmet(needs, offers())):
        return f"not for this worker: {'; '.join(reasons)}"
    name = f"{task.request.hostname}/{os.getpid()}"
    claim = patiently(partial(tasks.claim, db, task_id, name, settings.lease_seconds()))
    if claim is None:
        return "taken already"
    return runner.perform(db, claim, offers(), _Events(task))


class _Events:
    """Shows progress in Flower. Nothing depends on it, so an outage only makes it rarer."""

    def __init__(self, task: Any) -> None:
        self._task, self._due = task, time.monotonic() + _EVENT_SECONDS / 4

    def __call__(self, share: float) -> None:
        if (start := time.monotonic()) < self._due:
            return
        with contextlib.suppress(UnavailableError):
            broker.tell(self._task, f"{share:.0%} done")
        self._due = time.monotonic() + max(_EVENT_SECONDS, 20 * (time.monotonic() - start))
