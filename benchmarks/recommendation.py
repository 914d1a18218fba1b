"""What `compare` promises and saves, beside fresh rows and a forest on all columns.

A third of each set is kept back. Name some sets to run only those.
"""

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from bdra import read_table
from bdra.data import catalogue
from bdra.reading import read_labelled
from bdra_scheduler import compare, train
from benchmarks.measuring import print_table

FILES = {
    file.stem: file
    for file in sorted(Path(os.environ.get("BDRA_DATA", "."), "more").glob("*.arff"))
}


def load(name):
    if name not in FILES:
        return catalogue.load(name)
    return read_labelled(FILES[name], read_table(FILES[name]).columns[-1])


def on_set(name, db):
    data = load(name)
    table = data.features.assign(label=data.labels).sample(frac=1, random_state=0)
    fresh, known = table[: len(table) // 3], table[len(table) // 3 :]
    start, flags = time.perf_counter(), {"use": [*data.features]}
    result = compare(known, "label", db=db, **flags)
    seconds, promised = time.perf_counter() - start, result.recommended
    ours, forest = (
        np.mean(model.predict(fresh).astype(str) != fresh["label"].astype(str))
        for model in (result.fit(), train(known, "label", method="forest", **flags))
    )
    slack = (ours * (1 - ours) / len(fresh)) ** 0.5
    print(name, promised["method"], promised["error"], ours, forest, file=sys.stderr)
    return {
        "Promised (%)": 100 * promised["error"],
        "Fresh (%)": 100 * ours,
        "Forest (%)": 100 * forest,
        "Columns (%)": 100 * len(promised["columns"]) / data.features.shape[1],
        "Inside the interval (%)": 100
        * (promised["ci"][0] - slack <= ours <= promised["ci"][1] + slack),
        "Seconds": seconds,
    }


with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
    names = sys.argv[1:] or [*FILES, *catalogue.UCI]
    found = pd.DataFrame([on_set(name, f"sqlite:///{folder}/bdra.db") for name in names], names)
found = found.astype(float)
found.loc["**Mean**"] = found.mean()
print_table(
    ["Data set", *found], [[name, *(f"{x:.1f}" for x in row)] for name, row in found.iterrows()]
)
