"""How many fresh rows are unusual, and what validating ten million rows takes beside predicting."""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from bdra import read_table
from bdra.data import catalogue
from bdra.models.inputs import inputs_of
from bdra.reading import read_labelled
from benchmarks.measuring import print_table, run

DATA = Path(os.environ["BDRA_DATA"])
BDRA = [sys.executable, "-m", "bdra_scheduler"]
PARTS = 10


def public_tables():
    yield from (("The paper's 15", catalogue.load(name).features) for name in catalogue.UCI)
    for title, folder in (
        ("16 further", "more"),
        ("12 with a number", "numeric"),
        ("4 large", "large"),
    ):
        for file in sorted((DATA / folder).glob("*.[ac]*")):
            yield title, read_labelled(file, read_table(file).columns[-1]).features


def unusual_rows():
    """A random third is fresh. Every column counts, as if the model needed them all."""
    counts = []
    for title, table in public_tables():
        table = table.select_dtypes(["float64", "category"])
        is_fresh = np.random.default_rng(0).random(len(table)) < 1 / 3
        columns = inputs_of(table[~is_fresh], table.columns)
        marks = np.any([each.is_unusual(table[is_fresh][each.name]) for each in columns], axis=0)
        counts.append([title, len(marks), marks.sum(), marks.mean()])
    frame = pd.DataFrame(counts, columns=["sets", "rows", "unusual", "share"])
    lines = [
        [
            title,
            f"{some['rows'].sum():,}",
            f"{100 * some['unusual'].sum() / some['rows'].sum():.2f}",
            f"{100 * some['share'].mean():.2f}",
        ]
        for title, some in (*frame.groupby("sets", sort=False), ("All", frame))
    ]
    print_table(["Sets", "Fresh rows", "Unusual (%)", "Mean of the sets (%)"], lines)


def made_up(seed, rows):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 10)).round(3)).add_prefix("x")
    table["region"] = pd.Categorical.from_codes(random.integers(0, 8, rows), [*"ABCDEFGH"])
    odds = table.iloc[:, :6] @ np.linspace(1, 0.3, 6) - 1
    return table.assign(y=(odds > random.logistic(size=rows)).astype(int))


def ten_million(folder):
    made_up(PARTS, 20_000).to_parquet(folder / "train.parquet")
    (folder / "new").mkdir()
    for part in range(PARTS):
        made_up(part, 1_000_000).to_parquet(folder / f"new/{part}.parquet")
    model = folder / "model.json"
    # Its predictions have no rule to write, so they are the quickest.
    run(
        [
            *BDRA,
            "train",
            folder / "train.parquet",
            "--target=y",
            "--method=logistic",
            "--out",
            model,
        ]
    )
    predicting = run(
        ["sh", "-c", 'exec "$@" > /dev/null', "sh", *BDRA, "predict", model, folder / "new"]
    )
    lines = []
    for flags in ([], ["--by", "region"]):
        done = run([*BDRA, "validate", model, folder / "new", *flags])
        figures = (
            f"{done.seconds:.0f}",
            f"{done.seconds / predicting.seconds:.2f}",
            f"{done.megabytes:.0f}",
        )
        lines.append([f"`{' '.join(['validate', *flags])}`", *figures])
    print_table(["Ten million rows", "Seconds", "Times `predict`'s", "MB"], lines)


warnings.simplefilter("ignore")
unusual_rows()
with tempfile.TemporaryDirectory() as place:
    ten_million(Path(place))
