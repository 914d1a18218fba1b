"""A sweep of a million results on the cluster, with a small one submitted behind it."""

import json
from pathlib import Path

from bdra_db import jobs, status
from benchmarks.clusters import local_cluster
from benchmarks.measuring import BDRA, print_table, run, seconds, use_cores
from tests.servers import wait_for

# The cheapest model, under parameters that make each configuration a result of its own.
ESTIMATOR = """
class Constant:
    def __init__(self, number=0): pass
    def fit(self, x, y): pass
    def predict(self, x): return [0] * len(x)
"""
LARGE = f"""
resampling = {{ repeats = 10000 }}
datasets = [{{ name = "sklearn-iris" }}]
[[models]]
kind = "constant.Constant"
grid = {{ number = {list(range(100))} }}
"""
SMALL = """
resampling = { repeats = 1 }
datasets = [{ name = "sklearn-wine" }]
models = [{ kind = "majority" }]
"""

COPY = """
COPY (
    SELECT series, iteration, n_train, n_test, error, n_features, epochs, diverged,
        preprocess_seconds, train_seconds, backend, device, version
    FROM results ORDER BY series, iteration
) TO STDOUT WITH CSV
"""


def copy(db):
    """PostgreSQL's own way to give the columns that `export` gives."""
    with db.single() as connection, connection.connection.cursor().copy(COPY) as rows:
        assert sum(1 for _ in rows) >= 1_000_000


use_cores(2)
with local_cluster() as (cluster, options):
    for name, text in (("constant.py", ESTIMATOR), ("large.toml", LARGE), ("small.toml", SMALL)):
        Path(options["cwd"], name).write_text(text)
    cluster.add_reconciler()
    for _ in range(2):
        cluster.add_worker("--allow", "constant")
    steps = {"submit": run([*BDRA, "submit", "large.toml"], **options)}
    large = jobs.get(cluster.db, "large")
    wait_for(lambda: status.progress(cluster.db, large.id).tasks["done"] > 50)

    run([*BDRA, "submit", "small.toml"], **options)
    submitted = status.status(cluster.db, jobs.get(cluster.db, "small").id)[0].submitted_at
    [small] = wait_for(lambda: [t for t in cluster.tasks("done") if t.job_id != large.id])
    # A finished task's deadline is still a lease after its claim.
    ahead = sum(
        submitted + cluster.lease < t.deadline < small.deadline for t in cluster.tasks("done")
    )

    wait_for(lambda: not status.progress(cluster.db, large.id).active, 3600, 2)
    for command in ("status large --json", "report large --json", "export large"):
        steps[command.split()[0]] = run([*BDRA, *command.split()], **options)
    copying = seconds(lambda: copy(cluster.db))

assert json.loads(steps["report"].output)["results"] == 1_000_000
print_table(
    ["1,000,000 results", "Seconds", "Memory (MB)"],
    [
        *(
            [f"`bdra {name}`", f"{r.seconds:.1f}", f"{r.megabytes:.0f}"]
            for name, r in steps.items()
        ),
        ["PostgreSQL's `COPY` to CSV", f"{copying:.1f}", ""],
    ],
)
print(f"A small sweep submitted behind it started after {ahead} of its tasks.\n")
