"""Empty tasks on two workers, beside bare Celery with the same settings. All share two cores."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from bdra_db import jobs, status
from bdra_db.tasks import NewTask
from bdra_worker.broker import Broker
from benchmarks.clusters import local_cluster
from benchmarks.measuring import print_table, use_cores
from tests.servers import wait_for

WAITING, SECONDS, IDLE_SECONDS = 100_000, 10, 30
PROBE = str(Path(__file__).with_name("probe"))


def rate(count, seconds=SECONDS):
    first, start = count(), time.perf_counter()
    time.sleep(seconds)
    return (count() - first) / (time.perf_counter() - start)


def statements(cluster):
    return len(re.findall(r"LOG:  (?:statement|execute)", cluster.postgres.log.read_text()))


def log_statements(cluster, which):
    with cluster.db.single() as connection:
        connection.exec_driver_sql(f"ALTER SYSTEM SET log_statement = '{which}'")
        connection.exec_driver_sql("SELECT pg_reload_conf()")


def ours(cluster):
    cluster.add_reconciler()
    for _ in range(2):
        cluster.add_worker("--allow", "nothing", PYTHONPATH=PROBE)
    log_statements(cluster, "all")
    idle = rate(lambda: statements(cluster), IDLE_SECONDS)
    log_statements(cluster, "none")
    tasks = [NewTask("nothing", "nothing", {})] * WAITING
    job = jobs.submit(cluster.db, jobs.NewJob("empty", "empty", "me", {}, lambda _: tasks))

    def done():
        return status.progress(cluster.db, job.id).tasks["done"]

    wait_for(lambda: done() > 200, pause=1)
    per_second = rate(done)
    log_statements(cluster, "all")
    first, logged = done(), statements(cluster)
    time.sleep(SECONDS / 2)
    each = (statements(cluster) - logged) / (done() - first)
    jobs.delete(cluster.db, job.id)
    for worker in [*cluster.workers]:
        cluster.stop_worker(worker, signal.SIGTERM)
    return per_second, each, idle


def bare(cluster, options):
    broker, n = Broker(cluster.redis.url), WAITING // 3
    for _ in range(n):
        broker.app.send_task("bare", queue="bare")
    command = [sys.executable, "-m", "celery", "--app", "nothing", "worker", "--queues", "bare"]
    command += ["--concurrency", "1", "--without-gossip", "--without-mingle", "--loglevel", "INFO"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = options["env"] | {"PYTHONPATH": PROBE}
    workers = [subprocess.Popen([*command, "-n", name], env=environment, **quiet) for name in "ab"]
    try:
        wait_for(lambda: broker.length("bare") < n - 1000)
        return rate(lambda: -broker.length("bare"))
    finally:
        for worker in workers:
            worker.terminate()
            worker.wait()


use_cores(2)
with local_cluster() as (cluster, options):
    peer = bare(cluster, options)  # First, since ours leaves PostgreSQL vacuuming.
    per_second, each, idle = ours(cluster)

print_table(
    ["Tasks a second", "Bare Celery", "Ratio", "SQL statements a task", "And a second when idle"],
    [
        [
            f"{per_second:.0f}",
            f"{peer:.0f}",
            f"{per_second / peer:.2f}",
            f"{each:.1f}",
            f"{idle:.1f}",
        ]
    ],
)
