"""One sweep on one worker, on two, and on the local pool. The servers share the two cores."""

import signal
from pathlib import Path

from bdra_db import jobs, status
from benchmarks.clusters import local_cluster
from benchmarks.measuring import BDRA, print_table, run, seconds, use_cores
from tests.servers import wait_for

SWEEP = """
resampling = { repeats = 200 }
datasets = [{ name = "sklearn-breast-cancer" }]
preprocessors = [{ kind = "adrs" }, { kind = "pca" }]
models = [{ kind = "ann", configs = [{ momentum = 0.1 }, { momentum = 0.3 }, { momentum = 0.6 }] }]
"""
RESULTS = 1200


def whole_command(**options):
    took = run([*BDRA, "run", "s.toml"], **options).seconds
    run([*BDRA, "delete", "s"], **options)
    return took


def throughput(cluster, options):
    """Results per second, from the end of `submit` until the last is stored."""
    run([*BDRA, "submit", "s.toml"], **options)
    job = jobs.get(cluster.db, "s")
    before = status.status(cluster.db, job.id)[0].results
    took = seconds(
        lambda: wait_for(lambda: not status.progress(cluster.db, job.id).active, 900, 0.2)
    )
    run([*BDRA, "delete", "s"], **options)
    return (RESULTS - before) / took


use_cores(2)
with local_cluster() as (cluster, options):
    Path(options["cwd"], "s.toml").write_text(SWEEP)
    cluster.add_reconciler()
    cluster.add_worker()
    second = cluster.add_worker()
    run([*BDRA, "run", "s.toml", "--repeats", 8], **options)  # Now every process has loaded.
    run([*BDRA, "delete", "s"], **options)
    on_cluster, local = whole_command(**options), whole_command(cwd=options["cwd"])
    two = throughput(cluster, options)
    cluster.stop_worker(second, signal.SIGTERM)
    one = throughput(cluster, options)

print_table(
    ["1,200 networks", "Two workers", "Peer", "Ratio"],
    [
        ["Results per second, beside one worker", f"{two:.1f}", f"{one:.1f}", f"{two / one:.2f}"],
        [
            "Seconds for `bdra run`, beside the local pool",
            *(f"{on_cluster:.1f}", f"{local:.1f}", f"{on_cluster / local:.2f}"),
        ],
    ],
)
