"""Strike a running sweep with seeded faults, and compare what it stores with a local run."""

import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from bdra_db import jobs, status
from benchmarks.clusters import local_cluster
from benchmarks.measuring import BDRA, print_table, run
from tests.cluster.harness import FAULTS
from tests.servers import wait_for

N_FAULTS, SEED = 100, int(sys.argv[1]) if sys.argv[1:] else 0
SWEEP = """
resampling = {{ repeats = {repeats} }}
datasets = [{{ name = "sklearn-wine" }}]
preprocessors = [{{ kind = "adrs" }}, {{ kind = "pca" }}]
[[models]]
kind = "ann"
params = {{ epochs = 200 }}
[[models]]
kind = "troubles.Dawdles"
params = {{ file = "dawdle" }}
"""


def submit_twice(cluster):
    for submit in [cluster.start("submit", "s.toml") for _ in range(2)]:
        assert submit.wait() == 0


with local_cluster(lease=2) as (cluster, options):
    folder, lots = Path(options["cwd"]), random.Random(SEED)
    (folder / "s.toml").write_text(SWEEP.format(repeats=4000))
    (folder / "dawdle").touch()  # Makes the sweep outlast the faults, on any machine.
    cluster.add_reconciler()
    for _ in range(2):
        cluster.add_worker("--allow", "troubles")
    run([*BDRA, "submit", "s.toml"], **options)
    job, struck, start = jobs.get(cluster.db, "s"), Counter(), time.monotonic()

    def finished_tasks():
        return len(cluster.tasks("done"))

    for _ in range(N_FAULTS):
        done = finished_tasks()
        wait_for(lambda: finished_tasks() > done)  # noqa: B023
        assert cluster.tasks("waiting"), "the sweep ended before the faults did"
        fault = lots.choice([*FAULTS, submit_twice])
        fault(cluster)
        struck[fault.__name__.replace("_", " ")] += 1
    (folder / "dawdle").unlink()
    subprocess.run([*BDRA, "status", "s", "--watch"], stdout=subprocess.DEVNULL, **options)

    [found], tasks = status.status(cluster.db, job.id), cluster.tasks()
    stored = run([*BDRA, "export", "s", "--predictions"], **options).output
    local = {name: value for name, value in options["env"].items() if not name.startswith("BDRA_")}
    run([*BDRA, "run", "s.toml"], cwd=folder, env=local)
    equal = stored == run([*BDRA, "export", "s", "--predictions"], cwd=folder, env=local).output

print(f"Seed {SEED}:", ", ".join(f"{name} {n}" for name, n in struck.most_common()), end=".\n\n")
print_table(
    ["Faults", "Results", "Tasks", "Claimed again", "Failed", "Equal to a local run", "Minutes"],
    [
        [
            struck.total(),
            f"{found.results:,} of {found.expected:,}",
            len(tasks),
            sum(task.attempt > 1 for task in tasks),
            found.progress.tasks["failed"],
            "yes" if equal else "NO",
            f"{(time.monotonic() - start) / 60:.0f}",
        ]
    ],
)
sys.exit(not equal)
