"""A folder that any release's service wrote opens whole in this one."""

import contextlib
import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from bdra.errors import InputError
from bdra_db.comparisons import Comparison
from bdra_scheduler.web import limits
from tests.servers import ROOT
from tests.web.service import Service, wait_until_done

FOLDERS = ROOT / "tests/release/web-folders"


def copy(kept):
    """Those of layout 1 need no database. Later ones come with theirs."""
    shutil.copytree(kept / "bdra-web", "bdra-web")
    if (kept / "results.sqlite").exists():
        shutil.copy(kept / "results.sqlite", "bdra.db")


def having(name):
    found = sorted(each.parent for each in FOLDERS.glob(f"*/{name}"))
    return pytest.mark.parametrize("kept", found, ids=lambda folder: folder.name)


@having("classified.csv")
@pytest.mark.slow
def test_a_comparison_keeps_its_pages_files_and_predictions(kept, serving):
    copy(kept)
    serving()  # What one start has upgraded, the next must open.
    client, place = serving(), Path("bdra-web/comparisons/students")
    [table] = Path("bdra-web").glob("uploads/*/file/students.csv")

    headline = json.loads((place / "shown.json").read_text())["sentences"][0]
    assert f"<h1>{headline}</h1>" in client.get("/sweeps/students").text
    assert "80 rows" in client.get(f"/uploads/{table.parents[1].name}").text
    for file in ("result.json", "report.html", "model.json"):
        served = client.get(f"/api/sweeps/students/{Path(file).stem}")
        assert served.content == (place / file).read_bytes()
    rows = pd.read_csv(table, keep_default_na=False).to_dict("records")
    found = client.post("/api/models/students/classify", json={"rows": rows}).json()["rows"]
    expected = pd.read_csv(kept / "classified.csv")["prediction"]
    assert [each["prediction"] for each in found] == expected.tolist()


@having("states.json")
@pytest.mark.server
@pytest.mark.timeout(900)
def test_unfinished_comparisons_keep_their_states_and_go_on(kept, serving, tmp_path):
    copy(kept)
    client, states = serving(), json.loads((kept / "states.json").read_text())

    found = client.get("/api/sweeps").json()["sweeps"]
    assert {each["name"]: each["state"] for each in found} == states
    assert "lack of memory" in client.get("/sweeps/failed").text

    with contextlib.closing(Service(tmp_path)) as service:
        service.client.post("/sweeps/failed/retry")
        for name in ("failed", "queued"):
            wait_until_done(service.client, name)
        assert service.client.get("/api/sweeps/cancelled").json()["state"] == "cancelled"
    assert "Traceback" not in service.log


def test_with_another_database_no_file_is_removed_or_overwritten(serving, monkeypatch):
    copy(FOLDERS / "1")
    serving()
    files = {*Path("bdra-web").rglob("*")}
    monkeypatch.setenv("BDRA_DB", "sqlite:///another.db")
    monkeypatch.setattr(limits, "UNUSED_UPLOAD_SECONDS", -1e9)
    site = serving().app.state.site

    upload = site.folder.add_upload("a.csv", io.BytesIO())
    assert [each.name for each in site.comparisons.store.all()] == ["students"]
    with pytest.raises(InputError, match="is taken"):
        site.comparisons.add(Comparison("students", upload.id, upload.file, {}, 1))

    assert files <= {*Path("bdra-web").rglob("*")}
