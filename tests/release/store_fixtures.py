"""Keep a database and a classifier in today's formats: python -m tests.release.store_fixtures NAME

Do it once for each new format version. What is kept is never written again.
"""

import contextlib
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.cluster.harness import BDRA
from tests.tables import ADRS_AND_PCA, ANN, model, students, write_sweep

kept = Path(__file__).with_name("stored") / sys.argv[1]
kept.mkdir(parents=True)
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    table = students(80)
    table.loc[::9, "activity"] = None
    table.to_csv("students.csv", index=False)
    write_sweep(ADRS_AND_PCA + ANN + model("adrs"))
    for line, output in (
        ("run s.toml", None),
        ("export s", "export.csv"),
        ("train students.csv --target result --out model.json", None),
        ("classify model.json students.csv", "classified.csv"),
    ):
        printed = subprocess.check_output([*BDRA, *line.split()])
        if output:
            (kept / output).write_bytes(printed)
    for name in ("students.csv", "s.toml", "model.json"):
        (kept / name).write_bytes(Path(name).read_bytes())
    with contextlib.closing(sqlite3.connect("bdra.db")) as database:
        database.execute("VACUUM INTO ?", [str(kept / "results.sqlite")])
