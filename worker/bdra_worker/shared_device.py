"""One process owns a worker's accelerator, and the task processes send it their networks.

So every core prepares data while the device trains, and one launch has the networks of many tasks.
They talk over a socket in a folder that only their user can open.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any, NamedTuple

from bdra.devices import Device, OnProgress, Trainer
from bdra_worker import settings

_ADDRESS = "BDRA_DEVICE_SOCKET"
_RESTART_SECONDS = 1

_seconds_queued = 0.0


class Reply(NamedTuple):
    """What the device process says, a few times a second, until it has networks or an error."""

    share: float | None = None
    """The share that is done, or None while other tasks have the device."""
    networks: list[Any] | None = None
    seconds: float = 0.0
    error: str | None = None


@dataclass(frozen=True)
class SharedDevice(Device):
    address: str = ""

    def train(
        self, trainer: Trainer, trainings: Sequence[Any], progress: OnProgress
    ) -> tuple[list[Any], float]:
        """If ``progress`` raises, the connection closes, and the device drops the work."""
        global _seconds_queued
        with Client(self.address) as connection:
            connection.send((trainer, list(trainings)))
            while True:
                since = time.monotonic()
                try:
                    reply: Reply = connection.recv()
                except (EOFError, OSError):
                    raise RuntimeError(f"The process that trains on {self.name} ended.") from None
                if reply.error:
                    raise RuntimeError(f"Training on {self.name} failed:\n{reply.error}")
                if reply.networks is not None:
                    return reply.networks, reply.seconds
                if reply.share is None:
                    _seconds_queued += time.monotonic() - since
                progress(reply.share or 0.0)


def device() -> Device:
    """Return the device that a task in this process trains on."""
    address = os.environ.get(_ADDRESS)
    return SharedDevice(settings.device().name, address) if address else settings.device()


def take_seconds_queued() -> float:
    """Return how long this process has waited for the device since the last call."""
    global _seconds_queued
    seconds = _seconds_queued
    _seconds_queued = 0.0
    return seconds


class DeviceProcess:
    """Starts the process, and again whenever it ends. Without an accelerator, it does nothing."""

    def __init__(self) -> None:
        self.environment: dict[str, str] = {}
        """The variables by which a task's process finds it."""
        self._closed = threading.Event()
        self._lock = threading.Lock()
        if not settings.shares_device():
            return
        self._folder = tempfile.TemporaryDirectory(prefix="bdra-")
        address = str(Path(self._folder.name, "device"))
        self.environment[_ADDRESS] = address
        # It is opened here, so that a task can connect while the process is starting.
        self._listener = socket.create_server(address, family=socket.AF_UNIX, backlog=1024)
        self._process = self._start()
        threading.Thread(target=self._keep_running, name="device", daemon=True).start()

    def close(self) -> None:
        if not self.environment:
            return
        with self._lock:
            self._closed.set()
            self._process.kill()
            self._process.communicate()
        self._listener.close()
        self._folder.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        descriptor = self._listener.fileno()
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "bdra_worker.device_queue", str(descriptor)],
            stdin=subprocess.PIPE,  # It ends when this closes.
            stdout=2,
            pass_fds=[descriptor],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
        )

    def _keep_running(self) -> None:
        while not self._closed.wait(_RESTART_SECONDS):
            with self._lock:
                if not self._closed.is_set() and self._process.poll() is not None:
                    self._process.communicate()
                    self._process = self._start()
