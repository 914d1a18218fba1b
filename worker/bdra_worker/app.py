"""The Celery app. Its one task runs the database's task of the given id."""

import contextlib
import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from billiard.exceptions import WorkerLostError
from celery import signals
from celery.exceptions import Retry
from celery.worker.request import Request

from bdra_db import UnavailableError, status, tasks, workers
from bdra_db.database import Database
from bdra_worker import dispatch, runner, settings
from bdra_worker.broker import TASK, for_database
from bdra_worker.needs import unmet
from bdra_worker.outages import with_retries

_YIELD_SECONDS = 0.5
_QUICK_SECONDS = 0.05
_STREAK_SECONDS = 0.25
_EVENT_SECONDS = 1.0
_TAKEN = "taken already, or cancelled"

log = logging.getLogger("bdra")
db = Database(settings.database_url(), patience=settings.lease_seconds())
broker = for_database(settings.broker_url(), db)
app = broker.app


class TaskFailedError(Exception):
    """The database has the cause, and decides whether it is tried again."""


class NotDoneError(Exception):
    """It was cancelled, handed back, or left to another worker."""


class _Throttle:
    """Spaces out news for Flower: once a second, and in at most a twentieth of the time.

    Nothing depends on that news, so an outage only makes it rarer.
    """

    def __init__(self, first: float = 0.0) -> None:
        self._next = time.monotonic() + first

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        start = time.monotonic()
        with contextlib.suppress(UnavailableError):
            yield
        self._next = time.monotonic() + max(_EVENT_SECONDS, 20 * (time.monotonic() - start))


_job_throttle = _Throttle()


@cache
def offers() -> dict[str, str]:
    return runner.offers(settings.allowed())


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def _prepare(**_: Any) -> None:
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    offers()


def _end_with_parent(parent: int) -> None:
    """Exit once the parent is gone. Celery sees to that only on Linux."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


class _Request(Request):  # type: ignore[misc]
    def on_failure(self, exc_info: Any, *args: Any, **kwargs: Any) -> Any:
        """Record a child's death from the parent, which saves waiting for its lease to end."""
        if issubclass(exc_info.type, WorkerLostError):
            cause = f"Its process died. {getattr(exc_info.exception, 'exc', exc_info.exception)}"
            if "SIGKILL" in cause:
                cause += " That may be for lack of memory."
            with contextlib.suppress(UnavailableError):
                tasks.fail_worker(db, f"{self.hostname}/{self.worker_pid}", cause)
        return super().on_failure(exc_info, *args, **kwargs)


@app.task(name=TASK, bind=True, Request=_Request, throws=(TaskFailedError,))  # type: ignore[untyped-decorator]
def run(self: Any, task_id: int) -> str:
    """Claim a task and compute it. What this returns or raises is only for Flower and the log."""
    start = time.monotonic()
    claim = _take(self.request.hostname, self.request.delivery_info["routing_key"], task_id)
    outcome = claim if isinstance(claim, str) else _perform(self, claim)
    if isinstance(claim, str) or outcome != runner.SAVED:
        _top_up()
        raise _unsaved(self, outcome)
    more = _run_streak(self, claim) if time.monotonic() - start < _QUICK_SECONDS else 0
    _top_up()
    if more:
        outcome += f", with {more} more"
    return outcome + _job_progress(claim.job_id)


def _take(worker: str, queue: str, task_id: int) -> tasks.Claim | str:
    """Return the claim, or the reason why there is none."""
    if queue != dispatch.queue_for(offers()):
        # This process replaced another, and loaded other code than its parent announced.
        log.error("The code has changed since this worker started. Start it again.")
        os.kill(os.getppid(), signal.SIGTERM)
        return "stopping"
    process = _process_name(worker)
    lease = settings.lease_seconds()
    return (
        with_retries(lambda: tasks.claim_fresh(db, task_id, queue, process, lease))
        or _reason_to_decline(worker, task_id)
        or with_retries(lambda: tasks.claim(db, task_id, process, lease))
        or _TAKEN
    )


def _process_name(worker: str) -> str:
    return f"{worker}/{os.getpid()}"


def _reason_to_decline(worker: str, task_id: int) -> str | None:
    waiting = with_retries(partial(tasks.peek, db, task_id))
    if waiting is None:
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
        other = next((each for each in able if broker.is_reached_by(each.name)), None)
        if other is None:
            return False
        broker.send(dispatch.queue_for(other.offers), task_id, waiting.label)
    time.sleep(_YIELD_SECONDS)
    return True


def _perform(task: Any, claim: tasks.Claim) -> str:
    throttle = _Throttle(_EVENT_SECONDS / 4)

    def show(share: float) -> None:
        if throttle.is_due:
            with throttle.turn():
                broker.show_progress(task, f"{share:.0%} done")

    usual = signal.signal(signal.SIGTERM, _hand_back)  # systemd signals every process.
    try:
        return runner.perform(db, claim, offers(), show)
    finally:
        signal.signal(signal.SIGTERM, usual)


def _hand_back(*_: object) -> None:
    raise runner.HandBack


def _run_streak(task: Any, last: tasks.Claim) -> int:
    """Do the tasks that follow a very quick one, and return how many were saved.

    Their messages would take longer than they do.
    """
    end = time.monotonic() + _STREAK_SECONDS
    process = _process_name(task.request.hostname)
    saved = 0
    while time.monotonic() < end:
        claim = with_retries(lambda: tasks.claim_like(db, last, process, settings.lease_seconds()))
        if claim is None or _perform(task, claim) != runner.SAVED:
            break
        saved += 1
    return saved


def _top_up() -> None:
    with contextlib.suppress(UnavailableError):
        dispatch.top_up(db, broker)


def _unsaved(task: Any, outcome: str) -> Exception:
    """Return what to raise for a task that was not saved, so that Flower shows no success."""
    with contextlib.suppress(UnavailableError):
        broker.show_progress(task, outcome)
    if outcome.startswith(runner.FAILED):
        return TaskFailedError(outcome)
    retry: Exception = Retry(exc=NotDoneError(outcome))
    return retry


def _job_progress(job_id: int) -> str:
    if _job_throttle.is_due:
        with _job_throttle.turn():
            counts = status.progress(db, job_id).tasks
            return f"; sweep at {counts['done']:,} of {sum(counts.values()):,} tasks"
    return ""
