"""`compare` ends in a decision, and promises no more than new rows will give."""

import contextlib
import html
import re
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import load_model
from bdra.data.dataset import Dataset
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra_scheduler import compare, train
from bdra_scheduler.analysis import standings
from bdra_scheduler.options import Options
from bdra_scheduler.planning.question import Question
from tests.tables import customers, students, without_promise

pytestmark = [
    pytest.mark.usefixtures("inline"),
    pytest.mark.filterwarnings("ignore"),
    pytest.mark.slow,
]


def wide(rows, columns, shifted, seed=0):
    y = np.arange(rows) % 2
    x = np.random.default_rng(seed).normal(size=(rows, columns))
    x[:, :shifted] += y[:, None]
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def test_it_hands_over_the_simplest_that_does_as_well(bdra):
    students(400).assign(shoe=np.arange(400) % 7).to_csv("t.csv", index=False)
    asked = "t.csv", "--target", "result"
    found = bdra("compare", *asked, "--repeats", 8, "--save", "saved.json", "--json").json
    choice, model = found["recommended"], load_model("saved.json")
    assert {*choice["columns"]} == {*model.selected_features_} == {"hours", "activity"}
    assert model.readable
    new = students(5000, seed=1)
    assert choice["ci"][0] < np.mean(model.predict(new) != new["result"]) < choice["ci"][1]
    assert choice["best"] == min(found["curve"], key=lambda point: point["error"])["method"]
    assert {point["n_columns"] for point in found["curve"]} == {0, 1, 2, 3, 4}
    assert (len(found["methods"]), len(found["pairs"])) == (9, 36)

    bdra("train", *asked, "--method", choice["method"], "--out", "trained.json")
    assert without_promise(Path("trained.json")) == without_promise(Path("saved.json"))

    screen = bdra("report", "t").out
    page = html.unescape(Path("t-report/report.html").read_text())
    assert "To predict result, use a" in "\n".join(screen.splitlines()[-24:])
    assert "To predict result, use a" in page
    for text in (screen, re.sub("base64,[^>]*", "", page)):
        assert not re.findall(r"(?:none|pca|adrs|\])\+[a-z]+", text)
    assert (
        page.index("<h1>")
        < page.index("number of columns")
        < page.index("Confusion")
        < page.index("Calibration")
    )
    lax = bdra("report", "t", "--tolerance", 50, "--json").json["recommended"]
    assert len(lax["columns"]) == 1  # A constant is no choice while something predicts.


def test_on_noise_it_promises_nothing_better_than_a_guess():
    result = compare(wide(100, 300, shifted=0), "y", repeats=6)
    assert result.curve["error"].min() < 0.45  # Some method was lucky.
    assert result.recommended["ci"][0] < result.recommended["error"] == 0.5
    assert "Nothing here predicts y" in repr(result)


def test_a_bound_on_the_columns_holds_and_the_right_ones_are_found():
    result = compare(wide(150, 1500, shifted=8), "y", columns=10, repeats=5, budget=25)
    columns = result.fit().selected_features_
    assert columns == result.recommended["columns"]
    assert len({*columns} & {f"x{i}" for i in range(8)}) >= 5
    assert len(columns) <= 10


def test_a_short_budget_compares_on_a_sample_and_fits_a_quick_method_whole(capsys):
    table = customers(40_000)
    result = compare(table, "outcome", budget=12)
    assert re.search(r"a sample of [\d,]+ of the 40,000 rows", capsys.readouterr().err)
    assert "These figures are from" in repr(result)
    expected = train(table, "outcome", method=result.recommended["method"])
    assert without_promise(result.fit().to_json()) == without_promise(expected.to_json())


def test_the_bound_on_columns_holds_though_more_rows_would_use_more():
    table = wide(30_000, 12, shifted=0)
    table.iloc[:, :12] += np.outer(table["y"], [3, *[0.15] * 11])
    result = compare(table, "y", budget=5, columns=2, tolerance=5)
    assert len(train(table, "y", method="scorecard").selected_features_) > 2
    assert result.recommended["columns"] == result.fit().selected_features_ == ["x0"]


def test_a_column_that_was_empty_takes_any_category_later():
    table = wide(60, 1, shifted=1).assign(grade=pd.Categorical([None] * 60))
    data = Question.of(table, Options(target="y", use=["grade"])).read().dataset
    fitted = making.fit(Pipeline.parse("logistic"), Dataset.from_parquet(data.to_parquet()))
    assert [each.numeric for each in fitted.inputs] == [True, False]


def test_a_test_file_is_judged_whatever_its_order_and_beside_its_own_guess(monkeypatch):
    monkeypatch.setattr(standings, "_MOST_TESTED", 40)
    monkeypatch.setattr(standings, "_TOP_ROWS", 5)
    wide(200, 1, shifted=0).eval("x0 = x0 + 3 * y").sort_values("y")[:130].to_csv(
        "test.csv", index=False
    )
    known = wide(100, 1, shifted=0, seed=1).eval("x0 = x0 + 3 * y").sort_values("y")[20:]
    by_auc = compare(known, "y", test_path="test.csv", repeats=1, metric="auc")
    assert by_auc.recommended["value"] > 0.9
    assert "same class is 76.9% wrong" in repr(compare(known, "y", test_path="test.csv", repeats=1))


def test_resamples_that_lack_a_rare_class_do_not_hide_it():
    table = wide(160, 1, shifted=0).assign(y=np.arange(160) < 4).eval("x0 = x0 + 9 * y")
    result = compare(table, "y", repeats=4, metric="average-precision")
    assert result.recommended["columns"] == ["x0"]
    assert "With only 4 splits" in repr(result)


def test_a_report_shows_the_models_that_were_stored_and_fits_none(bdra, monkeypatch):
    customers().to_csv("t.csv", index=False)
    compared = bdra("compare", "t.csv", "--target", "outcome", "--repeats", 2, "--json").json
    page = Path("t-report/report.html").read_text()
    assert "A typical ADRS table" in page
    monkeypatch.setattr(making, "fit", None)
    assert bdra("report", "t", "--json").json == compared
    assert Path("t-report/report.html").read_text() == page
    bdra("delete", "t")
    with contextlib.closing(sqlite3.connect("bdra.db")) as database:
        assert database.execute("SELECT count(*) FROM models").fetchone() == (0,)
