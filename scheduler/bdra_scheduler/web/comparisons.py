"""Run the comparisons that wait in the database, each in a process of its own.

The service follows the database and keeps no queue. So a comparison can be cancelled, retried or
deleted from anywhere, and goes on after a restart.
"""

import contextlib
import filecmp
import logging
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import filelock

from bdra.errors import InputError, message_of
from bdra_db import Progress, UnavailableError
from bdra_db.comparisons import Comparison
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.report.progress import Clock, share_done
from bdra_scheduler.web import limits
from bdra_scheduler.web.folder import MODEL, Folder, upgrade
from bdra_scheduler.web.options import NAME, flags_of
from bdra_scheduler.web.processes import ProcessCall
from bdra_scheduler.workflows import jobs
from bdra_worker import settings

_BUSY_POLL_SECONDS = 0.25
_IDLE_POLL_SECONDS = 1.0

log = logging.getLogger("bdra")


class Underway(NamedTuple):
    share: float
    seconds_left: float


@dataclass
class _Run:
    comparison: Comparison
    call: ProcessCall
    clock: Clock = field(default_factory=Clock)
    outcome: tuple[str, str] | None = None
    """The state that it ended in and the fault, kept until the database has taken them."""


class Comparisons:
    """The comparisons of one folder. ``forget_model`` is told the name of one whose model goes."""

    def __init__(
        self, folder: Folder, processes: int | None, forget_model: Callable[[str], None]
    ) -> None:
        self.store = jobs.open_comparisons(folder.id)
        upgrade(folder, self.store)
        self._folder = folder
        self._processes = processes
        self._forget_model = forget_model
        self._at_once = limits.COMPARISONS_ON_A_CLUSTER if settings.broker_url() else 1
        self._runs: dict[str, _Run] = {}
        self._lock = threading.Lock()
        self._woken = threading.Event()
        self._is_closed = False
        self._thread = threading.Thread(target=self._follow, name="comparisons", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Stop the comparisons that run, and leave them waiting for the next start."""
        self._is_closed = True
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join()
        for run in self._runs.values():
            run.call.kill()
        with contextlib.suppress(UnavailableError):
            for run in self._runs.values():
                self.store.set_state(run.comparison, "waiting")
        self.store.db.close()

    def get(self, name: str) -> Comparison | None:
        return self.store.get(name) if re.fullmatch(NAME, name) else None

    def ahead_of(self, comparison: Comparison) -> int:
        """Count the unfinished comparisons that were asked for before this one."""
        return sum(each.submitted_at < comparison.submitted_at for each in self.store.unfinished())

    def underway(self, name: str, now: Progress) -> Underway | None:
        """Return how far a running comparison has come, or None until its tasks are planned."""
        run = self._runs.get(name)
        if run is None or now.tasks["cancelled"] or not any(now.tasks.values()):
            return None
        cores = max(self._processes or settings.default_processes(), now.tasks["running"])
        return Underway(share_done(now), run.clock.seconds_left(now) or now.seconds_left / cores)

    def add(self, comparison: Comparison) -> Comparison:
        """Queue a comparison. If the same was asked before, return that one, which then goes on."""
        with self._lock:
            self._catch_up()
            if earlier := next(filter(partial(self._is_same, comparison), self.store.all()), None):
                if earlier.state in ("failed", "cancelled"):
                    self.retry(earlier)
                return earlier
            # A model with no row is from another database, and is not to be overwritten.
            has_model = (self._folder.of_comparison(comparison.name) / MODEL).exists()
            if has_model or not self.store.add(comparison):
                raise InputError(f"The name {comparison.name!r} is taken. Choose another.")
            self._folder.keep_upload(comparison.upload)
        self._woken.set()
        return comparison

    def _is_same(self, new: Comparison, old: Comparison) -> bool:
        if (new.file, new.fields) != (old.file, old.fields):
            return False
        new_table, old_table = (self._folder.table(each.upload, each.file) for each in (new, old))
        return old_table.exists() and filecmp.cmp(new_table, old_table, shallow=False)

    def retry(self, comparison: Comparison) -> None:
        self.store.requeue(comparison)
        self._forget_model(comparison.name)
        self._woken.set()

    def cancel(self, name: str) -> None:
        """Cancel any job. Its results stay."""
        with self._lock:
            if jobs.exists(name):
                jobs.cancel(name, lambda _: True)
            self._catch_up()

    def delete(self, name: str) -> None:
        """Delete any job, with its files if it is a comparison."""
        with self._lock:
            if jobs.exists(name):
                jobs.delete(name, lambda _: True)
                self._forget_model(name)
                self._folder.remove_derived(name)
            self._catch_up()

    def _follow(self) -> None:
        """Follow the database until closed. Of services that share a folder, one starts work."""
        turn = filelock.FileLock(self._folder.path / "lock")
        while not self._is_closed:
            self._woken.clear()
            try:
                with self._lock, contextlib.suppress(UnavailableError, filelock.Timeout):
                    self._catch_up()
                    if not turn.is_locked:
                        turn.acquire(timeout=0)
                    self._start_waiting()
            except Exception:  # Were this thread to end, no comparison would start again.
                log.exception("Could not look after the comparisons.")
            if not self._is_closed:
                self._woken.wait(_BUSY_POLL_SECONDS if self._runs else _IDLE_POLL_SECONDS)
        turn.release()

    def _catch_up(self) -> None:
        """Record the runs that have ended, stop those not wanted, and remove deleted files."""
        for name, run in list(self._runs.items()):
            now = self.store.get(name)
            if now is None or now.state != "running":
                run.call.kill()
                self.store.withdraw_sweep(name)
            elif run.outcome or run.call.is_done:
                run.outcome = run.outcome or _outcome(run.call)
                self.store.set_state(run.comparison, *run.outcome)
            else:
                continue
            del self._runs[name]
        for deleted in self.store.deleted():
            self._forget_model(deleted.name)
            self._folder.remove_comparison(deleted.name)
            if all(each.upload != deleted.upload for each in self.store.all()):
                self._folder.remove_upload(deleted.upload)
            self.store.forget(deleted.name)

    def _start_waiting(self) -> None:
        """Fill the free places. One that is marked as running but has no process goes first."""
        idle = [each for each in self.store.unfinished() if each.name not in self._runs]
        idle.sort(key=lambda each: each.state != "running")
        for each in idle[: self._at_once - len(self._runs)]:
            if self.store.start(each):
                try:
                    self._runs[each.name] = _Run(each, self._compare(each))
                except (InputError, OSError) as error:
                    self.store.set_state(each, "failed", message_of(error).dumps())

    def _compare(self, comparison: Comparison) -> ProcessCall:
        self._forget_model(comparison.name)
        out = self._folder.of_comparison(comparison.name)
        out.mkdir(exist_ok=True)
        flags = flags_of(comparison.fields) | {"name": comparison.name, "jobs": self._processes}
        table = self._folder.table(comparison.upload, comparison.file)
        return ProcessCall("compare", table=table, flags=flags, out=out)


def _outcome(call: ProcessCall) -> tuple[str, str]:
    """Return the state in which a finished call leaves its comparison, and the fault if any."""
    try:
        return "done" if call.result() else "cancelled", ""
    except UnavailableError:
        return "waiting", ""
    except (InputError, IncompleteError) as error:
        return "failed", message_of(error).dumps()
