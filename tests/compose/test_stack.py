"""One stack lives through these in turn: an upgrade, the manual's commands, and then faults."""

import csv
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from bdra import load_model, read_table
from tests.compose.images import docker
from tests.compose.stack import FAULTS
from tests.servers import ROOT, wait_for
from tests.tables import students
from tests.web.service import client_of, submit, wait_until_done

pytestmark = [pytest.mark.compose, pytest.mark.timeout(3600)]

LAST_RELEASE = "8d6de66"
SWEEP = """
resampling = {{ repeats = {repeats} }}
datasets = [{{ name = "sklearn-wine" }}]
preprocessors = [{{ kind = "adrs" }}, {{ kind = "pca" }}]
models = [{models}]
"""
SOAK = """
resampling = {{ repeats = 4 }}
datasets = [{{ name = "sklearn-wine" }}]
preprocessors = [{{ kind = "troubles.Bends", grid = {{ power = {levels} }} }}]
models = [{model}]
"""
"""Four tasks of one result for each level, so that there are many tasks and little to compute."""


def manual(start, page="cluster.md"):
    """The page's block with a command that starts so."""
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text())
    [block] = [each for each in blocks if f"\n{start}" in f"\n{each}"]
    return block


def write(stack, name, repeats, *models):
    (stack.files / f"{name}.toml").write_text(
        SWEEP.format(repeats=repeats, models=",".join(models))
    )
    return f"{name}.toml"


def troubled(kind):
    """While the file of that name is among the user's files."""
    return f'{{ kind = "troubles.{kind}", params = {{ file = "{kind}" }} }}'


@pytest.fixture(scope="module")
def stack(built):
    built.start_servers(as_released=True)
    return built


def dependencies(folder):
    ranges = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
    return {Requirement(each).name for each in ranges}


@pytest.fixture
def last_release(stack):
    """Run a command of it: its source, and what only it needs, come before the image's own."""
    subprocess.run(f"git -C '{ROOT}' archive {LAST_RELEASE} | tar -x", shell=True, check=True)
    if dropped := dependencies(Path()) - dependencies(ROOT):
        install = "pip", "install", "--quiet", "--python-version=3.12", "--target=.", "--no-deps"
        subprocess.run([sys.executable, "-m", "uv", *install, *dropped], check=True)
    Path().chmod(0o755)
    paths = "/old:/old/db:/old/worker:/old/scheduler:/estimators"
    flags = "--no-deps", "--volume", f"{Path.cwd()}:/old:ro", "--env", f"PYTHONPATH={paths}"
    return lambda *arguments: stack.compose("run", *flags, *arguments)


def test_a_sweep_that_the_last_release_began_goes_on_after_an_upgrade(stack, last_release):
    assert "version 0003" in last_release("--rm", "cli", "migrate")
    (gate := stack.files / "Waits").touch()
    sweep = write(stack, "old", 8, '{ kind = "ann", params = { epochs = 50 } }', troubled("Waits"))
    label = "--label", f"outside={stack.project}"
    worker = last_release("--detach", *label, "cli", "worker", "--jobs", 1)
    last_release("--rm", "cli", "submit", sweep)
    wait_for(lambda: stack.tasks("old", "done") and [*stack.files.glob("waiting-*")], 600)
    docker("stop", worker)
    before = last_release("--rm", "cli", "export", "old")
    gate.unlink()

    stack.shell(manual("docker compose --profile cli build"))

    assert stack.finishes_as_a_local_run(sweep, "old")
    kept, found = durations(before), durations(stack.cli("export", "old"))
    assert set() < kept < found, "A result that is computed again takes another time."


def durations(export):
    names = "preprocessor", "model", "iteration", "train_seconds"
    return {tuple(row[name] for name in names) for row in csv.DictReader(export.splitlines())}


def test_the_demo_on_three_workers_gives_the_local_results(stack):
    stack.shell(manual("docker compose up --detach --scale"))
    assert len(wait_for(lambda: len(live := stack.live()) == 3 and live)) == 3
    assert "Python 3.12" in (stack.files / "demo-report/methods.txt").read_text()
    assert stack.finishes_as_a_local_run("demo", "demo")
    assert len({task.worker for task in stack.tasks("demo")}) == 3
    for worker in stack.containers("worker"):  # The engine writes /etc/hostname as one starts.
        kernels = "exec", worker, "find", "/tmp/numba", "-name", "*.nbc"
        assert docker(*kernels)
        assert not docker(*kernels, "-newer", "/etc/hostname"), "The image lacks these."
    told = stack.shell(manual("docker compose run --rm cli doctor"))
    assert "FAILED" not in told


def test_a_users_file_is_trained_on_with_no_client(stack):
    stack.shell(manual("docker compose run --rm cli example"))
    table, model = read_table(stack.files / "tumours.csv"), load_model(stack.files / "tumours.json")
    assert (model.predict(table) == table["diagnosis"]).mean() > 0.9


