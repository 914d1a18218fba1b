"""Text and dates: beside tf-idf with logistic regression, and beside ready-made calendar columns.

Name ``reviews``, ``bike`` or ``long`` to run only those.
"""

from benchmarks.measuring import BDRA, print_table, run, seconds, use_cores

use_cores(2)

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from bdra import load_model

DATA = Path(os.environ["BDRA_DATA"])


def reviews(folder):
    """A random 30% is kept back as fresh rows."""
    table = pd.read_csv(DATA / "text/amazon_reviews.csv.gz").fillna("")
    known, fresh = train_test_split(table, test_size=0.3, random_state=0)
    known.to_csv(folder / "known.csv", index=False)
    rows = []
    for title, terms, c in (("its defaults", (1, 1), 1), ("pairs of words, C = 10", (1, 2), 10)):
        peer = make_pipeline(
            TfidfVectorizer(ngram_range=terms), LogisticRegression(C=c, max_iter=1000)
        )
        took = seconds(lambda peer=peer: peer.fit(known["reviewText"], known["target"]))
        error = 1 - peer.score(fresh["reviewText"], fresh["target"])
        rows.append([f"tf-idf and logistic regression, {title}", f"{error:.1%}", f"{took:.0f}"])
    for command in ("compare --save", "train --method logistic --out", "train --out"):
        verb, *flags = command.split()
        done = run([*BDRA, verb, "known.csv", "--target", "target", *flags, "m.json"], cwd=folder)
        model = load_model(folder / "m.json")
        error = np.mean(model.predict(fresh) != fresh["target"])
        title = f"`bdra {command}`: {model.method}"
        if model.readable:
            words = [each for each in model.derivation.features if each.kind == "has"]
            title += f", {len(words)} words"
        rows.append([title, f"{error:.1%}", f"{done.seconds:.0f}"])
    print_table(["Reviews", "Error", "Seconds"], rows)


def bike(folder):
    def r2(name, method, time):
        flags = "--target", "target", "--metric", "r2", "--method", method, "--time", time
        done = run([*BDRA, "evaluate", DATA / f"{name}.csv.gz", *flags, "--json"], cwd=folder)
        return f"{json.loads(done.output)['value']:.3f}"

    rows = [
        [f"{method}, {splits}", *(r2(name, method, time) for name in tables)]
        for tables in [("text/bike_timestamp", "numeric/bike")]
        for method in ("boosting", "scorecard")
        for splits, time in (("random splits", "none"), ("later rows", "rows"))
    ]
    print_table(["R² of bike rentals", "From the timestamp", "From calendar columns"], rows)


def long(folder):
    """Each text has 50 of 30,000 words, by Zipf's law. 200 of those shift the odds."""
    random = np.random.default_rng(0)
    n_rows = 200_000
    shares = 1 / np.arange(1, 30_001)
    drawn = random.choice(len(shares), (n_rows, 50), p=shares / shares.sum())
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = np.array(["".join(random.choice(letters, 6)) for _ in shares], object)
    effects = np.zeros(len(shares))
    effects[random.choice(np.arange(20, 2000), 200, replace=False)] = random.normal(0, 2, 200)
    x = random.normal(size=n_rows).round(3)
    odds = effects[drawn].sum(axis=1) + x
    y = random.logistic(size=n_rows) < odds
    table = pd.DataFrame({"note": [*map(" ".join, words[drawn])], "x": x, "y": y})
    table.to_csv(folder / "long.csv", index=False)
    done = run(
        [*BDRA, "compare", "long.csv", "--target", "y", "--json"], sums_memory=True, cwd=folder
    )
    found = json.loads(done.output)["recommended"]
    headings = ["Saved", "Error", "Of the true rule", "Seconds", "Largest process (MB)", "All (MB)"]
    errors = f"{found['error']:.1%}", f"{np.mean((odds > 0) != y):.1%}"
    sizes = f"{done.megabytes:,.0f}", f"{done.megabytes_together:,.0f}"
    print_table(headings, [[found["method"], *errors, f"{done.seconds:.0f}", *sizes]])


run([sys.executable, "-m", "bdra_worker.precompile"])
for measure in (reviews, bike, long):
    if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name))
