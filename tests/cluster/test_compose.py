import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.cluster.compose import Stack, resolve
from tests.conftest import require_program
from tests.servers import ROOT, wait_for
from tests.tables import ANN, model, write_sweep


@pytest.fixture(autouse=True)
def _programs():
    for name in ("docker-compose", "redis-server", "initdb"):
        require_program(name)


def test_the_file_is_valid_scales_and_opens_no_port_to_the_network():
    services = resolve("gpu", "cli")
    assert set(resolve()) == set(services) - {"gpu-worker", "cli"}
    for service in services.values():
        assert service["command"]
        assert "container_name" not in service
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
        if build := service.get("build"):
            assert Path(build["context"], build["dockerfile"]) == ROOT / "worker/Dockerfile"
    assert services["gpu-worker"]["deploy"]["resources"]["reservations"]["devices"]


def test_its_commands_run_a_sweep_that_flower_shows_and_a_backup_restores(
    tmp_path, gate, browser, bdra
):
    os.environ |= {"BDRA_ALLOW": "troubles", "BDRA_LEASE_SECONDS": "6"}
    sweep = write_sweep(ANN + model("troubles.Waits", file=str(gate)), name="a<b>c")
    with contextlib.closing(Stack(tmp_path)) as stack:
        stack.up(workers=2)
        secrets = [stack.secret(name) for name in ("postgres", "redis", "flower")]
        stack.run("secrets")
        assert len({*secrets, stack.secret("flower")}) == 3
        address = f"http://127.0.0.1:{stack.flower_port}"
        stranger = browser.new_context().request
        assert [stranger.get(address + page).status for page in ("/tasks", "/healthcheck")] == [
            401,
            200,
        ]

        run = stack.start("cli", "run", str(sweep))
        wait_for(lambda: len(list(Path().glob("waiting-*"))) == 2)
        gate.unlink()
        assert run.wait() == 0

        login = {"username": "bdra", "password": secrets[2]}
        tab = browser.new_context(http_credentials=login).new_page()
        tab.goto(f"{address}/tasks")
        tab.get_by_text("a<b>c: students, none+Waits, iterations 0-1").wait_for()
        assert Path("a<b>c-report/report.html").exists()
        assert json.loads(stack.run("cli", "status", "a<b>c", "--json"))["results"] == 12
        logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
        assert not any(secret in logs for secret in secrets)

        restored = stack.postgres.new_database()
        old, new = (url.replace("+psycopg", "") for url in (stack.url, restored))
        dump = subprocess.check_output([require_program("pg_dump"), "--format=custom", old])
        restore = [require_program("pg_restore"), "--clean", "--if-exists", "--dbname", new]
        bdra("migrate", "--db", restored)
        subprocess.run(restore, input=dump, check=True)
        bdra("migrate", "--db", restored)
        assert bdra("export", "a<b>c", "--db", restored).out == stack.run("cli", "export", "a<b>c")
