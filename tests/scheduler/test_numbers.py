"""Every command with a number to predict."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import InputError, load_model
from bdra.evaluation.metrics import R2, RMSE
from bdra_scheduler import compare, evaluate, run_sweep, train
from bdra_scheduler.analysis.standings import Rule
from bdra_scheduler.options import Options
from bdra_scheduler.planning.question import Question
from tests.tables import houses, sales

pytestmark = pytest.mark.usefixtures("inline")


def checks(table, target="price", **options):
    found = Question.of(table, Options.of({"target": target} | options)).read()
    return [(each.kind, each.columns, each.action) for each in found.checks]


@pytest.mark.slow
def test_compare_recommends_saves_and_reports(bdra):
    table = houses(400)
    table.assign(price=table["price"].map("${:,.0f}".format)).to_csv("h.csv", index=False)
    asked = "compare", "h.csv", "--target", "price", "--budget", 15

    done = bdra(*asked, "--save", "m.json")

    assert "Target: a number, from" in done.err
    assert "To predict price, use a scorecard on 3 of the 4 columns." in done.out
    assert "expect to be off by about $" in done.out
    guess = re.search(r"Always guessing the mean is off by \$([\d,]+)", done.out)[1]
    assert int(guess.replace(",", "")) == pytest.approx(table["price"].std(), rel=0.01)
    found = bdra(*asked, "--json").json
    promised = found["recommended"]
    assert (found["task"], found["metric"]) == ("regression", "rmse")
    assert {each["model"] for each in found["methods"]} == {
        "mean",
        "linear",
        "forest",
        "boosting",
        "scorecard",
    }
    new = houses(5000, seed=1)
    error = np.sqrt(np.mean((load_model("m.json").predict(new) - new["price"]) ** 2))
    assert promised["value_ci"][0] < error < promised["value_ci"][1] < 12_000
    page = Path("h-report/report.html").read_text()
    assert "True against predicted values" in page
    assert "The mean predicted price if every row had this value" in page
    assert "Error (%)" not in page
    assert bdra("report", "h", "--metric", "r2", "--json").json["recommended"]["value"] > 0.95
    assert "is for classes" in bdra("report", "h", "--metric", "auc", status=2).err


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_noise_is_promised_only_the_mean():
    table = houses(200).assign(price=np.random.default_rng(1).normal(100, 10, 200))
    found = compare(table[["area", "noise", "price"]], "price", repeats=5)
    assert "Nothing here predicts price clearly better than a guess." in repr(found)
    assert found.recommended["value"] == pytest.approx(table["price"].std(), rel=0.15)


@pytest.mark.parametrize(
    ("metric", "tolerance", "losses", "reach"),
    [
        (RMSE, None, [500, 100], 102),
        (RMSE, 0.1, [500, 100], 110),
        (RMSE, None, [104, 100], 101),
        (R2, 0.1, [0, -0.9], -0.879),
    ],
)
def test_the_tolerance_is_a_share_of_the_best_error(metric, tolerance, losses, reach):
    rule = Rule([], 0, [0, 1], metric, tolerance)
    assert rule.reach(np.array(losses, float)) == pytest.approx(reach)


def test_evaluate_pools_the_held_out_errors():
    table = houses(60)
    found = evaluate(table, "price", method="mean", holdout=1, metric="mae")
    errors = (table["price"] - table["price"].mean()) * 60 / 59
    assert found.error == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert found.value == pytest.approx(errors.abs().mean())
    assert found.confusion is None
    assert "mean is not clearly better" in repr(found)


def test_a_test_file_and_weights_apply():
    known, later = (
        houses(n, seed).assign(w=lambda t: t["area"]) for n, seed in ((300, 0), (99, 1))
    )
    found = evaluate(known, "price", method="linear", test_path=later, weight="w")
    errors = train(known, "price", method="linear", weight="w").predict(later) - later["price"]
    assert found.error == pytest.approx(np.sqrt(np.average(errors**2, weights=later["w"])))
    assert found.ci[0] < found.error < found.ci[1]


def test_predict_writes_ranges_and_judges_known_values(bdra):
    houses().to_csv("h.csv", index=False)
    card = bdra("train", "h.csv", "--target", "price", "--out", "m.json", "--json").json["card"]
    shown = bdra("show", "m.json", "--format", "csv").csv
    pd.testing.assert_frame_equal(pd.DataFrame(card), shown, check_dtype=False)
    new = houses(200, seed=1)
    new.to_csv("new.csv", index=False)

    done = bdra("predict", "m.json", "new.csv")

    assert done.out == bdra("classify", "m.json", "new.csv").out
    found = done.csv.astype({"prediction": float})
    assert list(found) == ["row", "prediction", "low", "high", "rule", "unusual"]
    assert f"ranges hold {new['price'].between(found['low'], found['high']).mean():.1%}" in done.err
    new.assign(price="to be agreed").to_csv("new.csv", index=False)
    unknown = bdra("predict", "m.json", "new.csv")
    assert unknown.out == done.out
    assert "not compared with 'price': line 2 has 'to be agreed'" in unknown.err
    assert "is a number" in bdra("show", "m.json", "--score", "1", status=2).err


@pytest.mark.parametrize(
    ("keywords", "told"),
    [
        ({"method": "adrs"}, "adrs is only for predicting classes.*task='classification'"),
        ({"max_cells": 9}, "max_cells is for ADRS, which predicts only classes"),
        ({"method": "sklearn.svm.SVC"}, "SVC is not a regressor"),
        ({"metric": "auc"}, "auc is for classes.*rmse, mae, r2"),
        ({"cost": {"1": 2}}, "cost is for classes"),
        ({"top": 0.1}, "top is for classes"),
        ({"method": "linear", "task": "classification"}, "only for predicting a number"),
    ],
)
def test_what_is_for_the_other_kind_of_target_is_refused(keywords, told):
    with pytest.raises(InputError, match=told):
        evaluate(houses(100), "price", **keywords)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_a_sweep_compares_sets_in_different_units(bdra):
    sets = [
        {"name": "houses", "data": houses(150), "target": "price"},
        {"name": "sales", "data": sales(150), "target": "sold"},
    ]
    models = [{"kind": "mean"}, {"kind": "linear"}, {"kind": "sklearn.linear_model.Lasso"}]
    sweep = {"name": "s", "datasets": sets, "models": models, "resampling": {"repeats": 6}}

    found = run_sweep(sweep, out="report")

    assert (found["pairs"].query("a == 'none+mean'")["winner"].notna()).all()
    assert -1 < found["across"]["difference"].abs().max() < 1
    assert "Mean relative RMSE" in Path("report/report.html").read_text()
    rows = bdra("export", "s", "--predictions").csv.astype({"label": float, "prediction": float})
    squares = (rows["label"] - rows["prediction"]) ** 2
    errors = squares.groupby([rows["dataset"], rows["model"]]).mean() ** 0.5
    assert found["methods"].set_index(["dataset", "model"])["error"].to_dict() == pytest.approx(
        errors.to_dict()
    )
    sets.append({"name": "kinds", "data": houses(150), "target": "district"})
    with pytest.raises(InputError, match="its target is classes, and this sweep predicts a number"):
        run_sweep(sweep)


@pytest.mark.parametrize(
    "leak",
    [
        lambda price, _: (price * 0.07).round(2),
        lambda price, random: np.log(price) + random.normal(0, 0.01, len(price)),
        lambda price, _: pd.cut(price, [0, 1e5, 2e5, 1e9], labels=list("bac")),
        lambda price, random: np.where(price > 2e5, random.random(len(price)), np.nan),
        lambda price, random: price.mask(random.random(len(price)) < 0.2),
        lambda price, random: price * (random.random(len(price)) < 0.9),
        lambda price, random: price + random.normal(0, 5000, len(price)),
        lambda price, random: (price // 5e4).mask(random.random(len(price)) < 0.05),
    ],
    ids=["tax", "logarithm", "band", "filled in", "gaps", "zeros", "noisy", "band with gaps"],
)
def test_a_column_made_from_the_number_is_left_out(leak):
    table = houses()
    table["later"] = leak(table["price"], np.random.default_rng(0))
    assert checks(table) == [("leak", ["later"], "left-out")]
    assert checks(table, use="later") == [("leak", ["later"], "none")]


def test_the_parts_of_a_total_and_a_sign_of_a_claim_are_left_out():
    table, random = houses(), np.random.default_rng(0)
    land = (table["price"] * random.random(600)).round()
    parts = table.assign(land=land, building=table["price"] - land)
    assert checks(parts) == [("leak", ["land", "building"], "left-out")]
    hiding = parts.assign(tax=0.03 * table["price"], land=land.mask(table.index == 5))
    assert checks(hiding) == [("leak", ["land", "building", "tax"], "left-out")]
    ratio = table.assign(per_m2=(table["price"] / table["area"]).round(1))
    assert checks(ratio) == [("leak", ["per_m2"], "left-out")]
    has_claim = random.random(600) < 0.3
    claims = table.assign(
        price=table["price"] * has_claim, days=random.integers(1, 30, 600) * has_claim
    )
    assert checks(claims) == [("leak", ["days"], "left-out")]


def test_a_cause_stays_however_strong():
    table, random = houses(), np.random.default_rng(0)
    table["price"] = 900 * table["area"] + 3000 * table["noise"] + random.normal(0, 500, 600)
    assert checks(table) == [("decisive", ["area"], "none")]
    with_rooms = houses(2000).assign(rooms=lambda t: (t["area"] / 35 + t["noise"]).round())
    with_rooms["price"] = 1000 * with_rooms["area"] + random.normal(0, 5000, 2000)
    assert checks(with_rooms.drop(columns="noise")) == [("decisive", ["area"], "none")]
    table["price"] = 1e5 * (table["district"] == "hills") + 40 * table["area"]
    assert checks(table) == [("decisive", ["district"], "none")]
    table["price"] = table["area"] + 30 * table["noise"]
    assert checks(table) == checks(houses()) == checks(sales(), "sold") == []
    assert checks(houses().sort_values("price")) == []


def test_repeats_copies_and_drift_are_cured():
    random = np.random.default_rng(0)
    table = houses(900)
    owners = random.integers(0, 150, 900)
    owned = table.assign(owner_id=owners, price=table["price"] + random.normal(0, 2e5, 150)[owners])
    assert checks(owned) == [("repeating-id", ["owner_id"], "grouped")]
    copied = pd.concat([houses(300)] * 2).sample(frac=1, random_state=0)
    assert checks(copied) == [("duplicates", [], "grouped")]
    rising = table.assign(price=table["price"] * np.linspace(1, 1.5, 900))
    assert checks(rising) == [("drift", [], "timed")]
    dated = rising.assign(sold=pd.date_range("2020-01-01", periods=900)).sample(
        frac=1, random_state=0
    )
    assert checks(dated) == [("drift", ["sold"], "timed")]


def test_a_trend_that_the_model_does_not_follow_is_warned_of():
    table = houses(400)
    table["price"] += np.linspace(0, 1e5, 400)
    with pytest.warns(UserWarning, match="price was mostly above its prediction"):
        train(table, "price", time="rows")


def test_a_wild_value_is_neither_learned_nor_tested():
    table = houses(200)
    clean = evaluate(table[1:], "price", method="linear").error
    table.loc[0, "price"] = 99_999_999
    with pytest.warns(UserWarning, match="'price' is 99,999,999 in 1 row.*give use='price'"):
        assert evaluate(table, "price", method="linear").error == clean
    with pytest.warns(UserWarning, match="counts in full"):
        assert evaluate(table, "price", method="linear", use="price").error > 100 * clean
