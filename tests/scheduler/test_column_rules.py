"""--price, --require and --monotone, a card's scale and its reasons, through the commands."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.data.dataset import Dataset
from bdra.data.rules import ColumnRules, parse_directions, parse_prices
from bdra.data.target import Classes
from bdra.evaluation.evidence import weights_of_evidence
from bdra_scheduler import compare, evaluate, train
from bdra_scheduler.planning import lineup


def patients(n=600, seed=0):
    """The test tells what three free columns do together. A scan tells more, and a form nothing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        random.normal(size=(n, 6)).round(2), columns=["age", "bmi", "sbp", "scan", "form", "noise"]
    )
    risk = table["age"] + table["bmi"] + table["sbp"]
    table["lab"] = (risk + random.normal(0, 0.1, n)).round(2)
    return table.assign(
        ill=np.where(1.2 * risk + 2 * table["scan"] > random.logistic(size=n), "yes", "no")
    )


PRICES = {"lab": 100, "scan": 30, "form": 0.5}


@pytest.mark.slow
def test_compare_takes_the_cheapest_columns_that_do_as_well(bdra):
    patients().to_csv("p.csv", index=False)
    prices = "--price", "lab=100,scan=30", "--price", "FORM=0.5"
    found = bdra(
        "compare", "p.csv", "--target", "ill", *prices, "--budget", 15, "--json", "--out", "r"
    ).json
    assert sorted(found["recommended"]["columns"]) == ["age", "bmi", "sbp", "scan"]
    assert found["recommended"]["price"] == 30
    assert {0, 30, 130.5} <= {each["price"] for each in found["curve"]}
    page = Path("r/report.html").read_text()
    assert "at a price of 30 out of 130.5" in page
    assert "error at each price" in page
    assert "Weight of evidence" in page


@pytest.mark.parametrize(
    ("method", "require", "expected"),
    [
        ("cheapest[price=0]", [], "age bmi sbp"),
        ("cheapest[price=99]", [], "age bmi sbp scan"),
        ("cheapest[price=200,columns=2]", [], "lab scan"),
        ("cheapest[price=30]", ["form"], "age bmi form sbp"),
        ("lasso[columns=3]", ["noise"], "lab noise scan"),
        ("backward[columns=1]", ["noise"], "noise"),
        ('only[columns=["age"]]', ["noise"], "age noise"),
    ],
)
def test_columns_are_chosen_within_the_price_and_with_the_required_ones(method, require, expected):
    model = train(patients(), "ill", method=f"{method}+logistic", price=PRICES, require=require)
    assert sorted(model.selected_features_) == expected.split()


def test_columns_that_tell_only_together_are_found_for_their_price():
    table = patients()
    table["ill"] = table["age"] * table["scan"] > 0
    model = train(table, "ill", method="cheapest[price=30]+boosting[rounds=5]", price=PRICES)
    assert model.selected_features_ == ["age", "scan"]


@pytest.mark.parametrize("target", ["ill", "lab"])
def test_a_card_has_a_row_for_a_required_column(target):
    table = patients().drop(columns="ill" if target == "lab" else [])
    assert "noise" not in train(table, target).selected_features_
    assert train(table, target, require="noise").card_["rule"].str.contains("noise").any()


def test_the_prices_to_try_are_sums_of_the_columns_own():
    rules = ColumnRules(prices={"a": 0.1, "b": 0.2, "c": 10}, required=["a"])
    assert lineup.prices_between(rules, -1, 100, 9) == [0.1, 0.3, 10.1, 10.3]
    many = ColumnRules(prices={f"x{n}": 1.5**n for n in range(40)})
    first, *_, last = tried = lineup.prices_between(many, -1, np.inf, 6)
    assert (len(tried), first, last) == (6, 0, pytest.approx(many.price_of(many.prices)))


@pytest.mark.slow
def test_with_directions_only_methods_that_keep_them_are_tried():
    result = compare(
        patients(300), "ill", monotone={"lab": "up"}, require="noise", positive="yes", budget=10
    )
    assert {name.split("+")[1].split("[")[0] for name in result.curve["method"]} == {
        "majority",
        "scorecard",
        "boosting",
    }
    assert "noise" in result.recommended["columns"]
    assert result.recommended["constraints"][0]["constraint"] == "monotone"
    assert "Keeping to the directions" in repr(result)


