"""The scorecard beside its peers on one core: public sets, hard cases, and a million rows."""

from benchmarks.measuring import print_table, run, use_cores

use_cores(1)

import os
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bdra import ADRSClassifier, ScorecardClassifier, read_table
from bdra.data import catalogue
from bdra.data.encoding import Encoding
from bdra.reading import read_labelled
from tests.tables import monk

DATA = Path(os.environ.get("BDRA_DATA", "."))
READABLE = {"Scorecard": ScorecardClassifier, "ADRS": ADRSClassifier}
PEERS = {
    "Logistic regression": lambda: make_pipeline(
        StandardScaler(), LogisticRegression(max_iter=1000)
    ),
    "Random forest": partial(RandomForestClassifier, random_state=0),
    "Histogram boosting": partial(
        HistGradientBoostingClassifier, l2_regularization=1, random_state=0
    ),
}


def cross_validate(name, x, y):
    """Each row's held-out probabilities, and a fit's mean CPU seconds and printed rows."""
    found, seconds, rows = np.zeros((len(y), y.max() + 1)), 0.0, 0
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
        parts = [x.iloc[train], x.iloc[test]]
        if name in PEERS:
            parts = [*map(Encoding.of(parts[0], as_in_papers=True), parts)]
        start = time.process_time()
        model = (READABLE | PEERS)[name]().fit(parts[0], y[train])
        seconds += time.process_time() - start
        found[np.ix_(test, model.classes_)] = model.predict_proba(parts[1])
        rows += len(getattr(model, "card_", getattr(model, "table_", ())))
    return found, seconds / 5, rows / 5


def on_sets(sets):
    results = {}
    for title, data in sets.items():
        y = data.labels.cat.codes.to_numpy()
        for name in READABLE | PEERS:
            found, seconds, rows = cross_validate(name, data.features, y)
            error, loss = 100 * np.mean(found.argmax(axis=1) != y), log_loss(y, found.astype("f4"))
            results[name, title] = {"error": error, "loss": loss, "rows": rows, "seconds": seconds}
    results = pd.DataFrame(results).T
    means = results.groupby(level=0, sort=False).mean()
    forest = means["seconds"]["Random forest"]
    print_table(
        [
            f"Mean of {len(sets)} sets",
            "Error (%)",
            "Log-loss",
            "Printed rows",
            "CPU time, times the forest's",
        ],
        [
            [
                name,
                f"{error:.1f}",
                f"{loss:.3f}",
                f"{rows:.0f}" * bool(rows),
                f"{seconds / forest:.2f}",
            ]
            for name, error, loss, rows, seconds in means.itertuples()
        ],
    )
    errors = (
        results["error"]
        .unstack(0)[means.index]
        .assign(**{"Card's rows": results["rows"]["Scorecard"]})
    )
    print_table(
        ["Error (%)", *errors],
        [[name, *(f"{x:.1f}" for x in row)] for name, row in errors.iterrows()],
    )


def further_sets():
    """The class is the last column."""
    files = sorted((DATA / "more").glob("*.arff"))
    return {file.stem: read_labelled(file, read_table(file).columns[-1]) for file in files}


def hard_cases():
    def on_monk(make, random):
        (x, y), rows = monk(), random.choice(432, 124, replace=False)
        return 1 - make().fit(x.iloc[rows], y[rows]).score(x, y)

    def on_xor(make, random):
        x = random.normal(size=(3000, 22))
        y = (x[:, 3] > 0) ^ (x[:, 11] > 0)
        return 1 - make().fit(x[:500], y[:500]).score(x[500:], y[500:])

    def on_noise(make, random):
        model = make().fit(random.normal(size=(300, 10)), random.integers(2, size=300))
        return not model.selected_features_

    cases = {
        "Error on MONK's first problem, from 124 random rows": on_monk,
        "Error on an XOR among 20 noise columns, from 500 rows": on_xor,
        "No feature kept for random labels, 300 rows by 10": on_noise,
    }

    def mean(case, make):
        return f"{100 * np.mean([case(make, np.random.default_rng(s)) for s in range(100)]):.1f}"

    print_table(
        ["Mean of 100 trials (%)", *READABLE],
        [
            [title, *(mean(case, make) for make in READABLE.values())]
            for title, case in cases.items()
        ],
    )


def rare_class(file):
    data, rows = read_labelled(file, "fraud"), []
    y = data.labels.cat.codes.to_numpy()
    for name in READABLE | PEERS:
        found = cross_validate(name, data.features, y)[0][:, 1]
        top = found.argsort(kind="stable")[-len(y) // 20 :]  # A table gives many rows the same.
        shares = (
            roc_auc_score(y, found),
            average_precision_score(y, found),
            found[top].mean(),
            y[top].mean(),
        )
        rows.append([name, *(f"{100 * share:.1f}" for share in shares)])
    print_table(["Rare class (%)", "AUC", "Average precision", "Top twentieth: said", "Seen"], rows)


def a_million_rows(name):
    """Every column matters, and so does a product of two, so the card grows to its bound."""
    random = np.random.default_rng(0)
    x = random.normal(size=(1_100_000, 20))
    y = x @ random.normal(size=20) / 2 + x[:, 0] * x[:, 1] > random.logistic(size=len(x))
    (READABLE | PEERS)[name]().fit(x[:1000], y[:1000])
    start = time.process_time()
    model = (READABLE | PEERS)[name]().fit(x[:1_000_000], y[:1_000_000])
    print(
        f"{time.process_time() - start:.1f} "
        f"{100 - 100 * model.score(x[1_000_000:], y[1_000_000:]):.1f}"
    )


warnings.simplefilter("ignore")
if sys.argv[1:]:
    a_million_rows(sys.argv[1])
else:
    hard_cases()  # It also compiles the kernels.
    if more := further_sets():
        on_sets(more)
    on_sets({name: catalogue.load(name) for name in catalogue.UCI})
    for file in DATA.parent.glob("inputs/fraud.csv"):
        rare_class(file)
    runs = {
        name: run([sys.executable, "-m", "benchmarks.scorecard", name])
        for name in ("Scorecard", "Histogram boosting")
    }
    print_table(
        ["A million rows by 20", "CPU seconds", "Error (%)", "Process with its data (MB)"],
        [[name, *done.output.split(), f"{done.megabytes:.0f}"] for name, done in runs.items()],
    )
