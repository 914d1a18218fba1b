import contextlib

import pytest
from fastapi.testclient import TestClient

from bdra_scheduler.web.server import create_app
from bdra_scheduler.web.site import Site
from tests.web.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with contextlib.closing(Service(tmp_path_factory.mktemp("service"))) as started:
        yield started
    assert "Traceback" not in started.log


@pytest.fixture
def serving(tmp_path, request):
    """The application in this process, for what starts no other. Its token is "secret"."""

    def client(*model_files, signed_in=True):
        site = Site.open(tmp_path / "bdra-web", [tmp_path / each for each in model_files], 1)
        request.addfinalizer(site.comparisons.close)
        return TestClient(
            create_app(site, "secret", ["bdra.example"]),
            "http://localhost:8000",
            headers={"Authorization": "Bearer secret"} if signed_in else {},
            follow_redirects=False,
        )

    return client


@pytest.fixture
def tab(service, browser):
    """Signed in. It must meet no script error and no dialog, and ask nothing of another host."""
    from tests.web.browsing import PATIENCE, SIZES  # The install tests run without Playwright.

    context, faults = browser.new_context(viewport=SIZES["desktop"]), []
    context.set_default_timeout(PATIENCE)
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: faults.append(dialog.message))
    tab.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    tab.on("request", lambda asked: service.address in asked.url or faults.append(asked.url))
    tab.goto(service.link)
    yield tab
    context.close()
    assert not faults
