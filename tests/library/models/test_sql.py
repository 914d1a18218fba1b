"""The SQL gives what the classifier gives, on every row."""

import contextlib
import functools
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

from bdra import ADRSClassifier, InputError, ScorecardClassifier
from bdra.models.sql.dialects import DIALECTS
from bdra_scheduler import train
from tests.tables import customers, with_gaps

pytestmark = pytest.mark.filterwarnings(
    "ignore:Taken as missing", "ignore:The values of", "ignore:Column"
)

NAMES = {"fee": 'f"e`e]\\', "plan": "x'); DROP TABLE t; --"}
TEXTS = {"pro": "p\\'r\né", "left": "it's \\ gone"}
METHODS = ["scorecard", "adrs", "adrs[missing=mean-field]", "adrs[criterion=error]"]


def awkward(table):
    return table.replace(TEXTS).rename(columns=NAMES).astype({"paperless": "boolean"})


@functools.cache
def trained(method, classes, gaps):
    table = with_gaps(customers(1200, classes=classes), share=0.1 * gaps)
    return train(awkward(table), "outcome", method=method, cost={"stayed": 2} if gaps else None)


def new_rows():
    """With gaps, a new category, padding, and numbers that lie on cuts."""
    table = with_gaps(customers(400, seed=1), 1).drop(columns="outcome")
    table["fee"] = table["fee"].round(-1).where(table.index % 2 == 0, table["fee"])
    table.loc[::7, "plan"], table.loc[1::20, "plan"], table.loc[2::50, "plan"] = (
        "new",
        " basic ",
        "",
    )
    return awkward(table).astype({"calls": "Int64"})


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("classes", "gaps"), [(2, False), (2, True), (4, False), (4, True)])
@pytest.mark.many_cases
def test_every_row_gets_its_class_and_its_probability(engine, method, classes, gaps):
    (dialect, select), model, new = engine, trained(method, classes, gaps), new_rows()
    assert {"paperless", *NAMES.values()} <= set(model.selected_features_)
    for name in (dialect, None) if method == "scorecard" else (dialect,):
        assert select(model.to_sql(name), new) == model.predict(new).tolist()
    for name, label in ((dialect, 0), (None, 1)):
        found = select(model.to_sql(name, score=model.classes_[label]), new)
        np.testing.assert_allclose(found, model.predict_proba(new)[:, label], rtol=1e-9)


@functools.cache
def card_for_a_number(form):
    table = customers(1500).drop(columns="outcome")
    steep = np.where(table["plan"] == "pro", 9, 1) * table["fee"].abs() + 70 * table["paperless"]
    spent = 1e7 * steep * (table["calls"] - 1).clip(0, 4)
    return train(
        awkward(with_gaps(table.assign(outcome=spent))), "outcome", method=f"scorecard[form={form}]"
    )


@pytest.mark.parametrize("form", ["add", "multiply"])
def test_every_row_gets_its_number(engine, form):
    (dialect, select), model, new = engine, card_for_a_number(form), new_rows()
    assert model.card_["rule"].str.contains(": .*, per " if form == "add" else ", per ").any()
    assert model.card.limits
    for name in (dialect, None):
        np.testing.assert_allclose(select(model.to_sql(name), new), model.predict(new), rtol=1e-9)
    for name, each in DIALECTS.items():
        assert sqlglot.parse_one(model.to_sql(name), read=each.sqlglot).find(exp.Case)


@pytest.mark.parametrize("estimator", [ADRSClassifier, ScorecardClassifier])
@pytest.mark.parametrize(
    ("trained_on", "stored"),
    [
        ([False, True], [0, 1]),
        ([0, 1], [False, True]),
        ([0, 1], ["FALSE", "True"]),
        (["x", "y"], ["x\r\n", "\ty\u00a0"]),
        (["x", "y "], ["x ", "y"]),
        (["0", "1"], [False, True]),
        (["TRUE", "FALSE"], [True, False]),
        (["01", "02"], [1, 2]),
        (["3", "4"], [3.0, 4.0]),
        (["\u00e9", "e"], ["e\u0301", "e"]),
    ],
)
@pytest.mark.many_cases
@pytest.mark.libraries
def test_a_column_may_have_another_type_in_the_database(engine, estimator, trained_on, stored):
    model = estimator().fit(pd.DataFrame({"x": trained_on * 30}), ["a", "b"] * 30)
    assert engine[1](model.to_sql(engine[0]), pd.DataFrame({"x": stored})) == ["a", "b"]


