"""What users stored with any release opens whole in this one."""

import contextlib
import json
import os
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import load_model
from bdra.models.file import VERSION
from bdra_db.schema import REVISION

STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def _stored(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    Path("results.sqlite").rename("bdra.db")


def assert_holds(found, file):
    expected = pd.read_csv(file, keep_default_na=False, na_values="")
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_dtype=False)


def in_todays_words(report):
    verdict = [
        each.replace(" points", " percentage points").replace("-0.0 ", "0.0 ")
        for each in report["verdict"]
    ]
    return report | {"verdict": verdict}


def test_todays_formats_are_among_those_kept():
    assert (STORED / f"database-{REVISION}-classifier-{VERSION}").is_dir()


@pytest.mark.usefixtures("_stored")
@pytest.mark.slow
def test_a_database_gives_its_results_and_its_report(bdra):
    assert_holds(bdra("export", "s").csv, "export.csv")
    assert len(bdra("report", "s", "--metric", "auc", "--json").json["pairs"]) == 6
    assert "24 results" in bdra("check", "s.toml").out


@pytest.mark.usefixtures("_stored")
@pytest.mark.libraries
def test_a_classifier_predicts_as_it_did(bdra):
    assert_holds(bdra("classify", "model.json", "students.csv").csv, "classified.csv")
    frame = pd.read_csv("students.csv", keep_default_na=False, na_values="")
    explained = load_model("model.json").explain(frame).astype({"prediction": str, "rule": str})
    assert (explained["unusual"] == "").all()
    assert_holds(explained.assign(row=frame.index + 1, unusual=np.nan), "classified.csv")


@pytest.mark.usefixtures("_stored")
@pytest.mark.many_cases
def test_a_database_of_a_newer_release_is_refused_untouched(bdra):
    with sqlite3.connect("bdra.db") as database:
        database.execute("UPDATE bdra_version SET version_num = '9999'")
    before = Path("bdra.db").read_bytes()
    for command in (["run", "s.toml"], ["status"], ["migrate"], ["delete", "s"]):
        assert "newer bdra" in bdra(*command, status=2).err
    assert Path("bdra.db").read_bytes() == before


@pytest.mark.usefixtures("_stored")
def test_a_classifier_that_is_saved_again_is_the_same(bdra):
    load_model("model.json").save("again.json")
    assert_holds(bdra("classify", "again.json", "students.csv").csv, "classified.csv")


def test_the_rules_of_an_older_file_show_the_range_that_they_hide(bdra):
    shutil.copytree(STORED / "database-0001-classifier-1", ".", dirs_exist_ok=True)
    rules = bdra("show", "model.json", "--format", "csv").csv
    assert (rules["lowest"] < rules["highest"]).any()
    surest = pd.read_csv("classified.csv").filter(like="p_").max(axis=1)
    assert (
        rules["lowest"].min()
        <= surest.min() + 1e-12
        < surest.max()
        <= rules["highest"].max() + 1e-12
    )
    assert "range" in bdra("show", "model.json").out.splitlines()[1]


@pytest.mark.usefixtures("_stored")
def test_the_sql_of_a_classifier_gives_what_it_predicted():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv("students.csv", keep_default_na=False, na_values="").to_sql("t", database)
        found = database.execute(f"SELECT {load_model('model.json').to_sql()} FROM t").fetchall()
    assert [label for (label,) in found] == pd.read_csv("classified.csv")["prediction"].tolist()


def test_a_first_version_file_reads_float32_as_its_release_did():
    """Trained on float32, it could cut at 0.7 to put 0.699999988 below and 0.800000012 above."""
    content = json.loads((STORED / "database-0001-classifier-1/model.json").read_text())
    content["features"] = [{"name": "hours", "cuts": [0.7], "categories": [], "levels": [0, 1, -1]}]
    content["cells"] = [{"levels": [0], "rows": [9, 0]}, {"levels": [1], "rows": [0, 9]}]
    Path("model.json").write_text(json.dumps(content))
    load_model("model.json").save("again.json")
    rows = pd.DataFrame({"hours": [0.7, 0.8]}, dtype="float32")
    for file in ("model.json", "again.json"):
        assert load_model(file).predict(rows).tolist() == ["fail", "pass"]


