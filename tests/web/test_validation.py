"""Validating a served model, from a program and on the page."""

import contextlib
import os

import pytest

from bdra_scheduler import validate
from tests.scheduler.test_validate import patients, trained
from tests.web.service import Service

pytestmark = pytest.mark.server


def test_a_program_and_a_page_get_what_the_command_gives(tmp_path):
    trained().save("risk.json")
    new = patients(seed=1, signal=0.3)
    files = {"file": ("new.csv", new.to_csv(index=False))}
    with contextlib.closing(Service(tmp_path, "--model", "risk.json")) as service:
        client = service.client
        found = client.post("/api/models/risk/validate", files=files, data={"by": "ward"}).json()
        assert found == validate(trained(), new, by="ward").to_dict()
        assert not os.listdir("bdra-web/uploads")  # noqa: PTH208
        refused = client.post("/api/models/risk/validate", files=files, data={"save": "x.json"})
        assert refused.status_code == 422

        assert "Its promise is this" in client.get("/models/risk/validations").text
        page = client.post("/models/risk/validations", files=files, follow_redirects=True)
        assert "<h1>The model is clearly worse than promised" in page.text
        assert str(tmp_path) not in page.text
        assert client.get(f"{page.url.path}/report").text.startswith("<!DOCTYPE html>")
        wrong = client.post("/models/risk/validations", files=files, data={"by": "nowhere"})
        assert (wrong.status_code, "there is no column" in wrong.text) == (422, True)

        asked = {"rows": [{"age": 999, "height": 150, "ward": "north"}], "reasons": 2}
        [answer] = client.post("/api/models/risk/predict", json=asked).json()["rows"]
        assert (answer["unusual"], answer["reasons"][0]["column"]) == (["age"], "age")
