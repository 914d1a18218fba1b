"""What users stored with any release opens whole in this one."""

import shutil
import sqlite3
from pathlib import Path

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
    assert_holds(explained.assign(row=frame.index + 1), "classified.csv")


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
    assert (
        bdra("show", "model.json", "--format", "sql").out
        == Path(__file__).with_name("released.sql").read_text()
    )


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("*/methods/*.json")), ids=lambda file: file.stem
)
@pytest.mark.libraries
def test_a_classifier_of_any_method_predicts_as_it_did(bdra, file):
    assert_holds(
        bdra("classify", file, file.parents[1] / "students.csv").csv, file.with_suffix(".csv")
    )


@pytest.mark.slow
def test_a_report_of_the_first_releases_results_says_that_it_noted_no_libraries(bdra):
    shutil.copy(STORED / "database-0001-classifier-1/results.sqlite", "bdra.db")
    bdra("report", "s")
    assert "libraries that were not recorded" in Path("s-report/methods.txt").read_text()
