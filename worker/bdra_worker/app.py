"""The Celery app. Its one task runs the database's task of the given id."""

import contextlib
import logging
import os
import signal
import time
from functools import cache, partial
from typing import Any

from billiard.exceptions import WorkerLostError
from celery import signals
from celery.worker.request import Request

from bdra_db import tasks, workers
from bdra_db.database import Database
from bdra_db.errors import UnavailableError
from bdra_worker import dispatch, runner, settings
from bdra_worker.broker import TASK, for_database
from bdra_worker.needs import unmet
from bdra_worker.outages import patiently

_EVENT_SECONDS = 1.0
_YIELD_SECONDS = 0.5
_TAKEN = "taken already"

log = logging.getLogger("bdra")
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
    worker, queue = task.request.hostname, task.request.delivery_info["routing_key"]
    if queue != dispatch.queue_for(offers()):
        return _stop_worker()
    if excuse := _excuse(worker, queue, task_id):
        return excuse
    take = partial(tasks.claim, db, task_id, f"{worker}/{os.getpid()}", settings.lease_seconds())
    claim = patiently(take)
    return _perform(task, claim) if claim else _TAKEN


def _stop_worker() -> str:
    """This process replaced another, and loaded other code than its parent announced."""
    log.error("The code has changed since this worker started. Start it again.")
    os.kill(os.getppid(), signal.SIGTERM)
    return "stopping"


def _excuse(worker: str, queue: str, task_id: int) -> str | None:
    """Why this worker does not claim the task, if it does not."""
    if (waiting := patiently(partial(tasks.peek, db, task_id))) is None:
        return _TAKEN
    if reasons := unmet(waiting.needs, offers()):
        return f"not for this worker: {'; '.join(reasons)}"
    # Or one broken worker, being the idle one, would use up every task's attempts.
    if (waiting.failed_on or "").startswith(f"{worker}/") and _pass_on(
        worker, queue, task_id, waiting
    ):
        return "left for another worker"
    return None


def _pass_on(worker: str, queue: str, task_id: int, waiting: tasks.Waiting) -> bool:
    """Send the task again, if another worker is there that can both get it and compute it."""
    live = patiently(partial(workers.live, db))
    others = [other.name for other in live if other.name != worker and other.offers == offers()]
    with contextlib.suppress(UnavailableError):
        if not any(map(broker.hears, others)):
            return False
        broker.send(queue, task_id, waiting.label)
    time.sleep(_YIELD_SECONDS)
    return True


def _perform(task: Any, claim: tasks.Claim) -> str:
    usual = signal.signal(signal.SIGTERM, _hand_back)  # systemd signals every process.
    try:
        return runner.perform(db, claim, offers(), _Events(task))
    finally:
        signal.signal(signal.SIGTERM, usual)


def _hand_back(*_: object) -> None:
    raise runner.HandBack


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