def test_flower_shows_failures_and_progress_to_those_with_the_password(stack, browser):
    password = stack.shell(manual("docker compose exec flower")).strip()
    address = f"http://127.0.0.1:{stack.ports['flower']}/tasks"
    assert browser.new_context().request.get(address).status == 401
    (stack.files / "Raises").touch()
    stack.cli("run", write(stack, "a<b>c", 1, troubled("Raises"), troubled("Nearest")), check=False)

    tab = browser.new_context(
        http_credentials={"username": "bdra", "password": password}
    ).new_page()
    tab.goto(address)

    failed = tab.get_by_role("row").filter(has_text="a<b>c: sklearn-wine, pca+Raises")
    failed.filter(has_text="FAILURE").filter(has_text="own fault").first.wait_for()
    assert not failed.filter(has_text="SUCCESS").count()
    (stack.files / "Raises").unlink()
    stack.cli("retry", "a<b>c")
    progress = re.compile(r"sweep at \d of 4 tasks")
    wait_for(lambda: tab.reload(wait_until="networkidle") and tab.get_by_text(progress).count())
    logs = stack.compose("logs")
    assert not any(stack.secret(name) in logs for name in ("postgres", "redis", "flower"))


def test_the_web_service_has_the_workers_compare_and_keeps_the_model(stack):
    token = stack.shell(manual("docker compose exec web", "web.md")).strip()
    client = client_of(f"http://127.0.0.1:{stack.ports['web']}", token)
    name = submit(client, students().to_csv(index=False), target="result", repeats=5).json()["name"]

    wait_until_done(client, name)

    workers = {task.worker.partition("/")[0] for task in stack.tasks(name)}
    assert workers <= {each.name for each in stack.live()}
    assert all(worker in client.get("/sweeps").text for worker in workers)
    stack.compose("up", "--detach", "--wait", "--force-recreate", "--no-deps", "web")
    case = {"hours": 9, "activity": "TA", "height": 170}
    answer = client.post(f"/api/models/{name}/classify", json={"rows": [case]})
    assert answer.json()["rows"][0]["prediction"] == "pass"
    assert token not in stack.compose("logs")


def test_a_worker_outside_compose_takes_what_only_it_can(stack, bdra):
    first, second = stack.shell(manual("docker compose exec postgres cat")).split()
    lines = manual("export BDRA_DB").replace("FIRST", first).replace("SECOND", second)
    for usual, name in (("15432", "postgres"), ("16379", "redis")):
        lines = lines.replace(f"HOST:{usual}", f"127.0.0.1:{stack.ports[name]}")
    Path("mine.py").write_text((ROOT / "tests/estimators/troubles.py").read_text())
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = os.environ | {"PATH": path, "BDRA_ALLOW": "mine", "BDRA_LEASE_SECONDS": "4"}
    with subprocess.Popen(
        ["bash", "-ec", lines], env=settings, stdout=subprocess.DEVNULL, start_new_session=True
    ) as outside:
        try:
            os.environ |= stack.urls()
            sweep = stack.files / write(stack, "outside", 2, '{ kind = "mine.Nearest" }')
            assert bdra("run", sweep, "--json").json["results"] == 4
        finally:
            os.killpg(outside.pid, 15)


def test_a_task_that_runs_out_of_memory_fails_alone_and_says_why(stack):
    stack.up(2)
    docker("update", "--memory=1g", "--memory-swap=1g", *stack.containers("worker"))
    (stack.files / "Hoards").touch()
    sweep = write(stack, "hungry", 1, troubled("Hoards"), '{ kind = "majority" }')
    assert json.loads(stack.cli("run", sweep, "--json", check=False))["results"] == 2
    assert "lack of memory" in stack.cli("failures", "hungry")
    (stack.files / "Hoards").unlink()
    stack.cli("retry", "hungry")
    assert stack.finishes_as_a_local_run(sweep, "hungry")


def test_a_short_soak_with_a_backup_and_a_restore_loses_and_doubles_nothing(stack):
    (slow := stack.files / "Dawdles").write_text("2")  # Seconds for a fit, while faults strike.
    levels = [n / 100 for n in range(1, 101)]
    (stack.files / "soak.toml").write_text(SOAK.format(levels=levels, model=troubled("Dawdles")))
    stack.cli("submit", "soak.toml")
    with stack.full_disk():
        assert "FAILED   disk: " in stack.cli("doctor", check=False)
        assert "is full" in stack.shell("docker compose run --rm --no-deps cli status soak 2>&1")

    def back_up_and_restore(_):
        stack.shell(manual("docker compose exec -T postgres"))

    for fault in [*FAULTS, back_up_and_restore]:
        done = len(stack.tasks("soak", "done"))
        wait_for(lambda: len(stack.tasks("soak", "done")) > done)  # noqa: B023
        assert stack.tasks("soak", "waiting"), "the sweep ended before the faults did"
        fault(stack)
    slow.unlink()

    assert stack.finishes_as_a_local_run("soak.toml", "soak")
    assert max(task.attempt for task in stack.tasks("soak")) > 1
