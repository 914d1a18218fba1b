"""Default ADRS beside a pruned tree, logistic regression and a forest: 15 sets, 180 splits."""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np

from bdra import ADRSClassifier
from bdra.data import catalogue
from bdra_scheduler import run_sweep
from bdra_scheduler.planning import sweep
from benchmarks.measuring import print_table

MODELS = {
    "ADRS": "adrs",
    "Pruned tree": "benchmarks.peers.PrunedTree",
    "Logistic regression": "benchmarks.peers.Logistic",
    "Random forest": "sklearn.ensemble.RandomForestClassifier",
}
CONTENT = {
    "name": "peers",
    "resampling": {"repeats": 180, "stratify": False},
    "datasets": [{"name": name} for name in catalogue.UCI],
    "models": [{"name": name, "kind": kind} for name, kind in MODELS.items()],
}


def printed_rows(plan, data):
    def on_split(iteration):
        train = ~plan.resampling.held_out(data, plan.seed, iteration)
        return len(ADRSClassifier().fit(data.features[train], data.target.values[train]).table_)

    return np.mean([on_split(iteration) for iteration in range(plan.resampling.repeats)])


with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
    os.environ["BDRA_DB"] = f"sqlite:///{folder}/bdra.db"
    frames = run_sweep(CONTENT)
planned = sweep.build(CONTENT, Path())
errors = 100 * frames["methods"].pivot_table("error", "dataset", "model", sort=False)
errors["Printed rows"] = [printed_rows(planned.plan, data) for data in planned.datasets.values()]
errors.loc["**Mean**"] = errors.mean()
print_table(
    ["Data set", *errors], [[name, *(f"{x:.1f}" for x in row)] for name, row in errors.iterrows()]
)
print(frames["across"].head(3).round(3).to_string(index=False), end="\n\n")
