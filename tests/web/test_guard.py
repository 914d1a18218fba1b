import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from bdra_db.comparisons import Comparison
from bdra_scheduler.web import limits
from tests.servers import ROOT

READS = "/", "/sweeps", "/page.js", "/models/a", "/nowhere", "/docs"
FOR_PROGRAMS = "/api/sweeps", "/api/sweeps/a/model", "/api/nowhere", "/metrics", "/openapi.json"
OURS = {"Origin": "http://localhost:8000"}


@pytest.mark.parametrize("given", [None, "Bearer wrong", "Bearer ", "Basic secret", "secret"])
@pytest.mark.libraries
def test_nothing_but_health_answers_without_the_token(serving, given):
    client, headers = serving(signed_in=False), {"Authorization": given} if given else {}
    for path in (*READS, *FOR_PROGRAMS, "/api/sweeps?token=secret", "/?token=wrong", "/?token=é"):
        for method in ("GET", "POST"):
            assert client.request(method, path, headers=headers).status_code == 401, path
    assert client.get("/healthz", headers=headers).status_code == 200


def test_the_link_gives_a_cookie_that_scripts_and_other_sites_cannot_use(serving):
    client = serving(signed_in=False)

    answer = client.get("/sweeps?token=secret")

    assert (answer.status_code, answer.headers["location"]) == (303, "/sweeps")
    cookie = answer.headers["set-cookie"]
    assert all(part in cookie for part in ("HttpOnly", "SameSite=lax"))
    assert not re.search("secret|Secure", cookie)
    assert client.get("/api/sweeps").json() == {"sweeps": []}
    assert client.post("/sweeps/a/cancel", headers=OURS).status_code == 303
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://localhost:8001"},
        OURS | {"Sec-Fetch-Site": "same-site"},
    ):
        assert client.post("/sweeps/a/cancel", headers=headers).status_code == 403
    behind_tls = client.get("/?token=secret", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in behind_tls.headers["set-cookie"]


def test_signing_in_never_leads_to_another_site(serving):
    answer = serving(signed_in=False).get("http://localhost:8000//other.example/?token=secret")
    assert answer.headers["location"] == "/other.example/"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost", "127.0.0.1:80", "[::1]:80", "BDRA.example:443")),
        *((host, 400) for host in ("other.example", "localhost.other.example", "a@localhost", "[")),
    ],
)
def test_the_host_is_checked(serving, host, status):
    assert serving().get("/api/sweeps", headers={"Host": host}).status_code == status


def test_pages_may_load_nothing_from_elsewhere(serving):
    for answer in (serving().get("/"), serving(signed_in=False).get("/")):
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert not re.search(r'(src|href|action)="(?!/[^/]|/"|data:)', answer.text)


def test_a_body_past_its_limit_is_refused_whether_or_not_it_states_its_length(serving, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 2000)
    monkeypatch.setattr(limits, "BODY_BYTES", 100)
    client, form = serving(), {"Content-Type": "multipart/form-data; boundary=b"}
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'

    for path in ("/api/comparisons", "/uploads"):
        assert client.post(path, files={"file": ("a.csv", "1" * 2000)}).status_code == 413
        assert (
            client.post(path, content=iter([start, b"1" * 2000]), headers=form).status_code == 413
        )
    assert client.post("/api/models/a/classify", content="1" * 101, headers=form).status_code == 413
    assert not [*(client.app.state.site.folder.path / "uploads").iterdir()]


def test_a_comparison_past_the_limit_is_refused_and_a_waiting_one_has_a_status(
    serving, monkeypatch
):
    monkeypatch.setattr(limits, "WAITING_COMPARISONS", 1)
    client, fields = serving(), {"target": ["b"]}
    waiting = Comparison(name="first", upload="a", file="a.csv", fields=fields, expected=9)
    client.app.state.site.comparisons.add(waiting)

    answer = client.post("/api/comparisons", files={"file": ("a.csv", "a,b")}, data=fields)

    assert (answer.status_code, answer.headers["retry-after"]) == (429, "60")
    status = client.get("/api/sweeps/first").json()
    assert (status["state"], status["results"], status["expected"]) == ("waiting", 0, 9)
    assert 'bdra_comparisons{state="waiting"} 1.0' in client.get("/metrics").text


@pytest.mark.parametrize(
    "option", ["test_path", "test-path", "save", "out", "db", "broker", "data", "method", "file"]
)
@pytest.mark.libraries
def test_a_request_cannot_name_a_path_a_server_or_code(serving, option):
    client, fields = serving(), {"target": "b", option: "elsewhere"}
    answer = client.post("/api/comparisons", files={"file": ("a.csv", "a,b")}, data=fields)
    assert answer.status_code == 422
    assert option.replace("-", "_") in answer.json()["detail"]
    assert not [*(client.app.state.site.folder.path / "uploads").iterdir()]


@pytest.mark.parametrize("name", ["%2E%2E", "%2E", "%00", "a%0Ab"])
@pytest.mark.slow
def test_a_name_is_never_a_path(serving, name):
    """Sound records lie where the name would lead, so only the check of the name hides them."""
    shutil.copytree(ROOT / "tests/release/web-folders/1/bdra-web", "bdra-web")
    client = serving()
    [upload] = Path("bdra-web/uploads").iterdir()
    comparison = Path("bdra-web/comparisons/students")
    pages = {
        "/uploads/{}": upload,
        "/api/sweeps/{}": comparison,
        "/api/sweeps/{}/model": comparison,
        "/sweeps/{}/delete": comparison,
    }
    for page, record in pages.items():
        if name != "%00":  # No folder can have that name.
            shutil.copytree(record, record.parent / unquote(name), dirs_exist_ok=True)
        assert client.get(page.format(record.name)).status_code == 200
        assert client.get(page.format(name)).status_code == 404


def test_a_damaged_record_stops_nothing_else(serving):
    (damaged := Path("bdra-web/comparisons/a")).mkdir(parents=True)
    (damaged / "comparison.json").touch()
    client = serving()
    assert [client.get(path).status_code for path in ("/", "/sweeps", "/sweeps/a")] == [
        200,
        200,
        404,
    ]
