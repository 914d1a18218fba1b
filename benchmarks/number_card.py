"""The card for a number beside scikit-learn's forest, on one core.

Each table of BDRA_DATA/numeric is cut to 4,000 random rows, and cross-validated in 3 folds. That is
done with four seeds.
"""

from benchmarks.measuring import print_table, seconds, use_cores

use_cores(1)

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold

from bdra import ScorecardRegressor
from benchmarks.tables import numeric_tables

ROWS = 4000
SEEDS = range(4)


def folds(table, seed):
    table = table.sample(min(len(table), ROWS), random_state=seed)
    x, y = table.drop(columns="target"), table["target"]
    encoded = pd.get_dummies(x).astype(float)
    for learned, tested in KFold(3, shuffle=True, random_state=seed).split(x):
        cards = [ScorecardRegressor(), ScorecardRegressor(form="add")]
        forest = RandomForestRegressor(100, random_state=0)
        models = [(cards[0], x), (cards[1], x), (forest, encoded)]
        times = [seconds(partial(m.fit, rows.iloc[learned], y.iloc[learned])) for m, rows in models]
        scores = [model.score(rows.iloc[tested], y.iloc[tested]) for model, rows in models]
        printed = cards[0].card_
        yield *scores, len(printed), "percent" in printed, times[0], times[2], times[0] / times[2]


def row(name, figures):
    *scores, rows, multiplies, ours, theirs, ratio = figures
    times = (f"{each:.2f}" for each in (ours, theirs, ratio))
    return [name, *(f"{each:.3f}" for each in scores), f"{rows:.1f}", f"{multiplies:.0%}", *times]


tables = numeric_tables()
first = tables["concrete"]
ScorecardRegressor().fit(first.drop(columns="target"), first["target"])  # It compiles.
found = np.array([[[*folds(table, seed)] for seed in SEEDS] for table in tables.values()])
by_table = found.mean(axis=(1, 2))
headings = ["Table", "Card", "Adding only", "Forest", "Rows", "Multiplies"]
print_table(
    [*headings, "Card (s)", "Forest (s)", "Ratio"],
    [*map(row, tables, by_table), row("Mean", by_table.mean(axis=0))],
)
print("The card's mean by seed:", found[..., 0].mean(axis=(0, 2)).round(3))
