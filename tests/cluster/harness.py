"""A cluster of real processes, and the faults that it must survive. The soak uses it too."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from itertools import count

import psutil
import sqlalchemy as sa

from bdra_db import migrate, workers
from bdra_db.database import Database
from bdra_db.schema import tasks
from bdra_worker.broker import Broker
from bdra_worker.outages import with_retries
from tests.servers import ROOT, Redis, wait_for

ESTIMATORS = str(ROOT / "tests/estimators")
BDRA = [sys.executable, "-m", "bdra_scheduler"]


class Cluster:
    def __init__(self, postgres, logs, lease=2):
        self.postgres, self.redis, self.lease = postgres, Redis(), lease
        paths = [ESTIMATORS, *filter(None, [os.environ.get("PYTHONPATH")])]
        self.settings = {
            "BDRA_DB": postgres.new_database(),
            "BDRA_BROKER": self.redis.url,
            "BDRA_LEASE_SECONDS": str(lease),
            "PYTHONPATH": os.pathsep.join(paths),
        }
        self.db = Database(self.settings["BDRA_DB"])
        migrate.upgrade(self.db)
        self.workers, self.reconciler = [], None
        self.logs, self._numbers, self._processes = logs, count(), []

    def start(self, *arguments, program=BDRA, **settings):
        with (self.logs / f"{next(self._numbers)}-{arguments[0]}.log").open("w") as log:
            process = subprocess.Popen(
                [*program, *map(str, arguments)],
                env=os.environ | self.settings | settings,
                cwd=self.logs,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def add_worker(self, *flags, jobs=1, wait=True, **settings):
        known = {each.name for each in self.live()}
        self.workers.append(self.start("worker", "--jobs", jobs, *flags, **settings))
        if wait:
            wait_for(lambda: {each.name for each in self.live()} - known)
        return self.workers[-1]

    def add_reconciler(self):
        self.reconciler = self.start("reconcile")

    def live(self):
        return with_retries(lambda: workers.live(self.db))

    def tasks(self, state=None):
        def read():
            with self.db.read() as connection:
                return connection.execute(sa.select(tasks).order_by(tasks.c.id)).all()

        return [task for task in with_retries(read) if state in (None, task.state)]

    def stop_worker(self, worker, how=signal.SIGKILL):
        self.workers.remove(worker)
        children = psutil.Process(worker.pid).children(recursive=True)
        worker.send_signal(how)
        worker.wait()
        wait_for(lambda: not any(map(is_alive, children)))

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        self.redis.close()
        self.db.close()

    def kill_child(self):
        with contextlib.suppress(ProcessLookupError):
            os.kill(
                int(wait_for(lambda: self.tasks("running"))[0].worker.split("/")[1]), signal.SIGKILL
            )

    def kill_worker(self):
        """And start another like it."""
        flags = self.workers[0].args[len(BDRA) + 3 :]
        self.stop_worker(self.workers[0])
        self.add_worker(*flags, wait=False)

    def freeze_worker(self):
        with self._frozen(self.workers[0].pid, os.killpg):
            time.sleep(2.5 * self.lease)

    def flush_redis(self):
        self.redis.client.flushall()

    def restart_redis(self):
        self.redis.stop()
        time.sleep(self.lease / 2)
        self.redis.start()

    def freeze_redis(self):
        with self._frozen(self.redis.process.pid, os.kill):
            time.sleep(7)  # Past the sockets' timeout.

    def restart_postgres(self):
        self.postgres.stop()
        time.sleep(1.5 * self.lease)
        self.postgres.start()

    def kill_reconciler(self):
        self.reconciler.kill()
        self.reconciler.wait()
        self.add_reconciler()

    def repeat_messages(self):
        """Send a second message for every task, whatever its state."""
        from bdra_worker.dispatch import queue_for

        broker, queue = Broker(self.redis.url), queue_for(wait_for(self.live)[0].offers)
        for task in self.tasks()[-200:]:
            broker.send(queue, task.id, task.label)

    @contextlib.contextmanager
    def _frozen(self, pid, send):
        send(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            send(pid, signal.SIGCONT)


FAULTS = [
    Cluster.kill_child,
    Cluster.kill_worker,
    Cluster.freeze_worker,
    Cluster.flush_redis,
    Cluster.restart_redis,
    Cluster.freeze_redis,
    Cluster.restart_postgres,
    Cluster.kill_reconciler,
    Cluster.repeat_messages,
]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
