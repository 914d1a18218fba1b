"""Install outside the checkout, as a stranger would. Only the installers download anything."""

import contextlib
import importlib.metadata
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.conftest import DATA, require
from tests.servers import ROOT, TOOLS
from tests.tables import model, students, write_sweep
from tests.web.service import Service

pytestmark = [pytest.mark.install, pytest.mark.timeout(3600)]

UV = shlex.join([sys.executable, "-m", "uv"])
TEST_TOOLS = "pytest pytest-timeout duckdb httpx jsonschema odfpy openpyxl polars psutil xlwt"
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT, PYTEST = SETTINGS["project"], SETTINGS["tool"]["pytest"]["ini_options"]
DEPENDENCIES = [
    each
    for each in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["s3"])
    if not each.marker or each.marker.evaluate()
]


def shell(line):
    return subprocess.check_output(line, shell=True, text=True)


@pytest.fixture(scope="module")
def uv_cache():
    """The user's own, from which uv links an environment's files in seconds."""
    return shell(f"{UV} cache dir").strip()


@pytest.fixture
def enter(uv_cache):
    """Put a new environment first on the path, in which no compiler works. Gives its packages."""

    def new_environment(python=sys.executable):
        subprocess.run([python, "-m", "venv", "--without-pip", "env"], check=True)
        folder = Path("env").resolve()
        os.environ["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        os.environ["UV_CACHE_DIR"] = uv_cache
        os.environ |= {"CC": "false", "CXX": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        return next(folder.glob("lib/*/site-packages"))

    return new_environment


def install(extra, more):
    """The checkout's wheel, with an extra."""
    shell(f"{UV} build --quiet --wheel --out-dir dist '{ROOT}'")
    [wheel] = Path("dist").glob("*.whl")
    shell(f"{UV} pip install --quiet --python env '{wheel}[{extra}]' {more}")


def use_the_main_commands():
    students(60).to_csv("students.csv", index=False)

    assert len(json.loads(shell("bdra run demo --repeats 5 --json"))["methods"]) == 6
    compare = "bdra compare students.csv --target result --repeats 5 --save best.json"
    assert "To predict result" in shell(compare)
    assert len(shell("bdra classify best.json students.csv").splitlines()) == 1 + 60
    assert "hours" in shell("bdra train students.csv --target result --out model.json")
    assert Path("demo-report/report.html").is_file()
    assert "without torch" in shell("bdra doctor")
    serving = Service(Path.cwd(), "--model", "model.json", program=["bdra"])
    with contextlib.closing(serving):
        for path in ("/models/model", "/page.js"):
            serving.client.get(path).raise_for_status()
        assert "569 rows" in serving.client.post("/example", follow_redirects=True).text
    print(serving.log, file=sys.stderr)


def run_the_tests_of_libraries(*flags, quickly=False):
    shutil.copytree(ROOT / "tests", "tests", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", ".")
    os.environ["BDRA_DATA"] = DATA or ""
    os.environ["PATH"] += f"{os.pathsep}{TOOLS}"
    # These import tools that are not installed here.
    need_more = "browser", "everyday_jobs", "docs", "torch"
    ignored = [f"--ignore-glob=*/test_{name}.py" for name in need_more]
    chosen = "-m", f"libraries and not (torch or slow{' or server' * quickly})", "-k", "not mysql"
    subprocess.run(["pytest", "-q", *chosen, *ignored, *flags], check=True)


def test_pip_installs_the_repository_and_it_runs_with_no_extra(enter):
    packages = enter()
    shell("python -m ensurepip")
    shell(f"python -m pip install --quiet --no-compile 'git+{ROOT.as_uri()}'")
    # The next two tests compile the kernels afresh. This one takes those that the checkout has.
    for kernel in ROOT.glob("bdra/**/*.nb[ic]"):
        copy = packages / kernel.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)

    use_the_main_commands()


def test_the_lowest_versions_that_are_allowed_work(enter):
    packages = enter()
    assert all(">=" in str(each.specifier) for each in DEPENDENCIES)
    lowest = shlex.join(str(each).replace(">=", "==", 1) for each in DEPENDENCIES)
    install("s3", f"--only-binary numba,numpy,pandas,scipy {lowest} {TEST_TOOLS}")

    use_the_main_commands()
    run_the_tests_of_libraries()
    assert "monitoring" in shell("celery flower --help")  # The Compose tests run it.

    unused = [each.name for each in DEPENDENCIES if not was_imported(each.name, packages)]
    assert not unused, "Give the mark `libraries` to a test that uses each of these."


def was_imported(name, packages):
    """uv installs no bytecode, so Python has written whatever there is."""
    [found] = importlib.metadata.distributions(name=name, path=[str(packages)])
    sources = [file.locate() for file in found.files if file.suffix == ".py"]
    return any(Path(importlib.util.cache_from_source(each)).exists() for each in sources)


def test_no_library_warns_on_the_newest_python_with_the_newest_libraries(enter, capfd):
    python = TOOLS / "python3"
    require(python.exists(), "the newest Python; `make test` says how to get it")
    enter(python)
    install("s3", f"--upgrade {TEST_TOOLS}")
    # Every process inherits this. An error in its place could be caught, and never be seen.
    # A ResourceWarning comes whenever garbage is collected, and Python hides it from users.
    os.environ["PYTHONWARNINGS"] = "default,ignore::ResourceWarning"

    def warnings():
        return sorted(set(re.findall(r".*:\d+: \w*Warning: .*", capfd.readouterr().err)))

    use_the_main_commands()
    assert warnings() == []

    shutil.copy(ROOT / "tests/estimators/troubles.py", ".")
    sweep = write_sweep(model("troubles.Warns", file="troubles.py"))
    shell(f"bdra run {sweep}")
    assert any("only in a worker" in each for each in warnings()), "Workers' warnings are lost."

    # bdra's own warnings name the line that called it, which is a test's.
    filters = ["error", "ignore::ResourceWarning", r"ignore::UserWarning:tests\..*"]
    filters += PYTEST["filterwarnings"]
    run_the_tests_of_libraries(
        "--override-ini", "filterwarnings=" + "\n".join(filters), quickly=True
    )


def test_it_runs_with_torch_and_without_the_checkout(enter):
    enter()
    install("torch", f"--constraint '{ROOT}/constraints.txt'")
    found = json.loads(shell(f"bdra run {write_sweep(model('mlp', epochs=2))} --json"))
    assert found["results"] == 6
