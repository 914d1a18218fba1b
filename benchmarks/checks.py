"""How often the checks cure a planted trap, what they do to public tables, and what they cost."""

from benchmarks.measuring import BDRA, fastest, print_table, run, use_cores

use_cores(2)

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from bdra.data import catalogue
from bdra_scheduler.options import Options
from bdra_scheduler.planning.question import Question
from benchmarks.tables import with_a_rule
from tests import traps

TABLES = 50
LARGER = sorted(Path(os.environ.get("BDRA_DATA", ".")).glob("[lr]*/*.csv.gz"))
WITHOUT_CHECKS = """
import sys
from bdra_scheduler.cli import main
from bdra_scheduler.planning import checks
checks._diagnose = lambda table: checks._Diagnosis()
sys.exit(main())
"""


def public_tables():
    for name in (*catalogue.UCI, *catalogue.MORE):
        read = catalogue.load(name)
        yield name, Question.of(read.features.assign(target=read.labels), Options(target="target"))
    for file in LARGER:
        name = file.name.partition(".")[0]
        yield name, Question.of(file, Options(target="target"))


def write_tables(folder):
    credit = catalogue.load("credit")
    credit.features.assign(y=credit.labels).to_csv(folder / "credit.csv", index=False)
    x, y = with_a_rule(100_000, 20)
    clean = pd.DataFrame(x.round(3)).add_prefix("x").assign(y=y)
    clean.to_csv(folder / "clean.csv", index=False)
    days = np.arange(len(clean)) // 100
    y = y ^ (days > 700)
    trapped = clean.assign(y=y, day=45_000 + days, refund=clean["x0"].where(y), flag=y)
    trapped.to_csv(folder / "trapped.csv", index=False)


def cost(name, folder, line, rounds, unchecked=""):
    """Each run has a database of its own. ``unchecked`` are flags that do what the cures do."""

    def call(program, flags):
        def once():
            with tempfile.TemporaryDirectory(dir=folder) as own:
                run([*program, *flags.split()], cwd=own)

        return once

    plain = [sys.executable, "-c", WITHOUT_CHECKS]
    ours, without = fastest([call(BDRA, line), call(plain, f"{line} {unchecked}")], rounds)
    return [name, f"{ours:.1f}", f"{without:.1f}", f"{ours / without:.2f}"]


print_table(
    ["Planted", f"Right, of {TABLES} tables"],
    [[kind, sum(traps.is_cured(kind, seed) for seed in range(TABLES))] for kind in traps.KINDS],
)
print_table(
    ["Table", "Action", "Finding"],
    [
        [name, check.action, check]
        for name, question in public_tables()
        for check in question.read().checks
        if check.kind != "tiny-class"
    ],
)
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    write_tables(folder)
    train = "train ../{}.csv --target y --out model.json".format
    print_table(
        ["Command", "Seconds", "Without the checks", "Ratio"],
        [
            cost("`train`, 100,000 clean rows by 20", folder, train("clean"), 3),
            cost("With two leaks and drift", folder, train("trapped"), 3, "--drop refund,flag"),
            cost("`compare` on credit", folder, "compare ../credit.csv --target y", 2),
        ],
    )
