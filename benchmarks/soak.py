"""Strike running sweeps with seeded faults, and compare what they store with a local run.

A fault is mostly waiting, so several clusters are struck side by side, each with its own servers.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from bdra_db import jobs, status
from bdra_db.schema import tasks
from bdra_worker.outages import with_retries
from benchmarks.clusters import local_cluster
from benchmarks.measuring import BDRA, print_table, run
from tests.cluster import harness
from tests.compose import stack as compose
from tests.servers import ROOT, wait_for

SWEEP = """
resampling = {{ repeats = 16 }}
datasets = [{{ name = "sklearn-wine" }}]
preprocessors = [{{ kind = "troubles.Bends", grid = {{ power = {levels} }} }}]
models = [{{ kind = "troubles.Dawdles", params = {{ file = "dawdle" }} }}]
"""
"""Four tasks for each level. They mostly sleep, which leaves the cores to the faults, and a process
that replaces a killed one need not import scikit-learn."""
QUICK, SLOW = "0.5", "2"
"""Seconds that a fit sleeps. The pace follows the faults, so that the sweep outlasts them."""
EXPORT = "export", "s", "--predictions"
PLAIN_CLUSTERS, IN_CONTAINERS = 4, 0.06


@dataclass
class Soaked:
    struck: Counter
    status: status.Status
    claimed_again: int
    failed: int
    export: str


def soak(cluster, bdra, folder, faults):
    """``bdra`` runs a command on the cluster. A task finishes between any two faults."""
    (folder / "s.toml").write_text(sweep)
    (folder / "dawdle").write_text(QUICK)
    bdra("submit", "s.toml")
    job = jobs.get(cluster.db, "s")

    def count(state):
        return with_retries(lambda: status.progress(cluster.db, job.id)).tasks[state]

    for number, fault in enumerate(faults, 1):
        done = count("done")
        wait_for(lambda: count("done") > done, 600, 0.25)  # noqa: B023
        waiting = count("waiting")
        assert waiting, "the sweep ended before the faults did"
        is_ahead = done / (done + waiting) > 0.8 * number / len(faults)
        (folder / "dawdle").write_text(SLOW if is_ahead else QUICK)
        print(f"{folder.name}: {number} {fault.__name__}, {done} tasks done", file=sys.stderr)
        fault(cluster)
    (folder / "dawdle").unlink()
    wait_for(lambda: not count("waiting") + count("running"), 3600, 1)
    if failed := count("failed"):  # One task was struck three times.
        bdra("retry", "s")
        bdra("status", "s", "--watch")
    with cluster.db.read() as connection:
        again = connection.scalar(sa.select(sa.func.count()).where(tasks.c.attempt > 1))
    struck = Counter(fault.__name__.replace("_", " ") for fault in faults)
    return Soaked(struck, status.status(cluster.db, job.id)[0], again, failed, bdra(*EXPORT))


def submit_twice(cluster):
    for submit in [cluster.start("submit", "s.toml") for _ in range(2)]:
        assert submit.wait() == 0


def of_processes(cluster, options, faults):
    cluster.add_reconciler()
    for _ in range(2):
        cluster.add_worker("--allow", "troubles")

    def bdra(*arguments):
        return run([*BDRA, *arguments], **options).output.strip()

    return soak(cluster, bdra, Path(options["cwd"]), faults)


def local_export():
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests/estimators")}
    with TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
        Path(folder, "s.toml").write_text(sweep)
        run([*BDRA, "run", "s.toml"], **options)
        return run([*BDRA, *EXPORT], **options).output.strip()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("seed", type=int, nargs="?", default=0)
parser.add_argument("--faults", type=int, default=1000)
asked = parser.parse_args()
lots, start = random.Random(asked.seed), time.monotonic()
contained = lots.choices(compose.FAULTS, k=round(IN_CONTAINERS * asked.faults))
plain = lots.choices([*harness.FAULTS, submit_twice], k=asked.faults - len(contained))
n_levels = asked.faults * 9 // 20
sweep = SWEEP.format(levels=[(n + 1) / n_levels for n in range(n_levels)])

with ExitStack() as held, ThreadPoolExecutor(PLAIN_CLUSTERS + 1) as pool:
    # First, since Docker's build hardly moves beside the other clusters.
    stack = held.enter_context(compose.built_stack(Path(held.enter_context(TemporaryDirectory()))))
    stack.start_servers()
    stack.up(2)
    running = {"Compose": pool.submit(soak, stack, stack.cli, stack.files, contained)}
    for n in range(PLAIN_CLUSTERS):  # Made in turn, since Alembic cannot migrate in two threads.
        made = held.enter_context(local_cluster(lease=2))
        running[f"Processes {n + 1}"] = pool.submit(of_processes, *made, plain[n::PLAIN_CLUSTERS])
    for future in running.values():
        future.add_done_callback(Future.result)  # Logs a failure as soon as it happens.
    soaked = {name: future.result() for name, future in running.items()}
expected, struck = local_export(), sum((each.struck for each in soaked.values()), Counter())

print(f"Seed {asked.seed}, {(time.monotonic() - start) / 60:.0f} minutes:", end=" ")
print(", ".join(f"{name} {n}" for name, n in struck.most_common()), end=".\n\n")
print_table(
    ["Cluster", "Faults", "Results", "Tasks", "Claimed again", "Needed `retry`", "Equal"],
    [
        [
            name,
            each.struck.total(),
            f"{each.status.results:,} of {each.status.expected:,}",
            each.status.progress.tasks["done"],
            each.claimed_again,
            each.failed,
            "yes" if each.export == expected else "NO",
        ]
        for name, each in soaked.items()
    ],
)
sys.exit(any(each.export != expected for each in soaked.values()))
