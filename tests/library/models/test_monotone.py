"""No row at all goes against a direction, in Python or in SQL."""

import functools

import numpy as np
import pandas as pd
import pytest

from bdra import ScorecardClassifier, ScorecardRegressor
from bdra_scheduler import train
from bdra_scheduler.workflows import train as training

pytestmark = pytest.mark.filterwarnings("ignore")

METHODS = ["scorecard", "boosting[rounds=25]"]


@pytest.fixture(autouse=True)
def _without_measuring_the_cost(monkeypatch):
    monkeypatch.setattr(training, "given_up", lambda *_: [])


@functools.cache
def case(seed):
    """A target that goes up and down with every column, alone and in pairs, and some directions."""
    random = np.random.default_rng(seed)
    n = 700
    table = pd.DataFrame(
        {
            "a": random.normal(size=n).round(2),
            "b": np.where(random.random(n) < 0.1, -999, random.integers(0, 30, n)) * 1.0,
            "c": random.integers(0, 4, n) * 1.0,
            "kind": random.choice([*"xyz"], n),
        }
    )
    a, b, c, kind = (table[name] for name in table)
    b = b.clip(0) / 10
    shapes = [
        a,
        b,
        c,
        np.sin(3 * a),
        np.cos(3 * b),
        c == 2,
        a * (b > 1),
        b * (kind == "x"),
        (a > 0) * (c > 1),
        table.b < 0,
    ]
    signal = random.normal(0, 1.5, len(shapes)) @ np.array(shapes, float)
    signal = signal - np.median(signal) + random.logistic(size=n)
    table["a"] = table["a"].mask(random.random(n) < 0.1)
    target = [signal > 0, signal, np.exp(signal / 4)][seed % 3]
    directions = {name: ["up", "down"][random.integers(2)] for name in "abc"}
    clearest = table[[*"abc"]].corrwith(pd.Series(signal))
    name = clearest.abs().idxmax()  # One is right, so that no model is a constant.
    directions[name] = "up" if (clearest[name] > 0) == (seed % 6 != 3) else "down"
    return table.assign(y=target), directions


def along(table, name):
    """Twelve rows, each with every value of a fine grid in this column, and far beyond."""
    grid = np.r_[-1e9, -1000, -999, -998, np.arange(-4, 4, 0.11), np.arange(4, 32, 0.5), 1e9]
    rows = table.iloc[:12, :-1]
    return rows.loc[rows.index.repeat(len(grid))].assign(**{name: np.tile(grid, 12)})


def assert_goes(values, direction):
    steps = np.diff(np.array(values, float).reshape(12, -1))
    assert (steps if direction == "up" else -steps).min() >= -1e-9


@functools.cache
def trained(seed, method):
    table, directions = case(seed)
    options = {}
    if seed % 3 == 0:
        options = {"positive": seed % 2 == 0}
        if method == "scorecard" and seed % 4 < 2:
            options["pdo"] = 3  # Coarse points, so that rounding matters.
    return train(table, "y", method=method, monotone=directions, time="none", **options)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.many_cases
def test_no_row_goes_against_a_direction(seed, method):
    (table, directions), model = case(seed), trained(seed, method)
    assert model.selected_features_
    for name, direction in directions.items():
        rows = along(table, name)
        said = (
            model.predict_proba(rows)[:, model.positive] if model.classes else model.predict(rows)
        )
        assert_goes(said, direction)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.many_cases
def test_nor_does_any_in_sql(engine, seed):
    (dialect, select), (table, directions), model = engine, case(seed), trained(seed, "scorecard")
    sql = model.to_sql(dialect, model.classes[model.positive] if model.classes else None)
    for name, direction in directions.items():
        assert_goes(select(sql, along(table, name).reset_index(drop=True)), direction)


@pytest.mark.parametrize("method", METHODS)
def test_without_the_directions_some_rows_do(method):
    table, directions = case(1)
    model = train(table, "y", method=method)
    with pytest.raises(AssertionError):  # noqa: PT012
        for name, direction in directions.items():
            assert_goes(model.predict(along(table, name)), direction)


def test_an_estimator_takes_them_as_scikit_learn_does():
    for make, seed in ((ScorecardClassifier, 0), (ScorecardRegressor, 1)):
        table, _ = case(seed)
        x = table.iloc[:, :-1]
        by_name = make(monotonic_cst={"a": 1, "b": -1}).fit(x, table["y"])
        assert by_name.card_.equals(make(monotonic_cst=[1, -1, 0, 0]).fit(x, table["y"]).card_)
        for name, direction in (("a", "up"), ("b", "down")):
            rows = along(table, name)
            said = by_name.predict(rows) if seed else by_name.predict_proba(rows)[:, 1]
            assert_goes(said, direction)
