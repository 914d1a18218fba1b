"""The one way to run a task that has been claimed."""

import contextlib
import faulthandler
import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from functools import partial

from bdra.devices import OnProgress
from bdra.errors import InputError
from bdra.methods import registry
from bdra.methods.warming import warm_up
from bdra_db import rounds, tasks
from bdra_db.database import Database
from bdra_worker import lead_task, settings, shard_task, shared_device, sweep_task, train_task
from bdra_worker.needs import unmet
from bdra_worker.outages import with_retries

RENEWALS = 6
"""Per lease, so that a few can fail."""
_LAST_RESORT_SECONDS = 10

SAVED = "saved"
FAILED = "failed"
KINDS: dict[str, Callable[[Database, tasks.Claim, OnProgress], tasks.Completion]] = {
    sweep_task.KIND: sweep_task.compute,
    train_task.KIND: train_task.compute,
    shard_task.KIND: shard_task.compute,
    lead_task.KIND: lead_task.compute,
}


class HandBack(BaseException):
    """Stops a task at no cost to its attempts. No estimator's ``except Exception`` catches it."""


def offers(allowed: Iterable[str]) -> dict[str, str]:
    """Return the versions of what this process can compute, and its device."""
    device = settings.device().name.partition(":")[0]
    return registry.offers(allowed) | shard_task.VERSION | {"device": device}


def take_next(db: Database, job_id: int, worker: str) -> tasks.Claim | None:
    """Claim a job's first task or, while another process compiles for that one, a later task."""
    lease = settings.lease_seconds()
    claim = with_retries(lambda: tasks.claim_next(db, job_id, worker, lease))
    busy: set[str] = set()
    while claim and claim.kind == sweep_task.KIND:
        compiling = []
        with contextlib.suppress(Exception):  # The task meets it again, and records it.
            compiling = warm_up(claim.needs, settings.device(), wait=False)
        if not compiling:
            break
        busy.update(compiling)
        later = with_retries(lambda: tasks.claim_without(db, job_id, busy, worker, lease))
        if later is None:
            break
        with_retries(partial(tasks.hand_back, db, claim))
        claim = later
    return claim


def perform(
    db: Database, claim: tasks.Claim, offered: tasks.Needs, on_progress: OnProgress = lambda _: None
) -> str:
    """Compute and save, or record why not. Return a word or two on how it ended."""
    try:
        with Lease(db, claim) as lease:

            def report(share: float) -> None:
                if lease.lost:
                    raise HandBack
                lease.progress = share
                lease.extend(shared_device.take_seconds_queued())
                on_progress(share)

            if reasons := unmet(claim.needs, offered):
                raise RuntimeError(f"This worker cannot compute the task: {'; '.join(reasons)}.")
            completion = KINDS[claim.kind](db, claim, report)
            lease.stop_clock()
            saved = with_retries(lambda: tasks.save(db, claim, completion))
        if claim.kind in (shard_task.KIND, lead_task.KIND):
            with_retries(lambda: rounds.wake(db))
    except HandBack:
        with_retries(lambda: tasks.hand_back(db, claim))
        return "handed back"
    except (Exception, SystemExit) as error:
        cause = traceback.format_exc()
        refusal = error.message.dumps() if isinstance(error, InputError) else None
        with_retries(lambda: tasks.fail(db, claim, cause, refusal))
        return f"{FAILED}: {cause.strip().splitlines()[-1]}"
    return SAVED if saved else "no longer ours"


class Lease:
    """Renews a claim while its task runs, and ends a process that overruns or lost the claim."""

    def __init__(self, db: Database, claim: tasks.Claim) -> None:
        self.lost = False
        """Set once the task has been cancelled, or given to another worker."""
        self.progress = 0.0
        self._db = db
        self._claim = claim
        self._seconds = settings.lease_seconds()
        self._limit = settings.task_seconds()
        self._computing = threading.get_ident()
        self._over = threading.Event()
        self._end = time.monotonic() + self._limit

    def __enter__(self) -> "Lease":
        threading.Thread(target=self._renew, name="lease", daemon=True).start()
        self._watch()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_clock()
        self._over.set()

    def extend(self, seconds: float) -> None:
        """Leave time that went to other tasks out of the time limit."""
        if seconds:
            self._end += seconds
            self._watch()

    def _watch(self) -> None:
        """Code that hangs while holding the GIL stops the thread too. This needs no GIL."""
        left = max(self._end - time.monotonic(), 0) + _LAST_RESORT_SECONDS
        faulthandler.dump_traceback_later(left, exit=True, file=2)

    def stop_clock(self) -> None:
        """Lift the time limit: a finished task may wait for the database however long it takes."""
        faulthandler.cancel_dump_traceback_later()
        self._end = math.inf

    def _renew(self) -> None:
        while not self._over.wait(min(self._seconds / RENEWALS, self._end - time.monotonic())):
            if time.monotonic() >= self._end:
                self._end_process()
            if self.lost and self._end < math.inf:
                os._exit(1)  # It has had until this renewal to stop by itself.
            with contextlib.suppress(Exception):  # Whatever it was, the next renewal may work.
                self.lost = not tasks.renew(self._db, self._claim, self._seconds, self.progress)

    def _end_process(self) -> None:
        """Record where the task was and exit, since nothing can interrupt a kernel."""
        stack = "".join(traceback.format_stack(sys._current_frames()[self._computing]))
        cause = f"It ran past the time limit of {self._limit:g} s (BDRA_TASK_SECONDS)."
        try:
            tasks.fail(self._db, self._claim, f"It was at:\n{stack}{cause}")
        finally:
            os._exit(1)
