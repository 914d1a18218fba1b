"""The comparisons that the service was asked for. They take turns, and outlast a restart."""

import contextlib
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import filelock

from bdra.errors import InputError
from bdra_db import UnavailableError
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.web import errands, limits
from bdra_scheduler.web.errands import Errand
from bdra_scheduler.web.folder import Comparison, Folder
from bdra_scheduler.web.options import flags_of
from bdra_scheduler.workflows import jobs
from bdra_worker import settings

_OUTAGE_SECONDS = 2

log = logging.getLogger("bdra")


class Underway(NamedTuple):
    share: float
    seconds_left: float


class Comparisons:
    def __init__(self, folder: Folder, processes: int | None) -> None:
        self._folder, self._processes = folder, processes
        at_once = limits.COMPARISONS_ON_A_CLUSTER if settings.broker_url() else 1
        self._turns, self._closed = ThreadPoolExecutor(at_once), threading.Event()
        self._lock = threading.RLock()
        self._errands: dict[str, Errand] = {}
        self.underway: dict[str, Underway] = {}
        """Of those whose tasks have been planned."""

    def resume(self) -> None:
        for each in reversed(self.waiting()):
            self._queue(each.name)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            errands.kill_all()
        self._turns.shutdown(cancel_futures=True)

    def waiting(self) -> list[Comparison]:
        return [each for each in self._folder.comparisons() if each.state == "waiting"]

    def state(self, comparison: Comparison) -> str:
        is_running = comparison.state == "waiting" and comparison.name in self._errands
        return "running" if is_running else comparison.state

    def add(self, comparison: Comparison) -> None:
        with self._lock:
            if self._folder.comparison(comparison.name) or jobs.exists(comparison.name):
                raise InputError(f"The name {comparison.name!r} is taken. Choose another.")
            self._folder.save(comparison)
        self._queue(comparison.name)

    def retry(self, name: str) -> None:
        with self._lock:
            self._set(name, "waiting")
        self._queue(name)

    def cancel(self, name: str) -> None:
        """Of any sweep. Its results stay."""
        with self._lock:
            self._stop(name)
            if jobs.exists(name):
                jobs.cancel(name, lambda _: True)

    def delete(self, name: str) -> None:
        with self._lock:
            self._stop(name)
            if jobs.exists(name):
                jobs.delete(name, lambda _: True)
            if comparison := self._folder.comparison(name):
                self._folder.remove(comparison)

    def _stop(self, name: str) -> None:
        if (comparison := self._folder.comparison(name)) and comparison.state == "waiting":
            self._set(name, "cancelled")
        if errand := self._errands.pop(name, None):
            errand.stop()

    def _set(self, name: str, state: str, fault: str = "") -> None:
        if comparison := self._folder.comparison(name):
            self._folder.save(comparison.model_copy(update={"state": state, "fault": fault}))

    def _queue(self, name: str) -> None:
        self._turns.submit(self._take_turn, name)

    def _take_turn(self, name: str) -> None:
        if not self._folder.comparison(name):  # Locking would make its folder again.
            return
        try:
            # Another service may have the same folder, and a cancelled turn may be ending.
            with filelock.FileLock(self._folder.of_comparison(name) / "lock", timeout=5):
                while not self._run(name):
                    self._closed.wait(_OUTAGE_SECONDS)
        except filelock.Timeout:
            pass
        except Exception:
            log.exception("The comparison %s stopped. It starts again when the service does.", name)

    def _run(self, name: str) -> bool:
        """False if the database was out of reach."""
        with self._lock:
            asked = self._folder.comparison(name)
            if self._closed.is_set() or not asked or asked.state != "waiting":
                return True
            errand = self._errands[name] = Errand(
                "compare",
                table=self._folder.table(asked.upload, asked.file),
                flags=flags_of(asked.fields) | {"name": name, "jobs": self._processes},
                out=self._folder.of_comparison(name),
            )
        ending = None
        with contextlib.suppress(UnavailableError):
            ending = self._await(name, errand)
        self.underway.pop(name, None)
        with self._lock:
            if self._errands.get(name) is errand:
                if ending and not self._closed.is_set():
                    self._set(name, *ending)
                del self._errands[name]
        return ending is not None

    def _await(self, name: str, errand: Errand) -> tuple[str, str]:
        def note(news: list[float]) -> None:
            self.underway[name] = Underway(*news)

        try:
            return "done" if errand.result(on_news=note) else "cancelled", ""
        except (InputError, IncompleteError) as error:
            return ("cancelled", "") if self._was_cancelled(name) else ("failed", str(error))

    def _was_cancelled(self, name: str) -> bool:
        """From elsewhere. Until its tasks are under way again, cancelled ones are from before."""
        if name not in self.underway or not jobs.exists(name):
            return False
        return jobs.listing(name).jobs[0].progress.tasks["cancelled"] > 0
