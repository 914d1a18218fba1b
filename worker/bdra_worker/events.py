"""What Flower shows of a task. Nothing depends on it, so an outage only makes it rarer."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from celery.exceptions import Retry

from bdra_db import status
from bdra_db.database import Database
from bdra_db.errors import UnavailableError
from bdra_worker import runner
from bdra_worker.broker import Broker

_SECONDS = 1.0


class TaskFailedError(Exception):
    """The database has the cause, and decides whether it is tried again."""


class NotDoneError(Exception):
    """It was cancelled, handed back, or left to another worker."""


class _Pace:
    """Once a second, and in at most a twentieth of the time."""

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
        self._next = time.monotonic() + max(_SECONDS, 20 * (time.monotonic() - start))


class TaskProgress:
    def __init__(self, broker: Broker, task: Any) -> None:
        self._broker, self._task, self._pace = broker, task, _Pace(_SECONDS / 4)

    def __call__(self, share: float) -> None:
        if self._pace.is_due:
            with self._pace.turn():
                self._broker.tell(self._task, f"{share:.0%} done")


class Endings:
    def __init__(self, db: Database, broker: Broker) -> None:
        self._db, self._broker, self._pace = db, broker, _Pace()

    def show(self, task: Any, outcome: str, job_id: int | None, more: int) -> str:
        """Only a task that was saved is a success. Its result says how far its sweep has come."""
        if outcome == runner.SAVED and job_id is not None:
            return outcome + f", with {more} more" * bool(more) + self._job_progress(job_id)
        with contextlib.suppress(UnavailableError):
            self._broker.tell(task, outcome)
        if outcome.startswith(runner.FAILED):
            raise TaskFailedError(outcome)
        raise Retry(exc=NotDoneError(outcome))

    def _job_progress(self, job_id: int) -> str:
        if self._pace.is_due:
            with self._pace.turn():
                tasks = status.progress(self._db, job_id).tasks
                return f"; sweep at {tasks['done']:,} of {sum(tasks.values()):,} tasks"
        return ""
