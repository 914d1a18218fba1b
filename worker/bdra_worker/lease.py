"""Keep a claim alive while its task runs, and end one that runs too long or is not wanted."""

import contextlib
import faulthandler
import math
import os
import sys
import threading
import time
import traceback

from bdra_db import tasks
from bdra_db.database import Database
from bdra_worker import settings

RENEWALS = 6
"""Per lease, so that a few can fail."""
_LAST_RESORT_SECONDS = 10


class Lease:
    """A thread that renews the claim for as long as this is entered."""

    def __init__(self, db: Database, claim: tasks.Claim) -> None:
        self.lost = False
        """Set once the task has been cancelled, or given to another worker."""
        self.progress = 0.0
        self._db, self._claim = db, claim
        self._seconds, self._limit = settings.lease_seconds(), settings.task_seconds()
        self._computing = threading.get_ident()
        self._over = threading.Event()
        self._end = time.monotonic() + self._limit

    def __enter__(self) -> "Lease":
        threading.Thread(target=self._keep, name="lease", daemon=True).start()
        # Code that hangs while holding the GIL stops the thread too. This watchdog needs no GIL.
        faulthandler.dump_traceback_later(self._limit + _LAST_RESORT_SECONDS, exit=True, file=2)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_clock()
        self._over.set()

    def stop_clock(self) -> None:
        """Lift the time limit: a finished task may wait for the database however long it takes."""
        faulthandler.cancel_dump_traceback_later()
        self._end = math.inf

    def _keep(self) -> None:
        while not self._over.wait(min(self._seconds / RENEWALS, self._end - time.monotonic())):
            if time.monotonic() >= self._end:
                self._end_process()
            if self.lost and self._end < math.inf:
                os._exit(1)  # It has had until this renewal to stop by itself.
            with contextlib.suppress(Exception):  # Whatever it was, the next renewal may work.
                self.lost = not tasks.renew(self._db, self._claim, self._seconds, self.progress)

    def _end_process(self) -> None:
        """Nothing can interrupt a kernel. The pool starts another process."""
        stack = "".join(traceback.format_stack(sys._current_frames()[self._computing]))
        cause = f"It ran past the time limit of {self._limit:g} s (BDRA_TASK_SECONDS)."
        try:
            tasks.fail(self._db, self._claim, f"It was at:\n{stack}{cause}")
        finally:
            os._exit(1)
