"""Run a job's tasks in local processes, with no server."""

import contextlib
import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import count

import filelock
import platformdirs

from bdra.errors import InputError
from bdra_db import UnavailableError, tasks
from bdra_db.database import Database
from bdra_worker import PoolError, settings
from bdra_worker.shared_device import DeviceProcess

_MAX_FAILED_STARTS = 3


@contextlib.contextmanager
def job_lock(db: Database, job_name: str) -> Iterator[str]:
    """Hold this machine's lock on a job, and yield the start of its processes' names.

    Whoever gets the lock knows that earlier holders are dead, and frees their claims at once.
    """
    digest = hashlib.sha256(f"{db.file or db}\0{job_name}".encode()).hexdigest()[:16]
    folder = platformdirs.user_cache_path("bdra") / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / digest).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(
            f"{job_name!r} is already running on this machine. "
            f"Follow it with `bdra status {job_name} --watch`."
        ) from None
    prefix = f"local-{digest}@{socket.gethostname()}/"
    with lock:
        tasks.hand_back_workers(db, prefix)
        try:
            yield prefix
        finally:
            with contextlib.suppress(UnavailableError):
                tasks.hand_back_workers(db, prefix)


class Pool:
    """Processes that take a job's tasks. `tend` starts them, and replaces those that die."""

    def __init__(
        self, db: Database, job_id: int, prefix: str, size: int, allow: Sequence[str] = ()
    ) -> None:
        self._device = DeviceProcess()
        self._db = db
        self._job_id = job_id
        self._size = size
        url = db.url.set(database=str(db.file)) if db.file else db.url
        # The URL goes down a pipe, since a command line would show its password to everyone.
        self._config = {
            "db": url.render_as_string(hide_password=False),
            "job": job_id,
            "allow": list(allow),
            "path": sys.path,
        }
        self._names = (f"{prefix}{os.getpid()}-{number}" for number in count(1))
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._failed_starts = 0

    def tend(self, waiting: int, running: int) -> None:
        for name, child in list(self._children.items()):
            if child.poll() is not None:
                self._record_exit(name, child.returncode)
        while len(self._children) < min(self._size, waiting + running):
            self._start(next(self._names))
        if waiting and running < len(self._children):
            for child in self._children.values():
                _send(child, b"\n")
        tasks.expire_leases(self._db, job_id=self._job_id, sparing=list(self._children))

    def close(self) -> None:
        for child in self._children.values():
            child.kill()
        for child in self._children.values():
            child.communicate()
        self._children.clear()
        self._device.close()

    def _start(self, name: str) -> None:
        child = self._children[name] = subprocess.Popen(
            [sys.executable, "-P", "-m", "bdra_worker.child"],
            stdin=subprocess.PIPE,
            stdout=2,  # What an estimator prints must not get among the results.
            env=os.environ | settings.ONE_THREAD | self._device.environment,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its children.
            bufsize=0,
        )
        _send(child, json.dumps(self._config | {"name": name}).encode() + b"\n")

    def _record_exit(self, name: str, status: int) -> None:
        tasks.fail_worker(self._db, name, describe_exit(status))
        self._failed_starts = 0 if tasks.has_claimed(self._db, name) else self._failed_starts + 1
        self._children.pop(name).communicate()
        if self._failed_starts >= _MAX_FAILED_STARTS * self._size:
            raise PoolError(
                f"The worker processes end before they take a task. {describe_exit(status)}"
            )


def _send(child: subprocess.Popen[bytes], message: bytes) -> None:
    assert child.stdin
    with contextlib.suppress(OSError):  # It has died.
        child.stdin.write(message)


def describe_exit(status: int) -> str:
    """Return a sentence on how a process ended. A negative status is a signal."""
    if status >= 0:
        return f"Its process ended with exit status {status}."
    hint = ", perhaps for lack of memory" if status == -9 else ""
    return f"Its process was killed by signal {-status} ({signal.strsignal(-status)}){hint}."
