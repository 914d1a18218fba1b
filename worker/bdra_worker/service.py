"""A worker of the cluster: Celery's processes, and a heartbeat that announces them."""

import contextlib
import logging
import os
import secrets
import socket
import threading
from typing import Any

from celery import signals

from bdra_db import UnavailableError, tasks, workers
from bdra_worker import dispatch, settings, shard_cache
from bdra_worker.app import app, broker, db, offers
from bdra_worker.runner import RENEWALS
from bdra_worker.shared_device import DeviceProcess

GRACE_SECONDS = 20
"""How long after SIGTERM a task may go on, before it is handed back."""

log = logging.getLogger("bdra")


def serve(slots: int) -> int:
    """Work until told to stop, and return the exit status."""
    # Containers restart with the same host name and process id, and must not inherit claims.
    name = f"{settings.device().kind}-{secrets.token_hex(2)}@{socket.gethostname()}"
    heartbeat = _Heartbeat(workers.Worker(name, slots, offers()))
    signals.worker_ready.connect(heartbeat.start, weak=False)
    signals.worker_shutting_down.connect(heartbeat.stop, weak=False)
    worker = app.Worker(
        hostname=name,
        concurrency=slots,
        queues=[dispatch.queue_for(offers())],
        include=["bdra_worker.app"],
        loglevel="INFO",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
    )
    try:
        with contextlib.closing(DeviceProcess()) as device:
            os.environ.update(device.environment)
            worker.start()
    finally:
        heartbeat.leave()
    return int(worker.exitcode or 0)


class _Heartbeat:
    """A thread that announces the worker, and hands back its tasks when it has to stop."""

    def __init__(self, worker: workers.Worker) -> None:
        self._worker = worker
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="heartbeat", daemon=True)

    def start(self, **_: Any) -> None:
        self._thread.start()

    def stop(self, **_: Any) -> None:
        self._stopping.set()

    def leave(self) -> None:
        with contextlib.suppress(UnavailableError):
            workers.withdraw(db, self._worker.name)
            tasks.hand_back_workers(db, f"{self._worker.name}/")

    def _beat(self) -> None:
        lease = settings.lease_seconds()
        while not self._stopping.is_set():
            try:
                is_needed = workers.announce(db, self._worker, lease)
                broker.announce(self._worker.name, lease)
                if is_needed:
                    dispatch.top_up(db, broker)
                shard_cache.tidy(db)
            except UnavailableError:
                pass
            except Exception:  # Were this thread to end, the worker would never get a task again.
                log.exception("Could not announce this worker.")
            self._stopping.wait(lease / RENEWALS)
        with contextlib.suppress(UnavailableError):
            workers.withdraw(db, self._worker.name)
        threading.Event().wait(min(GRACE_SECONDS, lease))
        log.warning("Handing back the tasks that have not finished.")
        self.leave()
        os._exit(0)  # Its processes end with it.
