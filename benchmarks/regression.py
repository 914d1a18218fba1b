"""`bdra compare --save` for a number, beside LightGBM with its trees' size and number tuned.

A random 30% of each table of BDRA_DATA/numeric is kept back as fresh rows. Name tables to run only
those.
"""

from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)

import json
import sys
import tempfile
import warnings
from pathlib import Path

import lightgbm
import numpy as np
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split

from bdra import load_model
from bdra.amounts import rounded
from benchmarks.tables import numeric_tables


def tuned_lightgbm(known, fresh):
    """Five-fold cross-validation chooses among three sizes of tree, and says when to stop."""
    rows = lightgbm.Dataset(known.drop(columns="target"), known["target"], free_raw_data=False)
    tried = []
    for leaves in (7, 31, 127):
        settings = {"num_leaves": leaves, "learning_rate": 0.05, "metric": "l2", "verbose": -1}
        stopping = [lightgbm.early_stopping(50, verbose=False)]
        losses = lightgbm.cv(settings, rows, 2000, stratified=False, callbacks=stopping)
        tried.append((losses["valid l2-mean"][-1], len(losses["valid l2-mean"]), settings))
    _, rounds, settings = min(tried, key=lambda each: each[0])
    return lightgbm.train(settings, rows, rounds).predict(fresh.drop(columns="target"))


def measure(name, table, folder):
    known, fresh = train_test_split(table, test_size=0.3, random_state=0)
    known.to_parquet(folder / "known.parquet", index=False)
    flags = "--target", "target", "--task", "regression", "--save", "model.json", "--json"
    ours = run([*BDRA, "compare", "known.parquet", *flags], cwd=folder)
    promised = json.loads(ours.output)["recommended"]
    said = load_model(folder / "model.json").predict_range(fresh)
    error = root_mean_squared_error(fresh["target"], said["prediction"])
    theirs = root_mean_squared_error(fresh["target"], tuned_lightgbm(known, fresh))
    held = fresh["target"].between(said["low"], said["high"]).mean()
    columns = len(promised["columns"]), known.shape[1] - 1
    model = promised["method"].rpartition("+")[2].partition("[")[0]
    shares = columns[0] / columns[1], error / theirs - 1, abs(promised["value"] / error - 1), held
    words = [name, model, *map(rounded, (promised["value"], error, theirs))]
    row = [*words, "{} of {}".format(*columns), *percents(shares[1:]), f"{ours.seconds:.0f}"]
    print(*row, file=sys.stderr)
    return row, shares


def percents(shares):
    return [f"{100 * each:.1f}" for each in shares]


def rows():
    for name, table in numeric_tables().items():
        if name in (sys.argv[1:] or [name]):
            with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
                yield measure(name, table, Path(folder))


run([sys.executable, "-m", "bdra_worker.precompile"])
found, shares = zip(*rows(), strict=True)
columns, *others = np.mean(shares, axis=0)
headings = ["Table", "Saved", "Promised", "Fresh", "LightGBM", "Columns", "Behind (%)"]
print_table(
    [*headings, "Promise off by (%)", "In range (%)", "Seconds"],
    [*found, ["Mean", "", "", "", "", f"{columns:.0%}", *percents(others), ""]],
)
