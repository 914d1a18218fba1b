"""A monotone card without interactions beside optbinning's scorecard, on the same folds."""

from benchmarks.measuring import print_table, use_cores

use_cores(1)

import os
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from bdra import ScorecardClassifier

CATEGORIES = ["SEX", "EDUCATION", "MARRIAGE"]


def directions(x, y):
    """Every column of numbers goes the way of its rank correlation in the training rows."""
    return np.sign(x.drop(columns=CATEGORIES).corrwith(y, method="spearman")).astype(int).to_dict()


def ours(x, y):
    card = ScorecardClassifier(interactions=False, monotonic_cst=directions(x, y), pdo=20).fit(x, y)
    return card, len(card.card_)


def theirs(x, y, trends):
    binning = BinningProcess(
        list(x),
        categorical_variables=CATEGORIES,
        binning_fit_params={name: {"monotonic_trend": trend} for name, trend in trends.items()},
    )
    card = Scorecard(binning, LogisticRegression(max_iter=1000)).fit(x, y)
    return card, int((card.table("detailed")["Count"] > 0).sum())


def theirs_with_directions(x, y):
    signs = directions(x, y)
    return theirs(x, y, {name: "ascending" if n > 0 else "descending" for name, n in signs.items()})


CARDS = {
    "Our card, monotone": ours,
    "optbinning, with the same directions": theirs_with_directions,
    "optbinning, choosing its own shapes": lambda x, y: theirs(x, y, {}),
}

warnings.simplefilter("ignore")
table = pd.read_csv(Path(os.environ["BDRA_DATA"]) / "large/credit_default.csv.gz")
labels = table.pop("target")
table[CATEGORIES] = table[CATEGORIES].astype("category")
lines = []
for title, fit in CARDS.items():
    fit(table[:1000], labels[:1000])  # It compiles or imports what it needs.
    figures = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(table, labels):
        start = time.process_time()
        model, rows = fit(table.iloc[train], labels[train])
        seconds = time.process_time() - start
        chances = model.predict_proba(table.iloc[test])[:, 1]
        truth = labels[test]
        figures.append([roc_auc_score(truth, chances), log_loss(truth, chances), rows, seconds])
    auc, loss, rows, seconds = np.mean(figures, axis=0)
    lines.append([title, f"{100 * auc:.1f}", f"{loss:.3f}", f"{rows:.0f}", f"{seconds:.1f}"])
print_table(["Card", "AUC (%)", "Log-loss", "Rows", "CPU seconds"], lines)
