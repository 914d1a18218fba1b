"""Redis, through Celery. It carries task ids and signs of life, so all of it may be lost."""

import contextlib
import ssl
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import kombu.exceptions
import kombu.utils.url
import redis.exceptions
from celery import Celery

from bdra.errors import InputError
from bdra_db import UnavailableError
from bdra_db.database import Database

TASK = "bdra.task"
_SOCKET_SECONDS = 5


class Broker:
    def __init__(self, url: str) -> None:
        self._shown = _without_password(url)
        self.app = Celery("bdra", broker=url, set_as_current=False)
        self.app.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_acks_late=True,
            task_reject_on_worker_lost=False,  # The database counts attempts, and ends them.
            task_publish_retry=False,  # The reconciler sends again what is lost.
            broker_use_ssl=_tls(url),
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={
                "socket_timeout": _SOCKET_SECONDS,
                "socket_connect_timeout": _SOCKET_SECONDS,
                "socket_keepalive": True,
                # With it, one acknowledgement that Redis misses leaves a process idle for good.
                "ack_emulation": False,
            },
            worker_prefetch_multiplier=1,
            worker_send_task_events=True,
            worker_pool_start_method="spawn",  # CUDA does not survive a fork.
            worker_proc_alive_timeout=120,
            worker_lost_wait=1,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )
        self._redis = redis.Redis.from_url(
            url, socket_timeout=_SOCKET_SECONDS, socket_connect_timeout=_SOCKET_SECONDS
        )

    def __str__(self) -> str:
        return self._shown

    def ping(self) -> None:
        with self._reaching():
            self._redis.ping()

    def send(self, queue: str, task_id: int, label: str) -> None:
        self.send_all(queue, [(task_id, label)])

    def send_all(self, queue: str, tasks: Sequence[tuple[int, str]]) -> None:
        """Send tasks' ids, each with a label that Flower shows in place of the arguments."""
        if not tasks:
            return
        with self._reaching(), self.app.producer_or_acquire() as producer:
            producer.connection.ensure_connection(max_retries=0)
            for task_id, label in tasks:
                self.app.send_task(TASK, [task_id], queue=queue, argsrepr=label, producer=producer)

    def show_progress(self, task: Any, result: str) -> None:
        """Show a running task's progress in Flower."""
        with self._reaching():
            self._redis.ping()  # Celery would wait for a broker that is down.
            task.send_event("task-progress", result=result, retry=False)

    def announce(self, worker: str, lease: float) -> None:
        """Show for a lease that this worker can reach the broker."""
        with self._reaching():
            self._redis.set(f"bdra:heard:{worker}", "", px=round(1000 * lease))

    def is_reached_by(self, worker: str) -> bool:
        with self._reaching():
            return bool(self._redis.exists(f"bdra:heard:{worker}"))

    def length(self, queue: str) -> int:
        with self._reaching():
            return int(self._redis.llen(queue))

    @contextlib.contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (redis.exceptions.RedisError, kombu.exceptions.KombuError, OSError) as error:
            raise UnavailableError(f"The broker {self} cannot be used now: {error}") from None


def for_database(url: str | None, db: Database) -> Broker:
    """Return the broker at ``url``, or refuse if there is none or the database cannot be shared."""
    if url is None:
        raise InputError(
            "This is for a cluster, and there is no broker. Set BDRA_BROKER to a Redis URL, "
            "or use `bdra run`, which needs no server."
        )
    if db.is_sqlite:
        raise InputError(
            "Workers on a broker cannot share a SQLite file. Set BDRA_DB to a PostgreSQL URL, "
            "or unset BDRA_BROKER to use local processes."
        )
    return Broker(url)


def _tls(url: str) -> dict[str, Any] | None:
    """Return how to check the server's certificate. Told nothing, Celery would accept any."""
    if urlsplit(url).scheme != "rediss":
        return None
    chosen: dict[str, Any] = kombu.utils.url.parse_url(url).get("ssl", {})
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED} | chosen


def _without_password(url: str) -> str:
    try:
        parts = urlsplit(url)
        # An unescaped / ? or # in a password ends the host early, and the rest would be shown.
        sound = parts.scheme in ("redis", "rediss") and url.count("@") == parts.netloc.count("@")
        if sound and parts.hostname and (parts.path[1:] or "0").isdecimal():
            return f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}{parts.path}"
    except ValueError:
        pass
    raise InputError(
        "BDRA_BROKER must be a Redis URL, such as redis://:password@host:6379/0. "
        "In a password, write / as %2F, ? as %3F and # as %23."
    )
