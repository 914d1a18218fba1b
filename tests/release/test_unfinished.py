"""A database that a release left in the middle of its work opens whole, and the work goes on."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa

from bdra.methods.adrs.method import ADRS
from bdra_db import migrate
from bdra_db.database import Database
from bdra_db.schema import LATER_PIECES, VERSION_TABLE
from bdra_worker import shard_task
from tests.release.store_fixtures import FIT, date_the_parts
from tests.release.test_stored import STORED, assert_holds, in_todays_words
from tests.servers import find_program

ENDED = {"done", "cancelled"}
FOLDERS = sorted(dump.parent for dump in STORED.glob("*/postgresql.sql"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    date_the_parts()


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, folder):
    url = "sqlite:///results.sqlite"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
        restore = [find_program("psql"), "-qv", "ON_ERROR_STOP=1", "--file", "postgresql.sql"]
        subprocess.run([*restore, url.replace("+psycopg", "")], check=True)
        for name in ("export.csv", "report.json"):
            Path(name.replace(".", "-postgresql.")).replace(name)
    os.environ["BDRA_DB"] = url
    yield (opened := Database(url))
    opened.close()


def rows(db, like=None):
    """By table. With ``like``, only the columns that it has."""
    with db.read() as connection:
        (tables := sa.MetaData()).reflect(connection)
        found = {}
        for name in like or set(tables.tables) - {VERSION_TABLE}:
            table = tables.tables[name]
            columns = [table.c[key] for key in like[name][0]] if like and like[name] else [table]
            query = sa.select(*columns).order_by(*table.primary_key)
            found[name] = [dict(row) for row in connection.execute(query).mappings()]
    return found


def without(columns, rows):
    """The rows in an order of their own, less the columns that a migration may restate."""
    return sorted(repr({k: v for k, v in row.items() if k not in columns}) for row in rows)


def assert_reports_as_it_did(bdra):
    def holds(found, expected):
        if isinstance(expected, dict):
            return all(holds(found[key], value) for key, value in expected.items())
        if isinstance(expected, list):
            return all(holds(*pair) for pair in zip(found, expected, strict=True))
        return found == pytest.approx(expected)

    assert_holds(bdra("export", "s").csv, "export.csv")
    expected = in_todays_words(json.loads(Path("report.json").read_text()))
    assert holds(bdra("report", "s", "--json").json, expected)


@pytest.mark.parametrize(
    ("db", "altered"), [("sqlite", False), ("sqlite", True), ("postgresql", False)], indirect=["db"]
)
@pytest.mark.slow
def test_every_row_and_figure_is_kept(db, bdra, next_migration, altered):
    before = rows(db)
    assert {name for name in before if not before[name]} <= {
        "workers",
        *(table.name for table in LATER_PIECES.values()),
        "comparisons",
    }
    if altered:
        next_migration('table.alter_column("owner", nullable=True)')
    migrate.upgrade(db)
    assert migrate.revision(db) == migrate.REVISION
    after = rows(db, like=before)
    for table in before.keys() - {"jobs", "tasks"}:
        assert without({"series"}, after[table]) == without({"series"}, before[table])
    for table, kept in (("jobs", ["id", "kind", "owner"]), ("tasks", ["id", "job_id", "label"])):
        assert pd.DataFrame(after[table])[kept].equals(pd.DataFrame(before[table])[kept])
    assert_reports_as_it_did(bdra)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("db", "command"),
    [("sqlite", ["run", "unfinished.toml"]), ("postgresql", ["retry", "unfinished"])],
    indirect=["db"],
)
def test_the_sweep_goes_on_and_only_what_has_a_new_version_is_computed_again(db, bdra, command):
    before = rows(db)
    [plan] = [job["spec"] for job in before["jobs"] if job["name"] == "unfinished"]
    outdated = plan["versions"].get("adrs") not in (ADRS.version, {"trial": "1", "adrs": "2"})
    assert ("The version of adrs has changed" in bdra("migrate").err) == outdated
    assert bdra("report", "unfinished", status=1).out.startswith("Incomplete")
    assert "has changed" not in bdra(*command).err
    found, expected = bdra("export", "unfinished", "--predictions").csv, pd.read_csv("finished.csv")
    same = (expected[["preprocessor", "model"]] != "adrs").all(axis=1) | (not outdated)
    assert len(found) == len(expected)
    pd.testing.assert_frame_equal(found[same], expected[same], check_dtype=False)
    after = rows(db, like=before)
    assert set(without({"series"}, before["results"])) <= set(without({"series"}, after["results"]))
    if not outdated:
        assert len(after["results"]) == sum(row["iterations"] for row in before["job_series"])
        assert [row["id"] for row in after["tasks"]] == [row["id"] for row in before["tasks"]]


@pytest.mark.slow
def test_the_fit_goes_on_or_says_why_it_starts_again(db, bdra):
    before = rows(db)
    [fit] = [job for job in before["jobs"] if job["kind"] == "fit"]
    bdra("migrate")
    Path("fit.json").unlink()
    told = bdra(*FIT).err
    classified = bdra("classify", "fit.json", "students.csv").csv
    assert (
        classified["prediction"].tolist()
        == pd.read_csv("fit-classified.csv")["prediction"].tolist()
    )
    after = rows(db, like=before)
    assert after["rounds"][: len(before["rounds"])] == before["rounds"] != after["rounds"]
    assert {task["state"] for task in after["tasks"] if task["job_id"] == fit["id"]} <= ENDED
    if shard_task.VERSION in fit["spec"]["about"]:
        assert (len(after["jobs"]), "again" in told) == (len(before["jobs"]), False)
        assert_holds(classified, "fit-classified.csv")
    else:
        assert f"has changed since {fit['name']}, so its rounds are computed again" in told