def test_the_output_says_what_a_constraint_costs(bdra):
    table = patients().drop(columns="lab")
    table["ill"] = np.where(table["age"] * table["bmi"] + table["scan"] > 0, "yes", "no")
    table.to_csv("p.csv", index=False)
    asked = "train", "p.csv", "--target", "ill", "--positive", "yes", "--out", "m.json"
    classic = bdra(*asked, "--method", "scorecard[interactions=false]").out
    assert (
        float(
            re.search(r"Having no interactions costs ([\d.]+) percentage points of AUC", classic)[1]
        )
        > 5
    )
    auc, error = bdra(*asked, "--monotone", "scan=down", "--json").json["constraints"]
    assert (auc["metric"], error["metric"]) == ("auc", "error")
    assert 0.1 < auc["given_up_ci"][0] < auc["free_value"] - auc["value"] < auc["given_up_ci"][1]
    assert "constraints" not in bdra(*asked, "--json").json
    harmless = evaluate(table, "ill", positive="yes", monotone={"scan": "up"}, repeats=2).to_dict()
    assert abs(harmless["constraints"][0]["given_up"]) < 0.02


def test_a_scaled_card_prints_its_cut_off_and_predict_adds_scores_and_reasons(bdra):
    patients().to_csv("p.csv", index=False)
    scale = (
        "--base-score",
        500,
        "--base-odds",
        4,
        "--pdo",
        50,
        "--cost",
        "yes=4",
        "--positive",
        "yes",
    )
    printed = bdra("train", "p.csv", "--target", "ill", *scale, "--out", "m.json").out
    assert "500 points are odds of 4 to 1 against yes, and 50 more double them" in printed
    assert "The cut-off is 500.0 points: a higher total gives no." in printed
    said = bdra("predict", "m.json", "p.csv", "--reasons", 2).csv
    assert (said["prediction"] == "no").equals(said["score"] >= 500)
    assert {"lab", "scan"} <= set(said["reason_1"])
    assert (said["effect_1"] <= said["effect_2"]).equals(said["reason_2"].notna())
    assert "CASE WHEN" in bdra("show", "m.json", "--score", "points").out


def test_weights_of_evidence_are_those_of_the_textbook():
    grades = pd.Categorical(["a"] * 600 + ["b"] * 400)
    is_bad = np.r_[np.arange(600) < 30, np.arange(400) < 120].astype(np.int64)
    features = pd.DataFrame(
        {"zero": (np.arange(1000) % 10 == 0) * np.arange(1000.0), "grade": grades}
    )
    grade, zero = weights_of_evidence(Dataset.of(features, Classes(is_bad, ("good", "bad"))), [])
    good, bad = np.array([570, 280]) / 850, np.array([30, 120]) / 150
    np.testing.assert_allclose(grade.weights, np.log(good / bad), rtol=0.01)
    assert grade.information == pytest.approx((good - bad) @ np.log(good / bad), rel=0.02)
    assert (grade.bins, zero.bins) == (["a", "b"], ["0", "over 0"])


def test_pairs_are_read_as_they_are_typed():
    assert parse_directions(["a=UP, b=down", "x,y=z=up"]) == {"a": "up", "b": "down", "x,y=z": "up"}
    assert parse_prices("lab=1e2,age=0") == {"lab": 100, "age": 0}


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"monotone": "age"}, "A direction is a column and up or down, such as age=up, not 'age'"),
        ({"monotone": ["age=up", "AGE=down"]}, "'age' is given two values"),
        ({"monotone": {"ill": "up"}}, "'ill' is the target"),
        ({"monotone": {"agee": "up"}}, "there is no column 'agee'"),
        ({"monotone": {"age": "up"}, "categorical": "age"}, "'age' holds categories"),
        ({"monotone": {"age": "up"}, "method": "forest"}, "forest cannot promise what monotone"),
        ({"monotone": {"age": "up"}, "method": "pca+boosting"}, "pca cannot promise"),
        ({"require": "age", "method": "adrs"}, "adrs cannot promise what require"),
        ({"require": "age", "drop": "age"}, "'age'"),
        ({"price": {"lab": -1}}, "A price is a column and a number from 0"),
        ({"price": {"lab": float("nan")}}, "A price is a column and a number from 0"),
        ({"pdo": 20, "method": "logistic"}, "is for scorecard"),
    ],
)
def test_a_rule_that_cannot_hold_is_refused(options, fault):
    with pytest.raises(InputError, match=re.escape(fault)):
        train(patients(100), "ill", **options)
