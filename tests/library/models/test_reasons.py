"""What each column adds to a row's score, and an equation that can be read."""

import functools
import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from bdra import InputError, load_model
from bdra.data.dataset import Dataset
from bdra.data.target import Numbers
from bdra.methods.method import Context, Inputs
from bdra.methods.pipeline import Pipeline
from bdra.models import reasons
from bdra.models.regressor import Regressor
from bdra_scheduler import train
from tests.library.models.test_sql import both
from tests.tables import customers, houses, sales, tickets, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore")

TABLES = {
    "two": lambda: with_gaps(customers(900)),
    "four": lambda: with_gaps(customers(900, classes=4)),
    "houses": lambda: with_gaps(houses()),
    "sales": lambda: sales(600),
    "tickets": lambda: tickets(600),
}


@functools.cache
def trained(name, method, **options):
    table = TABLES[name]()
    return train(table, table.columns[-1], method=method, **options), table.iloc[:60, :-1]


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *itertools.product(
            ["two", "four", "tickets"], ["scorecard", "logistic", "boosting[rounds=9]"]
        ),
        *itertools.product(["houses", "sales"], ["scorecard", "linear", "forest[trees=5]"]),
        ("two", "forest[trees=5]"),
        ("two", "adrs"),
        ("two", "majority"),
    ],
)
@pytest.mark.many_cases
def test_the_contributions_sum_to_the_score(name, method):
    model, rows = trained(name, method)
    added = model.contributions(rows)
    assert added.columns.tolist() == ["(typical)", *model.selected_features_]
    if not model.classes:
        expected = model.predict(rows)
    elif model.readable and model.readable.noun != "table" and len(model.classes) == 2:
        expected = logit(
            model.predict_proba(rows)[:, 1 if method == "scorecard" else model.positive]
        ) * (10 / math.log(2) if method == "scorecard" else 1)
    else:
        expected = model.predict_proba(rows)[:, model.positive]
        expected = expected if method.startswith(("forest", "adrs")) else logit(expected)
    np.testing.assert_allclose(added.sum(axis=1), expected, rtol=1e-7, atol=1e-7)


def test_a_cards_are_shapleys_values():
    model, rows = trained("two", "scorecard")
    assert any(len(term.names) > 1 for term in model.model.terms)
    features = model._read(rows)
    typical = reasons.typical_row(model.inputs, model.schema, {})
    expected = pd.DataFrame(0.0, features.index, model.selected_features_)
    orders = list(itertools.permutations(expected))
    for order in orders:
        mixed = typical.loc[[0] * len(rows)].reset_index(drop=True)
        for name in order:
            before = model._score(mixed)
            mixed[name] = features[name]
            expected[name] += (model._score(mixed) - before) / len(orders)
    np.testing.assert_allclose(model.contributions(rows).iloc[:, 1:], expected, atol=1e-9)


@pytest.mark.parametrize("method", ["scorecard", "boosting[rounds=30]"])
def test_a_date_is_set_against_a_typical_one(method):
    model, _ = trained("tickets", method)
    opened = pd.to_datetime(["2024-06-05 12:00", "2024-06-08 12:00"])
    rows = pd.DataFrame(
        {"opened": opened, "signup": opened - pd.Timedelta(days=450), "note": "thanks"}
    )
    weekday, weekend = model.contributions(rows)["opened"]
    assert weekend > 4 * abs(weekday)


@pytest.mark.parametrize("method", ["scorecard", "scorecard[pdo=20]", "logistic", "boosting"])
@pytest.mark.parametrize("positive", ["no", "yes"])
def test_reasons_are_what_raises_the_positive_class(method, positive):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1500, 3)), columns=[*"abc"])
    table["y"] = np.where(table @ [2, 1, -1.5] > random.logistic(size=1500), "yes", "no")
    train(table, "y", method=method, positive=positive).save("m.json")
    row = pd.DataFrame([[1.5, 1.0, 1.5]], columns=[*"abc"])
    [said] = load_model("m.json").explain(row, reasons=3).to_dict("records")
    given = [said[f"reason_{rank}"] for rank in (1, 2, 3)]
    assert [each for each in given if pd.notna(each)] == (
        ["a", "b"] if positive == "yes" else ["c"]
    )


@pytest.mark.parametrize(
    ("name", "method"), [("two", "logistic"), ("four", "logistic"), ("houses", "linear")]
)
def test_an_equation_and_its_sql_give_what_the_model_does(engine, name, method):
    (dialect, select), (model, rows) = engine, trained(name, method)
    rows = rows.copy()
    number, category = (
        rows.select_dtypes(float).columns[0],
        rows.select_dtypes(exclude="number").columns[0],
    )
    largest = 1e300 if dialect == "mysql" else np.inf  # It stores no infinity.
    rows.loc[:3, number] = [1e7, -1e7, largest, -largest]
    rows.loc[4, category] = "new"
    rows = rows.astype({"paperless": "boolean"} if model.classes else {})
    features = model._read(rows)
    np.testing.assert_allclose(
        model.readable.predict(Inputs(features)), model.scores(features), atol=1e-9
    )
    for each in both(dialect):
        if model.classes:
            assert select(model.to_sql(each), rows) == model.predict(rows).tolist()
            found = select(model.to_sql(each, model.classes[1]), rows)
            np.testing.assert_allclose(found, model.predict_proba(rows)[:, 1], atol=1e-9)
        else:
            np.testing.assert_allclose(select(model.to_sql(each), rows), model.predict(rows))


def test_coefficients_are_in_the_columns_own_units():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"grams": random.normal(5000, 1000, 20_000), "ward": random.choice([*"ab"], 20_000)}
    )
    logits = (table["grams"] - 5000) / 1000 + math.log(3) * (table["ward"] == "b")
    model = train(
        table.assign(y=logits > random.logistic(size=20_000)), "y", method="logistic", positive=True
    )
    _, grams, ward, _ = model.equation_.itertuples()
    assert (grams.rule[:7], ward.rule) == ("grams (", "ward = b")
    assert grams.coefficient_True == pytest.approx(0.001, rel=0.05)
    assert ward.odds_ratio == pytest.approx(3, rel=0.08)
    [rule] = model.explain(table[:1])["rule"]
    total = sum(float(part.rpartition(": ")[2]) for part in rule.split("; "))
    assert total == pytest.approx(logit(model.predict_proba(table[:1])[0, 1]), abs=0.002)


def test_a_long_equation_runs_on_sqlite():
    import sqlite3

    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 1010))).add_prefix("x")
    data = Dataset.of(table, Numbers(table["x0"].to_numpy()))
    model = Regressor.fit(Pipeline.parse("linear"), data, "y", Context(0))
    connection = sqlite3.connect(":memory:")
    table.to_sql("t", connection)
    found = connection.execute(f"SELECT {model.to_sql('sqlite')} FROM t").fetchall()
    connection.close()
    np.testing.assert_allclose(np.ravel(found), model.outputs(table), atol=1e-9)


def test_a_model_of_thousands_of_words_says_why_it_cannot_be_printed():
    model, _ = trained("tickets", "logistic")
    with pytest.raises(InputError, match="logistic with thousands of words"):
        model.to_sql()
