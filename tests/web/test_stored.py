"""A folder that any release's service wrote opens whole in this one."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.servers import ROOT


@pytest.mark.parametrize(
    "kept", sorted(ROOT.glob("tests/release/web-folders/*")), ids=lambda p: p.name
)
def test_a_comparison_keeps_its_pages_files_and_predictions(kept, serving):
    shutil.copytree(kept / "bdra-web", "bdra-web")
    client, place = serving(), Path("bdra-web/comparisons/students")
    [table] = Path("bdra-web").glob("uploads/*/file/students.csv")

    assert "To predict result" in client.get("/sweeps/students").text
    assert "80 rows" in client.get(f"/uploads/{table.parents[1].name}").text
    for file in ("result.json", "report.html", "model.json"):
        served = client.get(f"/api/sweeps/students/{Path(file).stem}")
        assert served.content == (place / file).read_bytes()
    rows = pd.read_csv(table, keep_default_na=False).to_dict("records")
    found = client.post("/api/models/students/classify", json={"rows": rows}).json()["rows"]
    expected = pd.read_csv(kept / "classified.csv")["prediction"]
    assert [each["prediction"] for each in found] == expected.tolist()
