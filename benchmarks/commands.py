"""Whole commands, from process start to exit, beside the time to import scikit-learn."""

import os
import sys
import tempfile

import pandas as pd

from bdra.data import catalogue
from benchmarks.measuring import BDRA, fastest, print_table, run, use_cores
from benchmarks.tables import with_a_rule

use_cores(2)
CREDIT = "credit.csv --target approved"
TRAIN = "train small.csv --target approved --out model.json"
YARDSTICK = "import sklearn.ensemble"


def write_tables(folder):
    data = catalogue.load("credit")
    credit = data.features.assign(approved=data.labels)
    credit.to_csv(f"{folder}/credit.csv", index=False)
    credit.sample(900, replace=True, random_state=0).to_csv(f"{folder}/small.csv", index=False)
    x, y = with_a_rule(100_000, 100)
    large = pd.DataFrame(x).add_prefix("x").assign(y=y)
    large.to_csv(f"{folder}/large.csv", index=False)
    large[:100].to_csv(f"{folder}/start.csv", index=False)


with tempfile.TemporaryDirectory() as folder:
    write_tables(folder)
    environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.

    def start(*command):
        return lambda: run(command, cwd=folder, env=environment)

    def bdra(line):
        return start(*BDRA, *line.split())

    def row(name, line, rounds):
        ours, theirs = fastest([bdra(line), start(sys.executable, "-c", YARDSTICK)], rounds)
        return [name, f"{ours:.2f}", f"{ours / theirs:.2f}"]

    print_table(
        ["Command", "Seconds", f'Times `python -c "{YARDSTICK}"`'],
        [
            row("`train --method adrs`, with nothing compiled yet", f"{TRAIN} --method adrs", 1),
            row("`train`, with nothing compiled yet", TRAIN, 1),
            row("`run demo`, compiling included", "run demo", 1),
            row("A later `train`", TRAIN, 5),
            row("`predict`", "predict model.json small.csv", 5),
            row("`evaluate`", f"evaluate {CREDIT}", 1),
            row("`status`", "status", 3),
            row("`--help`", "--help", 3),
        ],
    )
    whole, starting, reading = fastest(
        [
            bdra("train large.csv --method adrs --target y --out model.json"),
            bdra("train start.csv --method adrs --target y --out model.json"),
            lambda: pd.read_csv(f"{folder}/large.csv"),
        ],
        3,
    )
    print_table(
        ["`train` on 100,000 rows by 100 (s)", "On 100 of the rows", "`pandas.read_csv`", "Ratio"],
        [[f"{x:.2f}" for x in (whole, starting, reading, (whole - starting) / reading)]],
    )
