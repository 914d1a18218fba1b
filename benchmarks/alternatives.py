"""The card and `compare` beside LightGBM, explainable boosting and optbinning, on fresh rows.

Each public table has two classes. A random quarter is kept back, and all learn from the same rows
of the rest. Name tables to run only those.
"""

from benchmarks.measuring import BDRA, print_table, run, use_cores

use_cores(2)

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from bdra import ScorecardClassifier, load_model
from bdra.data import catalogue
from bdra.reading import read_labelled

BY_HAND = sys.executable, "-W", "ignore", Path(__file__).with_name("lightgbm_by_hand.py")
MOST_ROWS = 20_000
TABLES = ["credit", "diabetes", "rare/mammography", "large/credit_default", "large/bank"]


def split(name):
    if "/" in name:
        read = read_labelled(Path(os.environ["BDRA_DATA"], f"{name}.csv.gz"), "target")
    else:
        read = catalogue.load(name)
    table = read.features.assign(y=read.labels.astype(str)).sample(frac=1, random_state=0)
    table["y"] = (table["y"] == table["y"].value_counts().idxmin()).astype(int)
    return table[len(table) // 4 :][:MOST_ROWS], table[: len(table) // 4]


# Each gives the fresh rows' probabilities, and how many numbers a reader of its model meets.
def card(x, y, fresh):
    model = ScorecardClassifier().fit(x, y)
    return model.predict_proba(fresh), len(model.card_)


def optbinning(x, y, fresh):
    categories = dict.fromkeys(x.select_dtypes("category"), object)
    binning = BinningProcess(list(x), categorical_variables=list(categories))
    model = Scorecard(binning, LogisticRegression(max_iter=1000)).fit(x.astype(categories), y)
    rows = int((model.table("detailed")["Count"] > 0).sum())
    return model.predict_proba(fresh.astype(categories)), rows


def explainable_boosting(x, y, fresh):
    model = ExplainableBoostingClassifier(n_jobs=2).fit(x, y)
    return model.predict_proba(fresh), sum(len(np.unique(term)) for term in model.term_scores_)


def lightgbm(x, y, fresh):
    with tempfile.TemporaryDirectory() as folder:
        x.assign(y=y).to_parquet(f"{folder}/known.parquet", index=False)
        fresh.assign(y=0).to_parquet(f"{folder}/fresh.parquet", index=False)
        run([*BY_HAND, "known.parquet", "fresh.parquet", "out.npy"], cwd=folder)
        return np.load(f"{folder}/out.npy"), None


def compare(x, y, fresh):
    with tempfile.TemporaryDirectory() as folder:
        x.assign(y=y).to_parquet(f"{folder}/known.parquet", index=False)
        flags = "--target", "y", "--metric", "auc", "--save", "model.json"
        run([*BDRA, "compare", "known.parquet", *flags], cwd=folder)
        model = load_model(f"{folder}/model.json")
        return model.predict_proba(fresh), len(model.selected_features_) / x.shape[1]


PEERS = {
    "The scorecard": card,
    "`compare`": compare,
    "optbinning": optbinning,
    "Explainable boosting": explainable_boosting,
    "LightGBM": lightgbm,
}


def measure(name):
    """Each peer's AUC in percent, its size and its seconds."""
    known, fresh = split(name)
    x, y, truth = known.drop(columns="y"), known["y"], fresh.pop("y")
    found = []
    for fit in PEERS.values():
        start = time.perf_counter()
        chances, size = fit(x, y, fresh)
        taken = time.perf_counter() - start
        found.append([100 * roc_auc_score(truth, chances[:, 1]), size or np.nan, taken])
    print(name, np.round(found, 2).tolist(), file=sys.stderr)
    return len(known), found


warnings.simplefilter("ignore")
run([sys.executable, "-m", "bdra_worker.precompile"])
names = sys.argv[1:] or TABLES
sizes, figures = zip(*map(measure, names), strict=True)
lines = [
    [f"{Path(name).name}, {rows:,} rows", *(f"{auc:.1f}" for auc, _, _ in found)]
    for name, rows, found in zip(names, sizes, figures, strict=True)
]
aucs, model_sizes, seconds = np.mean(figures, axis=0).T
written_sizes = [
    "" if np.isnan(size) else f"{size:.0%} of the columns" if size <= 1 else f"{size:,.0f}"
    for size in model_sizes
]
lines.append(["Mean", *(f"{each:.1f}" for each in aucs)])
lines.append(["Mean size", *written_sizes])
lines.append(["Mean seconds", *(f"{each:.1f}" for each in seconds)])
print_table(["AUC (%)", *PEERS], lines)