@pytest.mark.parametrize("estimator", [ADRSClassifier, ScorecardClassifier])
def test_a_float32_is_as_typed_and_nan_is_missing(engine, estimator):
    (dialect, select), x = engine, pd.DataFrame({"x": [0.69, 0.7, np.nan] * 30})
    sql = estimator().fit(x, ["low", "high", "none"] * 30).to_sql(dialect)
    assert select(sql, x[:3], {"x": "REAL"}) == ["low", "high", "none"]
    as_text = pd.DataFrame({"x": ["" if dialect == "sqlite" else "NaN"]})
    assert select(sql, as_text, {"x": "REAL"}) == ["none"]


@pytest.mark.parametrize("method", ["adrs", "scorecard"])
def test_a_model_with_no_feature_is_a_constant(engine, method):
    table = pd.DataFrame({"x": [0.5, 1.5] * 20, "y": ["a"] * 30 + ["b"] * 10})
    (dialect, select), model = engine, train(table, "y", method=method)
    assert select(model.to_sql(dialect), table[:1]) == ["a"]
    assert select(model.to_sql(dialect, "b"), table[:1]) == pytest.approx([0.25], abs=0.01)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("method", ["scorecard", "adrs"])
@pytest.mark.parametrize("score", [None, "stayed"])
@pytest.mark.many_cases
@pytest.mark.libraries
def test_each_dialect_parses_with_names_and_text_intact(dialect, method, score):
    model = trained(method, 4, True)
    [query] = sqlglot.parse(
        f"SELECT {model.to_sql(dialect, score)} AS p FROM t", DIALECTS[dialect].sqlglot
    )
    assert {column.name for column in query.find_all(exp.Column)} == set(model.selected_features_)
    texts = {each.name for each in query.find_all(exp.Literal, exp.National)}
    assert score or TEXTS["left"] in texts


def test_sqlite_does_not_take_a_missing_column_for_text():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        sqlite3.connect(":memory:").execute(f"SELECT {trained('adrs', 2, False).to_sql('sqlite')}")


def test_what_cannot_be_written_is_refused():
    model = trained("scorecard", 2, False)
    with pytest.raises(InputError, match="Did you mean 'snowflake'"):
        model.to_sql("snowflak")
    with pytest.raises(InputError, match="no class 'gone'"):
        model.to_sql(score="gone")
    with pytest.raises(InputError, match="Only a card, a table or an equation"):
        trained("pca+scorecard", 2, False).to_sql()


@pytest.mark.parametrize("method", ["adrs", "scorecard"])
@pytest.mark.parametrize("dialect", [None, "sqlite", "duckdb"])
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.many_cases
def test_booleans_from_a_text_file_match_the_table_as_pandas_stores_it(bdra, method, dialect, gaps):
    with_gaps(customers(), share=0.1 * gaps).to_csv("t.csv", index=False)
    bdra("train", "t.csv", "--target", "outcome", "--method", method, "--out", "model.json")
    flags = ["--dialect", dialect] if dialect else []
    sql = bdra("show", "model.json", "--format", "sql", *flags).out
    assert "paperless" in sql
    expected = [(label,) for label in bdra("classify", "model.json", "t.csv").csv["prediction"]]
    table = pd.read_csv("t.csv")
    if dialect != "duckdb":
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            table.to_sql("t", database)
            assert database.execute(f"SELECT {sql} FROM t").fetchall() == expected
    if dialect != "sqlite":
        with duckdb.connect() as database:
            database.register("t", table)
            assert database.execute(f"SELECT {sql} FROM t").fetchall() == expected
