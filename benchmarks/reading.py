"""Reading a CSV on two cores, beside pandas.read_csv, and refusing files past the limits."""

from benchmarks.measuring import fastest, print_table, run, use_cores

use_cores(2)

import contextlib
import csv
import gzip
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bdra import read_table
from bdra.reading import read_labelled

ROWS, COLUMNS = 100_000, 100
REFUSE = """
import sys, bdra
try:
    bdra.read_table(sys.argv[1])
except bdra.InputError as error:
    print(str(error).partition("limit of ")[2].partition(". ")[0], end="")
"""


def numbers(decimals):
    values = np.random.default_rng(0).normal(size=(ROWS, COLUMNS - 1)).round(decimals)
    return pd.DataFrame(values).add_prefix("x").assign(y=np.where(values[:, 0] > 0, "yes", "no"))


def mixed():
    """A fifth each of words and integers, an identifier, and one cell in twenty missing."""
    random, table = np.random.default_rng(1), numbers(4)
    for name in table.columns[:20]:
        table[name] = random.choice(["north", "south", "east, far", "west"], ROWS)
    for name in table.columns[20:40]:
        table[name] = pd.array(random.integers(0, 1000, ROWS), "Int64")
    gaps = (random.random(table.shape) < 0.05) & (table.columns != "y")
    return table.mask(gaps).assign(x40=[f"C{row:07}" for row in range(ROWS)])


def beside_pandas():
    forms = {
        "Numbers of 4 decimals": (numbers(4), {}, {}),
        "Numbers of 17 digits": (numbers(20), {}, {}),
        "Mixed, with gaps": (mixed(), {}, {}),
        "Mixed, as R writes it": (mixed(), {}, {"quoting": csv.QUOTE_NONNUMERIC, "na_rep": "NA"}),
        "Mixed, with decimal commas": (mixed(), {"sep": ";", "decimal": ","}, {}),
    }
    for name, (table, shared, written) in forms.items():
        text = table.to_csv(index=False, **shared, **written).replace('"NA"', "NA")
        with Path("t.csv").open("w") as file:
            file.write(text)
        ours = [partial(read_table, "t.csv"), partial(read_labelled, "t.csv", "y")]
        theirs, *times = fastest([partial(pd.read_csv, "t.csv", **shared), *ours], 7)
        yield name, f"{theirs:.2f}", *(f"{each:.2f} ({each / theirs:.2f})" for each in times)


def ten_times_the_rows():
    header, _, rows = numbers(4).to_csv(index=False).partition("\n")
    for times in (1, 10):
        with Path(f"{times}.csv").open("w") as file:
            file.writelines([header, "\n", *[rows] * times])
    small, large = fastest([partial(read_table, f"{times}.csv") for times in (1, 10)], 2)
    peak = run([sys.executable, "-c", "import bdra; bdra.read_table('10.csv')"]).megabytes
    return f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", f"{peak:.0f}"


def refusals():
    """Each file unpacks to 3 GB."""
    short, long = b"1,a\n" * 250_000, (b"1." + b"0" * 995 + b",a\n") * 1000
    archive = zipfile.ZipFile("long.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("t.csv", "w", force_zip64=True) as file:
        file.writelines([long] * 3000)
    for name, piece in {"short.csv.gz": short, "long.csv.gz": long}.items():
        with Path(name).open("wb") as file:
            file.writelines([gzip.compress(piece)] * 3000)
    for name in ("long.zip", "short.csv.gz", "long.csv.gz"):
        done = run([sys.executable, "-c", REFUSE, name])
        yield name, done.output, f"{done.seconds:.1f}", f"{done.megabytes:.0f}"


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    headings = [
        "100,000 rows by 100",
        "pandas (s)",
        "`read_table` (s, ratio)",
        "`train` (s, ratio)",
    ]
    print_table(headings, beside_pandas())
    headings = ["100,000 rows (s)", "1,000,000 rows (s)", "Ratio", "Process (MB)"]
    print_table(headings, [ten_times_the_rows()])
    print_table(["File", "Limit", "Seconds, with starting", "Process (MB)"], refusals())
