"""Equal priors move the decisions, and a probability is still a rate."""

import contextlib
import sqlite3

import numpy as np
import pandas as pd
import pytest

from bdra import ADRSClassifier, load_model
from bdra_scheduler import evaluate
from tests.library.reading.test_every_form import cut_small
from tests.tables import model, write_sweep

pytestmark = pytest.mark.usefixtures("inline")

EQUAL = "--method", "adrs", "--priors", "equal"
RATES = {"shop": 0.01, "web": 0.1, "phone": 0.3}
ROWS = {"shop": 3000, "web": 600, "phone": 400}
FLAGGED = {"shop": "fine", "web": "fraud", "phone": "fraud"}


def payments():
    """Of all rows 5.25% are fraud. Two channels have more, and in none is it the likelier."""
    parts = []
    for channel, n in ROWS.items():
        labels = np.where(np.arange(n) < round(n * RATES[channel]), "fraud", "fine")
        parts.append(pd.DataFrame({"channel": channel, "y": labels}))
    return pd.concat(parts).sample(frac=1, random_state=0).reset_index(drop=True)


def assert_flags_at_the_real_rates(predicted, p_fraud):
    channels = payments()["channel"]
    assert list(predicted) == channels.map(FLAGGED).tolist()
    np.testing.assert_allclose(p_fraud, channels.map(RATES), atol=0.005)


def test_classify_python_and_the_sql_give_the_rate(bdra, train):
    train(payments(), *EQUAL)
    classified = bdra("classify", "model.json", "train.csv").csv
    assert_flags_at_the_real_rates(classified["prediction"], classified["p_fraud"])

    saved = load_model("model.json")
    assert_flags_at_the_real_rates(saved.predict(payments()), saved.predict_proba(payments())[:, 1])

    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        payments().to_sql("t", database)
        query = f"SELECT {saved.to_sql()}, {saved.to_sql(score='fraud')} FROM t"
        assert_flags_at_the_real_rates(*zip(*database.execute(query), strict=True))


def test_the_printed_table_has_the_rate_of_each_rules_class(bdra, train):
    rules = pd.DataFrame(train(payments(), *EQUAL)["table"]).sort_values("probability")
    assert rules["class"].tolist() == ["fraud", "fraud", "fine"]
    assert rules["probability"].tolist() == pytest.approx([0.1, 0.3, 0.99], abs=0.005)
    assert "need not be the likeliest" in bdra("show", "model.json").out


@pytest.mark.parametrize("criterion", ["evidence", "error"])
def test_the_estimator_gives_the_rate(criterion):
    table = payments()
    rows = table[["channel"]]
    fitted = ADRSClassifier(priors="equal", criterion=criterion).fit(rows, table["y"])
    explained = fitted.explain(rows)
    assert list(fitted.predict(rows)) == table["channel"].map(FLAGGED).tolist()
    assert list(explained["prediction"]) == list(fitted.predict(rows))
    assert np.array_equal(explained["p_fraud"], fitted.predict_proba(rows)[:, 1])
    for p, frauds in (table["y"] == "fraud").groupby(explained["p_fraud"]):
        assert p == pytest.approx(frauds.mean(), abs=0.005)


def test_a_cost_counts_on_top_of_the_equal_weights(bdra, train):
    """Against all rows, the odds of fraud are doubled on the web, and 7.7 times by phone."""
    train(payments(), *EQUAL, "--cost", "fine=3")
    classified = bdra("classify", "model.json", "train.csv").csv
    assert (classified["prediction"] == "fraud").equals(payments()["channel"] == "phone")


def test_a_sweep_stores_the_rates(bdra):
    payments().rename(columns={"y": "result"}).to_csv("students.csv", index=False)
    bdra("run", write_sweep(model("adrs", priors="equal"), resampling="repeats = 3"))
    stored = bdra("export", "s", "--predictions").csv
    assert (stored["prediction"] == "fraud").mean() == pytest.approx(0.25, abs=0.05)
    assert stored["score_fraud"].mean() == pytest.approx(0.0525, abs=0.01)


@pytest.mark.slow
def test_rows_that_are_scored_by_shards_are_decided_alike(monkeypatch):
    payments().to_parquet("t.parquet", row_group_size=500)
    cut_small(monkeypatch)
    found = evaluate("t.parquet", "y", method="adrs", priors="equal", metric="log-loss")
    assert found.confusion["fraud"].sum() / found.confusion.sum().sum() == pytest.approx(0.25, 0.2)
    assert found.value < 0.2  # A guess has 0.206, and probabilities for equal classes over 0.4.
