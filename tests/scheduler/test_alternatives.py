"""The other models of a comparison: one set of figures, and `train --comparison`."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import load_model
from bdra_scheduler import train
from tests.tables import customers, houses, write_sweep

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("make", [customers, houses])
def test_each_model_on_offer_can_be_had_as_it_is_listed(make, bdra, inline):
    table = make(300)
    table.to_csv("t.csv", index=False, sep=";", decimal=",")
    flags = "--target", table.columns[-1], "--repeats", 5, "--save", "saved.json"
    said = bdra("compare", "t.csv", *flags).out
    found = bdra("report", "t", "--json").json
    offered, recommended = found["alternatives"], found["recommended"]
    page = Path("t-report/report.html").read_text()
    Path("t.csv").rename("new.csv")

    [chosen] = (each for each in offered if each["recommended"])
    assert sorted(chosen["columns"]) == sorted(recommended["columns"])
    assert (chosen["value"], chosen["value_ci"]) == (recommended["value"], recommended["value_ci"])
    n = len(chosen["columns"])
    assert re.search(rf"\(recommended\) .* {n} ", said)
    assert f"These {n} columns" in page
    assert max(map(len, re.findall("─+", said))) <= 100
    assert len(offered[0]["columns"]) < n
    assert offered[0]["value"] > chosen["value"]

    bdra("train", "--comparison", "t", "--out", "again.json")
    assert Path("again.json").read_bytes() == Path("saved.json").read_bytes()
    for each in offered:
        picking = "--columns", len(each["columns"]), "--method", each["key"].split("-")[0]
        bdra("train", "--comparison", "t", *picking, "--out", "m.json")
        model = load_model("m.json")
        assert sorted(model.selected_features_) == sorted(each["columns"])
        assert model.promise.value == pytest.approx(each["value"])
        predicted = bdra("predict", "m.json", "new.csv").csv["prediction"]
        expected = model.predict(table)
        assert predicted.astype(expected.dtype).tolist() == pytest.approx(expected.tolist())

    in_python = train(comparison="t", columns=1)
    assert json.loads(in_python.to_json())["target"] == table.columns[-1]
    assert len(in_python.selected_features_) == 1
    refused = bdra("train", "--comparison", "t", "--method", "mlp", "--out", "m.json", status=2)
    assert "None of its models fits that. It has " in refused.err


def test_what_is_no_comparison_or_changes_its_question_is_refused(bdra, inline):
    bdra("run", write_sweep(resampling="repeats = 2"))

    def refusal(*flags):
        return bdra("train", *flags, "--out", "m.json", status=2).err

    assert "no comparison" in refusal("--comparison", "s")
    assert "'absent'" in refusal("--comparison", "absent")
    assert "Leave out --drop" in refusal("--comparison", "s", "--drop", "hours")
    assert "--comparison" in refusal("students.csv", "--target", "result", "--columns", 2)
    assert not Path("m.json").exists()


def test_the_report_says_where_in_a_column_the_prediction_is_highest(bdra, inline):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "built": random.integers(1900, 2001, 400),
            "floor": random.integers(0, 3, 400),
            "miles": random.uniform(0, 1, 400).round(2),
        }
    )
    table["price"] = 9 - (table["built"] - 1950).abs() / 25 + 2 * (table["floor"] != 1)
    table["price"] += random.normal(0, 0.05, 400) - 2 * table["miles"]
    table.to_csv("t.csv", index=False)

    bdra("compare", "t.csv", "--target", "price", "--repeats", 3)

    words = re.sub(r"(\s|<[^>]*>)+", " ", Path("t-report/report.html").read_text())
    assert re.search(r"built near 19[45]\d ", words)
    assert "floor when low or high " in words
    assert "miles when low " in words
    assert ">1950<" in Path("t-report/figures/effects.svg").read_text()


def test_a_model_on_offer_is_marked_if_it_may_be_no_better_than_a_guess(bdra, inline):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 8)).round(2)).add_prefix("x")
    table.assign(high=table.sum(axis=1) > 0).to_csv("t.csv", index=False)

    said = bdra("compare", "t.csv", "--target", "high", "--repeats", 5).out

    [guess] = re.findall(r"same class is ([\d.]+)%", said)
    rows = re.findall(r"\d(\*?) \([\d.]+ to ([\d.]+)\)", said)
    assert {(mark, float(worst) >= float(guess)) for mark, worst in rows} == {
        ("*", True),
        ("", False),
    }
    assert "* Not clearly better than a guess." in said
    assert "rests mostly on" not in said


def test_it_names_a_column_that_does_most_and_a_rate_that_differs_in_later_rows(bdra, inline):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=400)})
    table["letters"] = random.poisson(np.linspace(0.5, 3, 400))
    table["age"] = random.integers(18, 80, 400)
    table["left"] = np.where(random.logistic(size=400) < 1.5 * table["letters"] - 4, "yes", "no")
    table.to_csv("t.csv", index=False)

    said = bdra("compare", "t.csv", "--target", "left", "--time", "day").out

    later, overall = (np.mean(table["left"][start:] == "yes") for start in (300, 0))
    assert f"Of the later rows {later:.1%} are yes, and of all rows {overall:.1%}." in said
    assert "mostly on letters. If that is not known before left is, give --drop letters." in said
    assert "left is, compare again without letters." in Path("t-report/report.html").read_text()
