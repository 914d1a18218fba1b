"""One fit on 10 and 100 million rows, beside HistGradientBoostingClassifier on two cores.

It writes about 8 GB. Name a folder to keep the data in for the next time.
"""

from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)

import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from bdra.models.making import load_model
from bdra_db.schema import rounds, tasks
from benchmarks.clusters import local_cluster

FILE_ROWS, FILES, NOISE = 1_000_000, 100, 0.05
CUTS = {"x3": 0.31, "x7": 0.62, "x12": 0.83}
REGIONS = [f"region {letter}" for letter in "ABCDEFGH"]


def generate(seed):
    """19 uniform floats and a category. Five of the floats have gaps, one of them in the rule."""
    random = np.random.default_rng(seed)
    x = {f"x{i}": random.random(FILE_ROWS, np.float32) for i in range(19)}
    for name in ("x0", "x4", "x8", "x12", "x16"):
        x[name][random.random(FILE_ROWS) < 0.03] = np.nan
    region = random.integers(0, len(REGIONS), FILE_ROWS, np.int8)
    first = (x["x3"] >= CUTS["x3"]) & (x["x7"] < CUTS["x7"]) & np.isin(region, [1, 2, 5])
    label = (first | (x["x12"] >= CUTS["x12"])) ^ (random.random(FILE_ROWS) < NOISE)
    return pa.table(
        {name: pa.array(values, from_pandas=True) for name, values in x.items()}
        | {"region": pa.DictionaryArray.from_arrays(region, REGIONS), "y": label.astype(np.int8)}
    )


def write_files(folder):
    def write(number):
        if not (file := folder / f"{number:03}.parquet").exists():
            pq.write_table(
                generate(number), file, row_group_size=250_000, use_dictionary=["region"]
            )

    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(write, range(FILES)))


def boost(folder):
    """Prints its seconds, with reading, and its error on new rows."""
    import time

    from sklearn.ensemble import HistGradientBoostingClassifier

    start = time.perf_counter()
    table = pd.read_parquet([str(file) for file in sorted(folder.glob("00?.parquet"))])
    labels = table.pop("y")
    model = HistGradientBoostingClassifier(random_state=0).fit(table, labels)
    seconds, test = time.perf_counter() - start, generate(FILES).to_pandas()
    print(seconds, 1 - model.score(test.drop(columns="y"), test["y"]))


def train(cluster, options, files, method="adrs"):
    """With no shard in the cache. Gives a row of the table, and the classifier."""
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "bdra/shards"), ignore_errors=True)
    watched = [worker.pid for worker in cluster.workers]
    flags = "--target", "y", "--method", method, "--out", "m.json"
    done = run([*BDRA, "train", files, *flags], watched, **options)
    with cluster.db.read() as connection:
        sizes = connection.scalars(
            sa.select(sa.func.length(rounds.c.total)).order_by("round")
        ).all()
        first = (
            sa.select(sa.func.min(tasks.c.deadline)).group_by(tasks.c.round).order_by(tasks.c.round)
        )
        print(
            "Seconds by round:", np.diff(connection.scalars(first).all()).round(1), file=sys.stderr
        )
        print("Kilobytes by round:", np.array(sizes) // 1000, file=sys.stderr)
    print(f"The command's own CPU seconds: {done.cpu_seconds:.1f}", file=sys.stderr)
    run([*BDRA, "delete", cluster.tasks()[0].label.partition(":")[0]], **options)
    classifier, test = load_model(Path(options["cwd"], "m.json")), generate(FILES).to_pandas()
    predicted = classifier.predict(test)
    return [done.seconds, done.megabytes, np.mean(predicted != test["y"]), len(sizes)], classifier


def main(folder):
    write_files(folder)
    os.environ["XDG_CACHE_HOME"], found = str(folder / ".cache"), {}
    ten = f"{folder}/00?.parquet"
    with local_cluster() as (cluster, options):
        cluster.add_worker()
        train(cluster, options, f"{folder}/000.par*")  # Compiles, and lets the worker load.
        found["ADRS, 10 million rows, one worker"], _ = train(cluster, options, ten)
        cluster.add_worker()
        train(cluster, options, f"{folder}/00[01].parquet")
        found["ADRS, 10 million rows, two workers"], _ = train(cluster, options, ten)
        found["ADRS, 100 million rows, two workers"], classifier = train(cluster, options, folder)
        train(cluster, options, f"{folder}/00[01].parquet", "scorecard")
        for size, files in (("10", ten), ("100", folder)):
            name = f"Scorecard, {size} million rows, two workers"
            found[name], _ = train(cluster, options, files, "scorecard")
    peer = run([sys.executable, "-m", "benchmarks.large", folder, "boost"])
    seconds, error = map(float, peer.output.split())
    found["Gradient boosting, 10 million rows"] = [seconds, peer.megabytes, error, ""]
    print_table(
        ["Fit", "Seconds", "Largest process (MB)", "Error (%)", "Rounds"],
        [
            [name, f"{s:.1f}", f"{mb:,.0f}", f"{100 * e:.2f}", n]
            for name, (s, mb, e, n) in found.items()
        ],
    )
    print(f"Planted: {CUTS}, and regions B, C and F. A bin is {1 / 256:.4f} wide. Found:\n")
    for feature in classifier.model.features:
        print("-", "; ".join(feature.level_names()))
    print()


if sys.argv[2:] == ["boost"]:
    boost(Path(sys.argv[1]))
else:
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
