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
def test_a_database_gives_its_results_and_its_report(bdra):
    assert_holds(bdra("export", "s").csv, "export.csv")
    assert len(bdra("report", "s", "--metric", "auc", "--json").json["pairs"]) == 6
    assert "24 results" in bdra("check", "s.toml").out


@pytest.mark.usefixtures("_stored")
def test_a_classifier_predicts_as_it_did(bdra):
    assert_holds(bdra("classify", "model.json", "students.csv").csv, "classified.csv")
    frame = pd.read_csv("students.csv", keep_default_na=False, na_values="")
    explained = load_model("model.json").explain(frame).astype({"prediction": str, "rule": str})
    assert_holds(explained.assign(row=frame.index + 1), "classified.csv")


@pytest.mark.usefixtures("_stored")
def test_a_database_of_a_newer_release_is_refused_untouched(bdra):
    with sqlite3.connect("bdra.db") as database:
        database.execute("UPDATE bdra_version SET version_num = '9999'")
    before = Path("bdra.db").read_bytes()
    for command in (["run", "s.toml"], ["status"], ["migrate"], ["delete", "s"]):
        assert "newer bdra" in bdra(*command, status=2).err
    assert Path("bdra.db").read_bytes() == before
