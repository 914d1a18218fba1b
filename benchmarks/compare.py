"""`bdra compare` beside a loop of `cross_validate` over the same methods and splits."""

from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from bdra.data import catalogue
from bdra_scheduler.options import Options
from bdra_scheduler.planning import comparison
from bdra_scheduler.planning.question import Question

SPLITS = 30
PLAIN_LOOP = sys.executable, Path(__file__).with_name("plain_loop.py")
# joblib would leave each of its processes that many threads, which fight over the cores.
NO_THREAD_COUNTS = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}


def same_work(table):
    question = Question.of(table, Options(target="y", repeats=SPLITS))
    plan, data, *_ = comparison.plan(question, question.read())
    held_out = [
        plan.resampling.held_out(data, plan.seed, i) for i in range(plan.datasets[0].splits)
    ]
    return {
        "target": "y",
        "splits": [[np.flatnonzero(part).tolist() for part in (~rows, rows)] for rows in held_out],
        "methods": [
            (each.kinds[0], each.preprocessor.point.get("columns"), each.kinds[1])
            for each in plan.all_methods
        ],
    }


def row(name, folder):
    data, table = catalogue.load(name), folder / f"{name}.csv"
    data.features.assign(y=data.labels).to_csv(table, index=False)
    (folder / "work.json").write_text(json.dumps(work := same_work(table)))
    compare = [*BDRA, "compare", table, "--target", "y"]
    run([*compare, "--repeats", 1, "--seed", 1, "--name", f"{name}-compiling"], cwd=folder)
    ours = run([*compare, "--repeats", SPLITS], cwd=folder)
    raced = run([*compare, "--name", f"{name}-raced"], cwd=folder)
    theirs = run([*PLAIN_LOOP, table, "work.json"], cwd=folder, env=NO_THREAD_COUNTS)
    times = f"{ours.seconds:.0f}", f"{theirs.seconds:.0f}", f"{ours.seconds / theirs.seconds:.2f}"
    return [name, len(work["methods"]), len(work["splits"]), *times, f"{raced.seconds:.0f}"]


with tempfile.TemporaryDirectory() as folder:
    print_table(
        [
            "Table",
            "Methods",
            "Splits",
            "`compare --repeats` (s)",
            "The loop (s)",
            "Ratio",
            "As a race (s)",
        ],
        [row(name, Path(folder)) for name in sys.argv[1:] or ["credit"]],
    )