@pytest.mark.torch
@pytest.mark.usefixtures("inline")
def test_every_form_of_key_finds_its_results_again(bdra):
    """The last release before the keys changed wrote a comparison, and a sweep with every form."""
    shutil.copytree(Path(__file__).with_name("keys-0003"), ".", dirs_exist_ok=True)
    Path("results.sqlite").rename("bdra.db")
    for name in ("forms", "students"):
        found = bdra("report", name, "--json").json
        expected = json.loads(Path(f"{name}.json").read_text())
        assert found["results"] == found["expected"] == expected["results"]
        assert found["verdict"] == in_todays_words(expected)["verdict"]
    os.environ["BDRA_OWNER"] = "analyst"
    asked = "students.csv", "--target", "result", "--drop", "w", "--repeats", 5
    before = bdra("export", "students").csv
    assert "The version of boosting has changed" in bdra("compare", *asked).err
    is_reused = bdra("export", "students").csv["train_seconds"] == before["train_seconds"]
    assert is_reused.tolist() == (~before["model"].isin(["boosting", "scorecard"])).tolist()
    Path("forms.toml").write_text(Path("forms.toml").read_text().rpartition("[[models]]")[0])
    before = bdra("export", "forms").csv.query("dataset == 'students'")
    assert "The data of timed has changed" in bdra("run", "forms.toml").err  # It has more cuts.
    after = bdra("export", "forms").csv.query("dataset == 'students'")
    assert {*after["train_seconds"]} < {*before["train_seconds"]}  # All but sklearn's.


@pytest.fixture
def _equal_priors():
    """Written by the last release whose probabilities under equal priors were no rates."""
    shutil.copytree(Path(__file__).with_name("equal-priors-0003"), ".", dirs_exist_ok=True)
    Path("results.sqlite").rename("bdra.db")
    os.environ["BDRA_OWNER"] = "analyst"


@pytest.mark.usefixtures("_equal_priors")
def test_a_table_with_equal_priors_keeps_its_classes_and_gives_rates(bdra):
    found = bdra("classify", "model.json", "students.csv").csv
    before = pd.read_csv("classified.csv")
    assert found[["prediction", "rule"]].equals(before[["prediction", "rule"]])
    share = (pd.read_csv("students.csv")["result"] == "fail").mean()
    assert found["p_fail"].mean() == pytest.approx(share, abs=0.02)
    assert before["p_fail"].mean() > share + 0.1


@pytest.mark.slow
@pytest.mark.usefixtures("_equal_priors", "inline")
def test_only_the_results_with_equal_priors_are_computed_again(bdra):
    def n_results():
        with contextlib.closing(sqlite3.connect("bdra.db")) as database:
            return database.execute("SELECT COUNT(*) FROM results").fetchone()[0]

    before = bdra("export", "s", "--predictions").csv
    assert bdra("report", "s", "--json").json["results"] == n_results() == 8
    assert "The version of adrs with equal priors has changed" in bdra("run", "s.toml").err
    assert n_results() == 8 + 4
    assert bdra("export", "s", "--predictions").csv["prediction"].equals(before["prediction"])


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("*/methods/*.json")), ids=lambda file: file.stem
)
@pytest.mark.libraries
def test_a_classifier_of_any_method_predicts_as_it_did(bdra, file):
    assert_holds(
        bdra("classify", file, file.parents[1] / "students.csv").csv, file.with_suffix(".csv")
    )


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("*/numbers/*.json")), ids=lambda file: file.stem
)
@pytest.mark.libraries
def test_a_model_of_a_number_predicts_as_it_did(bdra, file):
    found = bdra("predict", file, file.with_name("new.csv")).csv.astype({"prediction": float})
    assert_holds(found, file.with_suffix(".csv"))


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("*/derived/*.json")), ids=lambda file: file.stem
)
@pytest.mark.libraries
def test_a_model_of_dates_and_text_predicts_as_it_did_and_keeps_its_promise(bdra, file):
    found = bdra("predict", file, file.with_name("new.csv"), "--reasons", 2).csv
    assert_holds(found, file.with_suffix(".csv"))
    assert load_model(file).promise.scores


@pytest.mark.slow
def test_a_report_of_the_first_releases_results_says_that_it_noted_no_libraries(bdra):
    shutil.copy(STORED / "database-0001-classifier-1/results.sqlite", "bdra.db")
    bdra("report", "s")
    assert "libraries that were not recorded" in Path("s-report/methods.txt").read_text()
