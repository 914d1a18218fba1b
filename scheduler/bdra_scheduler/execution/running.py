"""See a job that has been submitted through to its end."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from bdra.errors import InputError
from bdra.messages import Message
from bdra_db import Progress, jobs, rounds, status
from bdra_db.database import Database
from bdra_db.jobs import Job
from bdra_db.status import Failure
from bdra_db.tasks import NewTask
from bdra_scheduler.errors import IncompleteError
from bdra_worker.outages import with_retries

_QUICK_TICK = 0.02
_SLOW_TICK = 0.5

Show = Callable[[Progress], None]


def check_kept(db: Database, job: Job, last: Progress) -> None:
    """Raise if a job was deleted during a wait, which looks like having nothing left to do."""
    if not (any(last.tasks.values()) or with_retries(lambda: jobs.activity(db, [job.id]))):
        raise IncompleteError(f"{job.name!r} was deleted while it ran.")


@dataclass(frozen=True)
class Running:
    """A job that has been submitted, and workers that are there for it."""

    db: Database
    job: Job
    tend: Show
    slots: Callable[[], int]

    def progress(self) -> Progress:
        return with_retries(lambda: status.progress(self.db, self.job.id))

    def wait(self, show: Show, until: Callable[[Progress], bool] = lambda _: False) -> None:
        """Return when none of its tasks is running or can start."""
        began = time.monotonic()
        while True:
            started = time.monotonic()
            progress = self.progress()
            show(progress)
            if not progress.active or until(progress):
                return check_kept(self.db, self.job, progress)
            counting = time.monotonic() - started
            with_retries(partial(self.tend, progress))
            # A long wait can look seldom, and counting a huge sweep's tasks must not take a core.
            tick = min(max(_QUICK_TICK, (started - began) / 50), _SLOW_TICK)
            tick -= time.monotonic() - started  # Tending may be the work itself.
            time.sleep(max(tick, 10 * min(counting, 0.2)))

    def round(
        self,
        number: int,
        tasks: Callable[[], Sequence[NewTask]],
        add: Callable[[Iterator[bytes]], bytes],
        show: Show,
    ) -> bytes:
        """Return the total of the tasks' outputs. A round that was finished is not run again."""
        db = self.db
        job = self.job.id
        if (stored := with_retries(lambda: rounds.total(db, job, number))) is not None:
            return stored
        with_retries(lambda: rounds.begin(db, job, number, tasks()))
        self.wait(show, until=lambda progress: progress.tasks["failed"] > 0)
        if (total := with_retries(lambda: rounds.finish(db, job, number, add))) is None:
            jobs.cancel(db, job)
            raise self.failure()
        return total

    def failed(self) -> list[Failure]:
        """The tasks that have no attempt left."""
        return [each for each in status.failures(self.db, self.job.id) if each.final]

    def failure(self) -> Exception:
        """Return the error that says why the job stopped short."""
        name = self.job.name
        for failed in self.failed()[:1]:
            if failed.refusal:
                return InputError(Message.loads(failed.refusal))
            return IncompleteError(str(failed))
        return IncompleteError(f"{name!r} was cancelled. The same command goes on with it.")
