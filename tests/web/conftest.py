import contextlib

import pytest
from fastapi.testclient import TestClient

from bdra_scheduler.web import app
from bdra_scheduler.web.comparisons import Comparisons
from bdra_scheduler.web.folder import Folder
from bdra_scheduler.web.models import Models
from bdra_scheduler.web.site import Site
from bdra_scheduler.workflows import jobs
from tests.web.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with contextlib.closing(Service(tmp_path_factory.mktemp("service"))) as started:
        yield started
    assert "Traceback" not in started.log


@pytest.fixture
def serving(tmp_path):
    """The application in this process, for what needs no errand. Its token is "secret"."""

    def client(*model_files, signed_in=True):
        jobs.prepare()
        folder = Folder(tmp_path / "bdra-web")
        site = Site(
            folder, Comparisons(folder, 1), Models([tmp_path / each for each in model_files])
        )
        return TestClient(
            app.create(site, "secret", ["bdra.example"]),
            "http://localhost:8000",
            headers={"Authorization": "Bearer secret"} if signed_in else {},
            follow_redirects=False,
        )

    return client
