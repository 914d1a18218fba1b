import contextlib
import io
import json
import logging
import os
import runpy
import shutil
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest

DATA = os.environ.get("BDRA_DATA")

# Tests run side by side, and threads that spin for a busy core slow everything tenfold.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.setdefault("MPLCONFIGDIR", str(Path.home() / ".cache/matplotlib"))


def pytest_collection_modifyitems(items):
    seen = set()
    for item in items:
        values = getattr(item, "callspec", None) and item.callspec.params.values()
        on_a_server = any(
            isinstance(value, str) and value in ("postgresql", "mysql") for value in values or ()
        )
        if on_a_server or {"postgres", "browser", "s3", "service"} & set(item.fixturenames):
            item.add_marker("server")
        elif item.get_closest_marker("many_cases"):
            if item.function in seen:
                item.add_marker("slow")
            seen.add(item.function)
        if {"reading", "store"} & set(item.path.relative_to(Path(__file__).parent).parts):
            item.add_marker("libraries")


def require(available, what):
    """Skip visibly without it. In CI, where nothing may be left untested, fail."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")
    return available


def require_program(name):
    from tests.servers import find_program

    return require(find_program(name), f"the program {name}; `make test` says how to get it")


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    """Every test has a folder of its own, none of the user's settings, and no way to download."""
    environment = {name: v for name, v in os.environ.items() if not name.startswith("BDRA_")}
    environment |= {
        "BDRA_DATA": str(tmp_path / "no-data"),
        "XDG_CACHE_HOME": str(tmp_path / ".cache"),
    }
    before, log = os.environ.copy(), logging.getLogger("bdra")
    _set_environment(environment)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(log, "handlers", [])
    loaded = set(sys.modules)
    yield
    _set_environment(before)
    for name in set(sys.modules) - loaded:  # The next test's mine.py is another module.
        if str(tmp_path) in str(vars(sys.modules[name] or sys).get("__spec__")):
            del sys.modules[name]


def _set_environment(values):
    os.environ.clear()
    os.environ.update(values)


@pytest.fixture
def catalogue_data(request):
    folder = require(DATA, "the catalogue's files: set BDRA_DATA")
    os.environ["BDRA_DATA"] = str(request.config.invocation_params.dir / folder)


@pytest.fixture(scope="session")
def postgres():
    from tests.servers import Postgres

    require_program("initdb")
    with contextlib.closing(Postgres(flushes=False)) as server:
        yield server


@pytest.fixture
def pooler(postgres):
    from tests.servers import Pooler

    require_program("pgbouncer")
    with contextlib.closing(Pooler(postgres)) as server:
        yield server


@pytest.fixture(scope="session")
def mysql():
    from tests.servers import MySQL

    require_program("mysqld")
    with contextlib.closing(MySQL()) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.servers import find_program

    program = find_program("google-chrome") or require_program("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def inline(monkeypatch):
    """Run tasks in the test's own process, where starting the pool is not the point."""
    from bdra_scheduler.execution.runner import Runner

    monkeypatch.setattr(Runner, "_in_pool", lambda self, new, _: self._in_this_process(new))


@pytest.fixture
def no_promise(monkeypatch):
    """Spare a classifier the five more fits of its promise, where that is not the point."""
    monkeypatch.setattr("bdra.evaluation.promising.of_classes", lambda classifier, *_: classifier)


@pytest.fixture
def next_migration(monkeypatch, tmp_path):
    """Pretend to be the next release: its migration is the template's, with one more line."""
    from bdra_db import migrate, migrations

    def add(line):
        folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations")
        monkeypatch.setattr(migrate, "SCRIPTS", str(folder))
        monkeypatch.setattr(sys, "argv", ["", "Trial"])
        runpy.run_module("bdra_db.migrations", run_name="__main__")
        [file] = folder.glob("versions/*_trial.py")
        file.write_text(f"{file.read_text()}        {line}\n")
        monkeypatch.setattr(migrate, "REVISION", file.name[:4])

    return add


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def csv(self):
        import pandas as pd

        text = {"prediction": str, "label": str}
        with warnings.catch_warnings(action="ignore"):  # Newer pandas is exact without being told.
            exact = {"float_precision": "round_trip", "keep_default_na": False, "na_values": ""}
            return pd.read_csv(io.StringIO(self.out), dtype=text, **exact)


@pytest.fixture
def bdra(capfd):
    """Run a command in this process, and check its exit status."""
    from bdra_scheduler.cli import main

    def run(*arguments, status=0):
        capfd.readouterr()
        before = os.environ.copy()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        finally:
            _set_environment(before)
        finished = Finished(code, *capfd.readouterr())
        assert code == status, finished.err
        return finished

    return run
