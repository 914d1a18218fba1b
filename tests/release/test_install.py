"""Install as a stranger would, outside the checkout. Only pip downloads anything."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

from tests.conftest import DATA
from tests.servers import ROOT
from tests.tables import model, students, write_sweep
from tests.web.service import Service

pytestmark = [pytest.mark.install, pytest.mark.timeout(3600)]


@pytest.fixture
def clean():
    """Run a shell line in a new environment, in which no compiler works."""
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    os.environ["PATH"] = f"{Path('env/bin').resolve()}{os.pathsep}{os.environ['PATH']}"
    os.environ |= {"CC": "false", "CXX": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    os.environ.pop("PYTHONPATH", None)
    return lambda line, **options: subprocess.check_output(line, shell=True, text=True, **options)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_with_no_extra(clean, source):
    if source == "wheel":
        clean(
            f"pip wheel --quiet --no-deps --wheel-dir dist '{ROOT}' && pip install --quiet dist/*"
        )
    else:
        clean(f"pip install --quiet 'git+{ROOT.as_uri()}'")
    students(60).to_csv("students.csv", index=False)

    assert len(json.loads(clean("bdra run demo --json"))["methods"]) == 6
    compare = "bdra compare students.csv --target result --repeats 5 --save best.json"
    assert "To predict result" in clean(compare)
    assert len(clean("bdra classify best.json students.csv").splitlines()) == 1 + 60
    assert "hours >= " in clean("bdra train students.csv --target result --out model.json")
    assert Path("demo-report/report.html").is_file()
    assert "without torch" in clean("bdra doctor")
    serving = Service(Path.cwd(), "--model", "model.json", program=["bdra"])
    with contextlib.closing(serving):
        for path in ("/models/model", "/page.js"):
            serving.client.get(path).raise_for_status()
        assert "569 rows" in serving.client.post("/example", follow_redirects=True).text


def test_the_lowest_versions_that_are_allowed_pass_the_quick_tests(clean):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = [*project["dependencies"], *project["optional-dependencies"]["s3"]]
    ranges = [each for each in ranges if "darwin" not in each]
    assert all(">=" in each for each in ranges)
    lowest = shlex.join(each.replace(">=", "==", 1) for each in ranges)
    tools = "pytest pytest-timeout pytest-xdist duckdb httpx odfpy openpyxl xlwt polars psutil"
    clean(f"pip install --quiet --only-binary numba,numpy,pandas,scipy '{ROOT}' {lowest} {tools}")
    shutil.copytree(ROOT / "tests", "tests")
    shutil.copy(ROOT / "pyproject.toml", ".")
    os.environ["BDRA_DATA"] = DATA or ""
    chosen = "tests/library tests/scheduler tests/store tests/release/test_{stored,unfinished}.py"
    chosen += " tests/web/test_{guard,predictions}.py"
    without_torch = "--ignore-glob '*/test_torch.py' -m 'not server and not torch'"
        "--ignore tests/library/methods/networks/test_torch.py -m 'not server and not torch'"
    )
    clean(f"pytest -q --numprocesses 2 {chosen} {without_torch} >&2", executable="bash")


def test_it_runs_with_torch_and_without_the_checkout(clean):
    """torch is several GB, so this environment's is linked in."""
    [theirs] = Path("env").glob("lib/*/site-packages")
    for ours in Path(sysconfig.get_path("purelib")).iterdir():
        if re.match("torch|functorch|triton|nvidia|cuda", ours.name):
            (theirs / ours.name).symlink_to(ours)
    clean(f"pip install --quiet --constraint '{ROOT}/constraints.txt' '{ROOT}[torch]'")
    found = json.loads(clean(f"bdra run {write_sweep(model('mlp', epochs=2))} --json"))
    assert found["results"] == 6
