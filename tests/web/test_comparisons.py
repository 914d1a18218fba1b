import contextlib
import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.servers import wait_for
from tests.tables import customers, students, with_gaps, write_sweep
from tests.web.service import submit, wait_until_done

pytestmark = pytest.mark.timeout(900)

TABLE = students(100).to_csv(index=False)


def calls(service):
    """They are the children of the process that they are copied from."""
    children = psutil.Process(service.process.pid).children()
    return [call for child in children for call in child.children()]


def test_it_gives_what_the_command_gives_for_the_same_file_and_options(service, bdra, inline):
    table = with_gaps(customers(200))
    table.to_csv("churn.csv", index=False, sep=";", decimal=",")
    options = {"target": "Outcome", "drop": "noise", "cost": "left=1.5", "columns": 4, "repeats": 5}
    client = service.client

    answer = submit(client, Path("churn.csv").read_bytes(), "../../churn.csv", **options)

    assert answer.status_code == 202
    name = answer.json()["name"]
    for part in ("result", "report", "model"):
        assert client.get(f"/api/sweeps/{name}/{part}").status_code == 409
    wait_until_done(client, name)
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    expected = bdra("compare", "churn.csv", *flags, "--save", "churn.json", "--json").json
    found = client.get(f"/api/sweeps/{name}/result").json()
    assert found.keys() == expected.keys()
    for key in ("recommended", "curve", "checks", "warnings", "pairs"):
        assert found[key] == expected[key]
    assert client.get(f"/api/sweeps/{name}/model").content == Path("churn.json").read_bytes()
    assert "<h1>To predict outcome" in client.get(f"/api/sweeps/{name}/report").text
    status = bdra("status", name, "--json", "--db", f"sqlite:///{service.folder}/bdra.db").json
    assert client.get(f"/api/sweeps/{name}").json() == status
    assert status["state"] == "done"
    assert name in [each["name"] for each in client.get("/api/sweeps").json()["sweeps"]]
    rows = json.loads(table[:20].to_json(orient="records"))
    predicted = client.post(f"/api/models/{name}/classify", json={"rows": rows}).json()["rows"]
    classified = bdra("classify", "churn.json", "churn.csv").csv
    assert [row["prediction"] for row in predicted] == classified["prediction"][:20].tolist()
    assert submit(client, TABLE, target="result", name=name).status_code == 422
    client.post(f"/sweeps/{name}/retry")  # As from a page that was left open.
    assert client.get(f"/api/sweeps/{name}").json()["state"] == "done"
    again = (
        client.get(f"/sweeps/{name}").text.partition("Change the question")[0].rpartition('href="')
    )
    assert 'value="drop:noise" selected' in client.get(again[2].partition('"')[0]).text


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TABLE, {"target": "resul"}),
        (TABLE, {"target": "height", "metric": "auc"}),
        (TABLE, {"target": "result", "cost": "absent=2"}),
        (TABLE, {"target": "result", "metric": "luck"}),
        ("", {"target": "result"}),
        (b"PK\x03\x04 cut short", {"target": "result"}),
    ],
    ids=["no target", "AUC of a number", "no class", "no metric", "empty", "broken"],
)
def test_a_bad_file_or_option_gets_the_commands_message(service, bdra, content, options):
    Path("students.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    before = {*service.folder.glob("bdra-web/uploads/*")}

    answer = submit(service.client, content, **options)

    assert answer.status_code == 422
    assert (
        f"bdra: {answer.json()['detail']}\n"
        == bdra("compare", "students.csv", *flags, status=2).err
    )
    assert {*service.folder.glob("bdra-web/uploads/*")} == before


def test_choices_outlast_a_misreading_and_go_with_their_columns(service):
    client, chosen = service.client, {"target": "result", "column": "drop:height"}
    question = client.post("/uploads", files={"file": ("परीक्षा.csv", TABLE)}).headers["location"]

    def read(**fields):
        return client.post(f"{question}/reading", data=fields, follow_redirects=True).text

    misread = read(**chosen, encoding="wrong")
    assert "परीक्षा.csv could not be read" in misread
    assert "There is no encoding" in misread
    carried = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', misread))
    assert 'value="drop:height" selected' in read(**carried)
    assert 'name="drop"' not in read(**chosen, header="false")
    refused = client.post(question, data=chosen | {"cost-label": "pass", "cost-times": ""})
    assert "Give both an outcome and a number" in refused.text
    assert 'value="drop:height" selected' in refused.text


def test_a_sweep_from_the_terminal_is_listed_reported_and_deleted(service, bdra, inline):
    os.environ["BDRA_DB"] = f"sqlite:///{service.folder}/bdra.db"
    expected, client = bdra("run", write_sweep(name="a <b>?"), "--json").json, service.client
    path = "/sweeps/a%20%3Cb%3E%3F"

    assert client.get(f"/api{path}/result").json() == expected
    assert expected["verdict"][-1][:20] in client.get(f"/api{path}/report").text
    assert "has no model" in client.get(f"/api{path}/model").json()["detail"]
    assert f'<a href="{path}">a &lt;b&gt;?</a>' in client.get("/sweeps").text
    assert "Read the report" in client.get(path).text
    assert client.post(f"{path}/delete").status_code == 303
    assert client.get(f"/api{path}").status_code == 404


def test_a_comparison_whose_process_dies_fails_alone_and_the_next_has_its_turn(service):
    client = service.client
    first, second = (
        submit(client, TABLE, target="result", repeats=n).json()["name"] for n in (2000, 2001)
    )
    wait_for(lambda: client.get(f"/api/sweeps/{first}").json()["tasks"]["waiting"])
    assert "behind 1 comparison" in client.get(f"/sweeps/{second}").text

    [call] = calls(service)
    call.kill()

    wait_for(lambda: client.get(f"/api/sweeps/{second}").json()["tasks"]["running"])
    assert "lack of memory" in client.get(f"/sweeps/{first}").text
    assert "lack of memory" in client.get(f"/api/sweeps/{first}/result").json()["detail"]
    for name in (first, second):
        client.post(f"/sweeps/{name}/delete")
    wait_for(lambda: not calls(service))
    assert not {first, second} & {
        each["name"] for each in client.get("/api/sweeps").json()["sweeps"]
    }


def test_a_port_that_is_taken_and_a_file_that_is_no_model_are_named(bdra):
    with contextlib.closing(socket.create_server(("127.0.0.1", 0))) as taken:
        assert "--port" in bdra("serve", "--port", taken.getsockname()[1], status=2).err
    assert "absent.json" in bdra("serve", "--port", 0, "--model", "absent.json", status=2).err


def test_schemathesis_finds_no_server_error(service):
    """It is run on a model that exists too, or every row would meet a 404."""
    name = submit(service.client, TABLE, target="result", repeats=2).json()["name"]
    wait_until_done(service.client, name)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{service.address}/openapi.json",
    ]
    command += ["--header", f"Authorization: Bearer {service.token}", "--seed", "0"]
    command += [
        "--checks",
        "not_a_server_error,response_schema_conformance",
        "--max-examples",
        "15",
    ]
    command += ["--request-timeout", "120", "--suppress-health-check", "all"]
    settings = os.environ | {"NO_PROXY": "127.0.0.1"}

    subprocess.run(command, check=True, env=settings)
    Path("schemathesis.toml").write_text(f'[parameters]\n"path.name" = "{name}"\n')
    named = "--include-path-regex", "name", "--exclude-method", "DELETE"
    subprocess.run([*command, *named], check=True, env=settings)

    assert 'route="/api/models/{name}/classify",status="422"' in service.client.get("/metrics").text


def test_every_reply_has_a_schema(serving):
    described = serving().get("/openapi.json").json()
    for path, methods in described["paths"].items():
        for operation in methods.values():
            for status, reply in operation["responses"].items():
                schemas = [each["schema"] for each in reply.get("content", {}).values()]
                assert (bool(schemas) and all(schemas)) == (status != "204"), (path, status)


def test_a_program_may_repeat_any_request(service):
    client, options = service.client, {"target": "result", "repeats": 1999}
    name = submit(client, TABLE, **options).json()["name"]
    uploads = {*service.folder.glob("bdra-web/uploads/*")}

    assert submit(client, TABLE, **options).json()["name"] == name
    assert {*service.folder.glob("bdra-web/uploads/*")} == uploads
    for _ in range(2):
        assert client.post(f"/api/sweeps/{name}/cancel").json()["state"] == "cancelled"
    assert name not in [each["name"] for each in client.get("/api/models").json()["models"]]
    assert submit(client, TABLE, **options).json()["name"] == name
    assert state_of(service, name) in ("waiting", "running")
    other = submit(client, TABLE.replace("Club", "Choir"), **options).json()["name"]
    assert other != name
    for each in (other, name, name):
        assert client.delete(f"/api/sweeps/{each}").status_code == 204
        assert client.get(f"/api/sweeps/{each}").status_code == 404


def test_a_comparison_from_the_terminal_has_its_page_and_its_models(service, bdra, inline):
    os.environ["BDRA_DB"] = f"sqlite:///{service.folder}/bdra.db"
    customers(300).to_csv("typed.csv", index=False)
    flags = "--target", "outcome", "--repeats", 4, "--save", "typed.json", "--json"
    found, client = bdra("compare", "typed.csv", *flags).json, service.client
    smallest = found["alternatives"][0]
    bdra("train", "--comparison", "typed", "--columns", len(smallest["columns"]), "--out", "k.json")

    assert "<h1>To predict outcome, use " in client.get("/sweeps/typed").text
    assert {"name": "typed", "source": "comparison"} in client.get("/api/models").json()["models"]
    assert not smallest["recommended"]
    for name, file in (("typed", "typed.json"), (f"typed@{smallest['key']}", "k.json")):
        assert client.get(f"/api/models/{name}/file").content == Path(file).read_bytes()
    assert client.get("/api/models/typed@forest-99").status_code == 404

    client.delete("/api/sweeps/typed")
    assert client.get("/api/models/typed").status_code == 404
    assert not [*service.folder.glob("bdra-web/cache/*")]


def state_of(service, name):
    return service.client.get(f"/api/sweeps/{name}").json()["state"]


def test_the_terminal_sees_cancels_retries_and_deletes_a_comparison(service, bdra):
    os.environ["BDRA_DB"] = f"sqlite:///{service.folder}/bdra.db"
    client, uploads = service.client, {*service.folder.glob("bdra-web/uploads/*")}
    submit(client, TABLE, target="result", repeats=2000, name="long")
    submit(client, TABLE, target="result", repeats=2, name="queued")

    queued = bdra("status", "queued", "--json").json
    assert queued == client.get("/api/sweeps/queued").json()
    assert (queued["kind"], queued["state"], queued["expected"] > 0) == ("sweep", "waiting", True)
    bdra("cancel", "queued")
    assert "was cancelled" in client.get("/sweeps/queued").text
    assert "Queued again" in bdra("retry", "queued").out
    assert state_of(service, "queued") == "waiting"

    wait_for(lambda: client.get("/api/sweeps/long").json()["tasks"]["running"])
    bdra("cancel", "long")
    assert bdra("status", "queued", "--watch", "--json").json["state"] == "done"
    assert state_of(service, "long") == "cancelled"
    assert client.get("/api/sweeps/queued/model").status_code == 200

    for name in ("long", "queued"):
        bdra("delete", name)
    wait_for(lambda: {*service.folder.glob("bdra-web/uploads/*")} == uploads)
    assert not (service.folder / "bdra-web/comparisons/queued").exists()
    assert client.get("/api/sweeps/queued/model").status_code == 404
