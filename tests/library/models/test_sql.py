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


def both(dialect):
    """With standard SQL, except in MySQL, which takes a name in double quotes for text."""
    return (dialect,) if dialect == "mysql" else (dialect, None)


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
    for name in both(dialect) if method == "scorecard" else (dialect,):
        assert select(model.to_sql(name), new) == model.predict(new).tolist()
    for label, name in enumerate(both(dialect)):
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
    for name in both(dialect):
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
        (["x", "y"], ["\u3000x\u2003\x1f", "\x0by\u3000\x85"]),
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
@pytest.mark.parametrize("trained_on", [[0, 1], [False, True], ["0", "1"]], ids=repr)
@pytest.mark.many_cases
def test_a_flag_may_be_a_boolean_or_a_bit(engine, estimator, trained_on):
    dialect, select = engine
    model = estimator().fit(pd.DataFrame({"x": trained_on * 30}), ["a", "b"] * 30)
    stored = pd.DataFrame({"x": [False, True]})
    for name in both(dialect):
        assert select(model.to_sql(name), stored) == ["a", "b"]
    if dialect == "mysql":
        assert select(model.to_sql(dialect), stored, {"x": "BIT(1)"}) == ["a", "b"]


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_a_flag_is_cast_only_to_text(dialect):
    model = ScorecardClassifier().fit(pd.DataFrame({"x": [0, 1] * 30}), ["a", "b"] * 30)
    columns = sqlglot.parse_one(model.to_sql(dialect), read=dialect).find_all(exp.Column)
    assert {column.parent.to.this in exp.DataType.TEXT_TYPES for column in columns} == {True}


@pytest.mark.parametrize("estimator", [ADRSClassifier, ScorecardClassifier])
def test_codes_are_told_apart_in_a_column_that_ignores_letter_case(engine, estimator):
    (dialect, select), codes = engine, pd.DataFrame({"x": ["AA", "Aa", "aa"]})
    model = estimator().fit(pd.concat([codes] * 30), ["a", "b", "c"] * 30)
    kind = "VARCHAR(9)" if dialect == "mysql" else "TEXT COLLATE nocase"
    assert select("CASE WHEN x = 'aa' THEN 1 END", codes, {"x": kind}) == [1, 1, 1]
    assert select(model.to_sql(dialect), codes, {"x": kind}) == ["a", "b", "c"]


@functools.cache
def table_of_many_features(kind):
    """Ten flags, or seven columns of three categories. No row of training has a gap."""
    random = np.random.default_rng(0)
    levels, width = {"flags": (2, 10), "categories": (3, 7)}[kind]
    codes = pd.DataFrame(random.integers(0, levels, (30_000, width))).add_prefix("c")
    y = np.where(codes.sum(axis=1) > width * (levels - 1) / 2, "high", "low")
    x = codes if kind == "flags" else codes.map("xob".__getitem__)
    model = ADRSClassifier(max_cells=5000).fit(x, y)
    assert len(model.selected_features_) == width
    return model, x[:60].mask(random.random((60, width)) < 0.1)


@pytest.mark.parametrize("kind", ["flags", "categories"])
@pytest.mark.slow
def test_a_large_table_gives_every_row_its_value_even_with_gaps(engine, kind):
    (dialect, select), (model, new) = engine, table_of_many_features(kind)
    assert select(model.to_sql(dialect), new) == model.predict(new).tolist()
    found = select(model.to_sql(dialect, "high"), new)
    np.testing.assert_allclose(found, model.predict_proba(new)[:, 0], rtol=1e-9)


def deepest_case(sql, dialect):
    steps = {sqlglot.TokenType.CASE: 1, sqlglot.TokenType.END: -1}
    tokens = sqlglot.tokenize(sql, DIALECTS[dialect].sqlglot)
    return np.cumsum([steps.get(token.token_type, 0) for token in tokens]).max()


@pytest.mark.slow
def test_sql_keeps_within_the_engines_limits_or_is_refused():
    flags, categories = (table_of_many_features(kind)[0] for kind in ("flags", "categories"))
    for model in (flags, card_for_a_number("add")):
        assert deepest_case(model.to_sql("sqlserver"), "sqlserver") <= 5  # It takes 10.
    assert len(categories.to_sql("bigquery", "high")) < 1_000_000
    with pytest.raises(InputError, match="the engine takes 1,000,000"):
        flags.to_sql("bigquery", "high")


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgresql"], indirect=True)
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
