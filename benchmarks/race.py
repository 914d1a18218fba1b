"""`bdra compare --save` on large tables and rare classes, beside LightGBM tuned by hand.

A random quarter of each public table is kept back as fresh rows. Name tables to run only those.
"""

from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)

import json
import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from bdra import load_model
from bdra.reading import read_labelled
from bdra_scheduler import train
from benchmarks import tables

BY_HAND = sys.executable, "-W", "ignore", Path(__file__).with_name("lightgbm_by_hand.py")
FRESH_ROWS = 100_000


def public(file):
    read = read_labelled(file, "target")
    table = read.features.assign(y=read.labels.astype(str)).sample(frac=1, random_state=0)
    return table[len(table) // 4 :], table[: len(table) // 4]


def made_up(make, rows):
    table = make(rows + FRESH_ROWS)
    return table[:rows], table[rows:]


TABLES = {
    file.name.partition(".")[0]: partial(public, file)
    for folder in ("large", "rare")
    for file in sorted(Path(os.environ.get("BDRA_DATA", "."), folder).glob("*.csv.gz"))
} | {
    "products, 30,000 rows": partial(made_up, tables.with_products, 30_000),
    "products": partial(made_up, tables.with_products, 300_000),
    "needle": partial(made_up, tables.with_a_needle, 100_000),
    "weak fraud": partial(made_up, tables.with_weak_fraud, 100_000),
}


def score(metric, labels, probabilities):
    """In percent. The classes are in sorted order."""
    classes, truth, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    assert len(classes) == probabilities.shape[1]
    if metric == "error":
        return 100 * np.mean(probabilities.argmax(axis=1) != truth)
    return 100 * average_precision_score(truth == sizes.argmin(), probabilities[:, sizes.argmin()])


def measure(name, folder):
    known, fresh = TABLES[name]()
    known.to_parquet(folder / "known.parquet", index=False)
    fresh.to_parquet(folder / "fresh.parquet", index=False)
    flags = "--target", "y", "--save", "model.json", "--json"
    ours = run([*BDRA, "compare", "known.parquet", *flags], cwd=folder)
    theirs = run([*BY_HAND, "known.parquet", "fresh.parquet", "theirs.npy"], cwd=folder)
    found = json.loads(ours.output)
    metric, promised = found["metric"], found["recommended"]
    models = load_model(folder / "model.json"), train(known, "y", method="logistic")
    saved, logistic = (score(metric, fresh["y"], each.predict_proba(fresh)) for each in models)
    lightgbm = score(metric, fresh["y"], np.load(folder / "theirs.npy"))
    size = f"{len(promised['columns'])} of {known.shape[1] - 1}"
    model = promised["method"].rpartition("+")[2].partition("[")[0]
    figures = 100 * promised["value"], saved, lightgbm, logistic
    megabytes = (folder / "model.json").stat().st_size / 1e6
    times = f"{ours.seconds:.0f}", f"{theirs.seconds:.0f}", f"{ours.seconds / theirs.seconds:.1f}"
    accuracy = [name, f"{len(known):,}", metric, model, size, *(f"{x:.1f}" for x in figures)]
    cost = [name, *times, f"{ours.megabytes:.0f}", f"{megabytes:.1f}"]
    print(*accuracy, *cost[1:], file=sys.stderr)
    return accuracy, cost


def rows():
    for name in sys.argv[1:] or TABLES:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            yield measure(name, Path(folder))


run([sys.executable, "-m", "bdra_worker.precompile"])
accuracies, costs = zip(*rows(), strict=True)
print_table(
    ["Table", "Rows", "Metric", "Saved", "Columns", "Promised", "Fresh", "LightGBM", "Logistic"],
    accuracies,
)
print_table(
    ["Table", "`compare` (s)", "LightGBM (s)", "Ratio", "Largest process (MB)", "Model (MB)"], costs
)
