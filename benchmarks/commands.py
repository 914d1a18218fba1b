"""Whole commands, from process start to exit, on the credit table: 690 rows, 15 features."""

import os
import sys
import tempfile

from bdra import catalogue
from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)
TABLE = "credit.csv --target approved"
COMMANDS = [
    ("run demo", 1),
    (f"compare {TABLE}", 1),
    (f"evaluate {TABLE}", 2),
    (f"train {TABLE} --out model.json", 3),
    ("classify model.json credit.csv", 3),
    ("status", 5),
    ("--help", 5),
]

with tempfile.TemporaryDirectory() as folder:
    credit = catalogue.load("credit")
    credit.features.assign(approved=credit.labels).to_csv(f"{folder}/credit.csv", index=False)
    options = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba"}}

    def best(command, times):
        return min(run(command, **options).seconds for _ in range(times))

    rows = [[f"`bdra {line}`", best([*BDRA, *line.split()], times)] for line, times in COMMANDS]
    rows[0][0] += ", compiling included"
    rows.append(
        [
            '`python -c "import sklearn.ensemble"`',
            best([sys.executable, "-c", "import sklearn.ensemble"], 3),
        ]
    )

print_table(["Command", "Seconds"], [[name, f"{seconds:.2f}"] for name, seconds in rows])
