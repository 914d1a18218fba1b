"""The Celery app. Its one task runs the database's task of the given id."""

import contextlib
import logging
import os
import signal
import threading
import time
from functools import cache, partial
from typing import Any

from billiard.exceptions import WorkerLostError
from celery import signals
from celery.worker.request import Request

from bdra_db import tasks, workers
from bdra_db.database import Database
from bdra_db.errors import UnavailableError
from bdra_worker import dispatch, events, runner, settings
from bdra_worker.broker import TASK, for_database
from bdra_worker.needs import unmet
from bdra_worker.outages import with_retries

_YIELD_SECONDS = 0.5
_QUICK_SECONDS, _STREAK_SECONDS = 0.05, 0.25
_TAKEN = "taken already, or cancelled"

log = logging.getLogger("bdra")
db = Database(settings.database_url(), patience=settings.lease_seconds())
broker = for_database(settings.broker_url(), db)
app = broker.app
_endings = events.Endings(db, broker)


@cache
def offers() -> dict[str, str]:
    return runner.offers(settings.allowed())


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def _prepare(**_: Any) -> None:
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    offers()


def _end_with_parent(parent: int) -> None:
    """Celery has a killed worker's processes end only on Linux."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


class _Request(Request):  # type: ignore[misc]
    def on_failure(self, exc_info: Any, *args: Any, **kwargs: Any) -> Any:
        """Runs in the parent. Recording a child's death saves waiting for its lease to end."""
        if issubclass(exc_info.type, WorkerLostError):
            cause = f"Its process died. {getattr(exc_info.exception, 'exc', exc_info.exception)}"
            cause += " That may be for lack of memory." * ("SIGKILL" in cause)
            with contextlib.suppress(UnavailableError):
                tasks.fail_worker(db, f"{self.hostname}/{self.worker_pid}", cause)
        return super().on_failure(exc_info, *args, **kwargs)


@app.task(name=TASK, bind=True, Request=_Request, throws=(events.TaskFailedError,))  # type: ignore[untyped-decorator]
def run(self: Any, task_id: int) -> str:
    """What it returns or raises is only for Flower and the log."""
    worker, start = self.request.hostname, time.monotonic()
    taken = _take(worker, self.request.delivery_info["routing_key"], task_id)
    job, more = None, 0
    if isinstance(taken, str):
        outcome = taken
    else:
        outcome, job = _perform(self, taken), taken.job_id
        if outcome == runner.SAVED and time.monotonic() - start < _QUICK_SECONDS:
            more = _streak(self, taken)
    with contextlib.suppress(UnavailableError):
        dispatch.top_up(db, broker)
    return _endings.show(self, outcome, job, more)


def _streak(task: Any, last: tasks.Claim) -> int:
    """Do the tasks that follow a very quick one, since messages would take longer than they do."""
    end, saved = time.monotonic() + _STREAK_SECONDS, 0
    take = partial(tasks.claim_like, db, last, *_terms(task.request.hostname))
    while time.monotonic() < end and (claim := with_retries(take)):
        if _perform(task, claim) != runner.SAVED:
            break
        saved += 1
    return saved


def _terms(worker: str) -> tuple[str, float]:
    return f"{worker}/{os.getpid()}", settings.lease_seconds()


def _take(worker: str, queue: str, task_id: int) -> tasks.Claim | str:
    """The claim, or why there is none."""
    if queue != dispatch.queue_for(offers()):
        return _stop_worker()
    terms = _terms(worker)
    return (
        with_retries(lambda: tasks.claim_fresh(db, task_id, queue, *terms))
        or _excuse(worker, task_id)
        or with_retries(lambda: tasks.claim(db, task_id, *terms))
        or _TAKEN
    )


def _stop_worker() -> str:
    """This process replaced another, and loaded other code than its parent announced."""
    log.error("The code has changed since this worker started. Start it again.")
    os.kill(os.getppid(), signal.SIGTERM)
    return "stopping"


def _excuse(worker: str, task_id: int) -> str | None:
    """Why this worker does not claim the task, if it does not."""
    if (waiting := with_retries(partial(tasks.peek, db, task_id))) is None:
        return _TAKEN
    if reasons := unmet(waiting.needs, offers()):
        return f"not for this worker: {'; '.join(reasons)}"
    # Or broken workers, being the idle ones, would use up every task's attempts.
    failed = {process.rpartition("/")[0] for process in waiting.failed_on}
    if worker in failed and _pass_on(task_id, waiting, failed):
        return "left for another worker"
    return None


def _pass_on(task_id: int, waiting: tasks.Waiting, failed: set[str]) -> bool:
    """Send the task again, if a worker that has not failed it can both get it and compute it."""
    live = with_retries(partial(workers.live, db))
    able = (each for each in live if not (each.name in failed or unmet(waiting.needs, each.offers)))
    with contextlib.suppress(UnavailableError):
        if (other := next((each for each in able if broker.hears(each.name)), None)) is None:
            return False
        broker.send(dispatch.queue_for(other.offers), task_id, waiting.label)
    time.sleep(_YIELD_SECONDS)
    return True


def _perform(task: Any, claim: tasks.Claim) -> str:
    usual = signal.signal(signal.SIGTERM, _hand_back)  # systemd signals every process.
    try:
        return runner.perform(db, claim, offers(), events.TaskProgress(broker, task))
    finally:
        signal.signal(signal.SIGTERM, usual)


def _hand_back(*_: object) -> None:
    raise runner.HandBack
