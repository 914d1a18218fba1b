"""Random tables whose class follows a known rule, and the public ones with a number."""

import os
from pathlib import Path

import numpy as np
import pandas as pd


def with_a_rule(n_rows, n_columns):
    """A rule on three columns, with one label in twenty flipped."""
    random = np.random.default_rng(0)
    x = random.random((n_rows, n_columns))
    y = (((x[:, 1] > 0.3) & (x[:, 5] < 0.6)) | (x[:, 9] > 0.85)) ^ (random.random(n_rows) < 0.05)
    return x, y


def with_a_diagonal(n_rows, n_columns):
    """A table follows this boundary in many small steps."""
    x = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return x, x[:, 1] + x[:, 5] > 0


def with_products(n_rows):
    """Ten of 20 columns matter, most of them only in products. Three form a parity."""
    random = np.random.default_rng(0)
    x = random.normal(size=(20, n_rows)).round(3)
    odds = 1.5 * x[0] + 2 * x[1] * x[2] + 2 * np.sign(x[3] * x[4] * x[5])
    odds += 1.5 * np.sin(2 * x[6]) * x[7] + 1.2 * x[8] * x[9]
    return _labelled(x.T, random.logistic(size=n_rows) < odds)


def with_a_needle(n_rows):
    """One row in 2,000 has the class: those that are high in the first three of 20 columns."""
    x = np.random.default_rng(0).integers(0, 100, (n_rows, 20))
    return _labelled(x, (x[:, :3] >= 92).all(axis=1))


def with_weak_fraud(n_rows):
    """One row in 700 has the class, and four of 12 columns shift its odds."""
    random = np.random.default_rng(0)
    x = random.normal(size=(n_rows, 12)).round(3)
    return _labelled(x, random.logistic(size=n_rows) < x[:, :4] @ [1.2, 1, -0.8, 0.5] - 8.2)


def numeric_tables():
    """By name. Their text is categories."""
    files = sorted(Path(os.environ["BDRA_DATA"], "numeric").glob("*.csv.gz"))
    tables = {file.name.partition(".")[0]: pd.read_csv(file) for file in files}
    return {
        name: table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
        for name, table in tables.items()
    }


def _labelled(x, y):
    return pd.DataFrame(x).add_prefix("x").assign(y=np.where(y, "yes", "no"))
