"""A card for a number on 10 million rows, beside HistGradientBoostingRegressor on two cores."""

from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import root_mean_squared_error

from bdra import load_model
from benchmarks.clusters import local_cluster

FILE_ROWS, FILES = 1_000_000, 10


def generate(seed):
    """19 uniform floats and a category. The noise has a standard deviation of 10."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.random((FILE_ROWS, 19), np.float32)).add_prefix("x")
    table["region"] = pd.Categorical.from_codes(random.integers(0, 8, FILE_ROWS), [*"ABCDEFGH"])
    amount = 100 + 80 * table["x1"] + 30 * np.sin(5 * table["x2"]) + 60 * table["x3"] ** 2
    amount += 40 * table["x5"] * table["region"].isin([*"BCF"]) + 25 * (table["x12"] >= 0.83)
    for name in ("x0", "x4", "x8", "x12", "x16"):
        table[name] = table[name].mask(random.random(FILE_ROWS) < 0.03)
    return table.assign(y=amount + random.normal(0, 10, FILE_ROWS))


def error(model):
    fresh = generate(FILES)
    return root_mean_squared_error(fresh["y"], model.predict(fresh.drop(columns="y")))


def boost(folder):
    """Prints its seconds, with reading, and its error on new rows."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    start = time.perf_counter()
    table = pd.read_parquet(folder)
    amounts = table.pop("y")
    model = HistGradientBoostingRegressor(random_state=0).fit(table, amounts)
    print(time.perf_counter() - start, error(model))


def main(scratch):
    folder = scratch / "parts"
    folder.mkdir()
    for number in range(FILES):
        generate(number).to_parquet(folder / f"{number}.parquet", row_group_size=250_000)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    flags = "--target", "y", "--out", scratch / "m.json"
    with local_cluster() as (cluster, options):
        cluster.add_worker()
        cluster.add_worker()
        run([*BDRA, "train", f"{folder}/[01].parquet", *flags], **options)  # The workers load.
        watched = [worker.pid for worker in cluster.workers]
        ours = run([*BDRA, "train", folder, *flags], watched, **options)
    print(ours.output, file=sys.stderr)
    peer = run([sys.executable, "-m", "benchmarks.large_number", folder])
    seconds, theirs = map(float, peer.output.split())
    found = {
        "Scorecard, two workers": (ours.seconds, ours.megabytes, error(load_model(flags[-1]))),
        "Gradient boosting": (seconds, peer.megabytes, theirs),
    }
    print_table(
        ["A number, 10 million rows", "Seconds", "Largest process (MB)", "RMSE"],
        [[name, f"{s:.1f}", f"{mb:,.0f}", f"{e:.2f}"] for name, (s, mb, e) in found.items()],
    )


if sys.argv[1:]:
    boost(sys.argv[1])
else:
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
