"""The commands read a table one way, whatever its form."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from bdra import ADRSClassifier, load_model
from tests.library.large.test_fitting import write_parts
from tests.tables import students

pytestmark = pytest.mark.usefixtures("inline")

TRAIN = "--target", "y", "--out", "model.json"


def wrong(bdra, table, *flags):
    return int((bdra("classify", "model.json", table, *flags).csv["prediction"] != LABELS).sum())


LABELS = ["low", "low", "high", "high"] * 25


@pytest.fixture
def doses():
    table = pd.DataFrame({"dose": [0.68, 0.69, 0.7, 0.71] * 25, "y": LABELS})
    table.to_csv("dose.csv", index=False)
    (narrow := table.astype({"dose": "float32"})).to_parquet("dose.parquet")
    return narrow


@pytest.mark.parametrize("trained_on", ["dose.csv", "dose.parquet", "an estimator"])
def test_float32_and_text_give_the_same_cut(bdra, doses, trained_on):
    if "." in trained_on:
        bdra("train", trained_on, *TRAIN, "--method", "adrs")
    else:
        ADRSClassifier().fit(doses[["dose"]], doses["y"]).save("model.json")
    assert json.loads(Path("model.json").read_text())["model"]["features"][0]["cuts"] == [0.7]
    assert (wrong(bdra, "dose.csv"), wrong(bdra, "dose.parquet")) == (0, 0)


def test_the_file_keeps_units_and_value_labels(bdra):
    rows = "".join(f"{n % 15} kg,{'heavy' if n % 15 > 8 else 'light'}\n" for n in range(60))
    Path("kg.csv").write_text(f"weight,y\n{rows}")
    Path("lb.csv").write_text("weight\n11 lb\n3 lb\n")
    bdra("train", "kg.csv", *TRAIN)
    refusal = bdra("classify", "model.json", "lb.csv", status=2).err
    assert "line 2 has '11 lb' in column 'weight', where a number in 'kg' is expected" in refusal

    codes = pd.DataFrame({"x": [1.0, 1, 2, 2] * 25, "y": [0.0, 0, 1, 1] * 25})
    labels = {"x": {1: "few", 2: "many"}, "y": {0: "low", 1: "high"}}
    pyreadstat.write_sav(codes, "t.sav", variable_value_labels=labels)
    codes.to_csv("codes.csv", index=False)
    bdra("train", "t.sav", *TRAIN)
    assert wrong(bdra, "codes.csv") == 0
    assert "100 labelled rows: 0.0%" in bdra("classify", "model.json", "codes.csv").err


@pytest.mark.slow
def test_test_rows_are_read_and_warned_of_as_classify_does(bdra):
    table = pd.DataFrame({"region": [1, 2, 3, 4] * 25, "y": LABELS})
    table.to_csv("codes.csv", index=False)
    table.assign(region=[None, 9, *table["region"][2:]]).to_csv("floats.csv", index=False)
    flags = "codes.csv", "--target", "y", "--categorical", "region", "--test-path", "floats.csv"
    done = bdra("evaluate", *flags, "--json")
    assert done.json["error"] <= 0.02
    warning = "training did not have them in 'region': '9.0'."
    assert warning in done.err
    assert warning in bdra("compare", *flags, "--repeats", 1).err


def test_row_names_of_sorted_rows_do_not_pass_for_a_feature(bdra):
    noise = np.random.default_rng(1).normal(size=62).round(1)
    pd.DataFrame({"x": noise, "y": sorted("ab" * 31)}).drop([5, 40]).to_csv("t.csv")
    done = bdra("evaluate", "t.csv", "--target", "y", "--json", "--method", "adrs")
    assert "Left out 'column1' (row numbers)" in done.err
    assert done.json["error"] == pytest.approx(0.5, abs=0.1)
    asked = bdra("evaluate", "t.csv", "--target", "y", "--json", "--holdout=1", "--method=adrs")
    assert (asked.json["error"] > 0.9, "too high" in asked.err) == (True, True)


@pytest.mark.slow
def test_a_class_with_too_few_rows_is_warned_of(bdra):
    table = students(60)
    table.assign(result=["odd", *table["result"][1:]]).to_csv("t.csv", index=False)
    for command in ("evaluate", "compare"):
        done = bdra(command, "t.csv", "--target", "result", "--repeats", 2)
        assert "to both learn and test the class 'odd' (1 row)" in done.err + done.out


@pytest.mark.parametrize("pattern", ["", "/*.csv"])
@pytest.mark.slow
def test_a_folder_that_fits_in_memory_gets_a_files_splits(bdra, pattern):
    students(90).to_csv("t.csv", index=False)
    place = write_parts(students(90), [30, 60], "csv") + pattern
    asked = "--target", "result", "--json"
    assert bdra("evaluate", place, *asked).json == bdra("evaluate", "t.csv", *asked).json
    found = [bdra("compare", each, *asked, "--repeats", 3).json for each in (place, "t.csv")]
    assert len({tuple(method["error"] for method in each["methods"]) for each in found}) == 1
    assert Path("parts-0-report").is_dir()


def test_transpose_is_a_flag_of_training_and_of_classify(bdra):
    genes = np.random.default_rng(0).normal(size=(100, 3)).round(2)
    genes[:, 1] = np.where(np.array(LABELS) == "low", -1, 1)
    pd.DataFrame(genes).add_prefix("G").assign(y=LABELS).T.add_prefix("S").to_csv("t.csv")
    bdra("train", "t.csv", *TRAIN, "--transpose")
    assert "'G1' is a row" in bdra("classify", "model.json", "t.csv", status=2).err
    assert wrong(bdra, "t.csv", "--transpose") == 0


def test_a_saved_estimator_predicts_as_the_estimator_does():
    y = np.array(LABELS)
    for column in (
        pd.cut([1, 2, 8, 9] * 25, [0, 5, 10]),
        pd.Categorical([1.0, 1.0, 2.0, 2.0] * 25),
        ["NA", "NA", "EU", "EU"] * 25,
    ):
        for name in ("x", 7):
            ADRSClassifier().fit(frame := pd.DataFrame({name: column}), y).save("model.json")
            assert load_model("model.json").predict(frame).tolist() == LABELS


@pytest.mark.slow
def test_piped_output_is_utf8_whatever_the_systems_code_page(bdra):
    pd.DataFrame({"x": [1, 2] * 20, "y": ["Київ", "東京"] * 20}).to_csv("t.csv", index=False)
    bdra("train", "t.csv", *TRAIN)
    command = [sys.executable, "-m", "bdra_scheduler", "show", "model.json"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "東京" in printed.decode()
