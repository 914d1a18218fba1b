"""The manual's examples work as they are written. The Compose tests run those for Docker."""

import contextlib
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import nbclient
import nbformat
import pandas as pd
import pytest

from bdra.evaluation import metrics
from bdra.methods import registry
from bdra.reading import formats
from bdra_scheduler.cli.parser import build_parser
from bdra_scheduler.planning import ladder
from tests.conftest import require_program
from tests.servers import ROOT
from tests.tables import as_arff, students
from tests.web.service import Service

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NEED_SERVERS = "cluster.md", "web.md"


def blocks(page):
    """Each one's language and text."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())


def commands(text, start="bdra"):
    """Each one's arguments, and the file that its output goes to."""
    for line in re.findall(rf"(?m)^(?:{start}) (.*)", text):
        command, _, file = line.partition(" > ")
        yield shlex.split(command, comments=True), file


def has_examples(page):
    found = blocks(page)
    return any(kind in ("python", "toml") or [*commands(text)] for kind, text in found)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """Several pages compare the same table."""
    return f"sqlite:///{tmp_path_factory.mktemp('manual')}/bdra.db"


def missing_lines(shown, printed, *, compared):
    """A network's errors vary with the processor, so a comparison's may be off by half a point."""

    def parts(line):
        pieces = re.split(r"(\d+\.\d+)", " ".join(line.split()))
        return pieces[::2], [float(figure) for figure in pieces[1::2]]

    def is_printed(words, figures):
        near = pytest.approx(figures, abs=0.5 if compared else 0)
        return (words, near) in map(parts, printed.splitlines())

    lines = [line for line in shown.splitlines() if line not in ("", "...")]
    return [line for line in lines if not is_printed(*parts(line))]


def make(*arguments):
    """Run in the test's folder, with the programs that the test runs with."""
    command = [require_program("make"), "--silent", f"--file={ROOT}/Makefile", *arguments]
    command.append(f"BIN={Path(sys.executable).parent}")
    return subprocess.check_output(command, text=True)


@pytest.mark.slow
def test_the_demo_prints_what_the_readme_shows(database):
    os.environ["BDRA_DB"] = database
    shown = next(text for kind, text in blocks(ROOT / "README.md") if kind == "text")

    printed = make("demo", "--assume-old=.venv/installed")

    assert missing_lines(shown, printed, compared=True) == [], printed


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if has_examples(page) and page.name not in NEED_SERVERS],
    ids=lambda page: page.stem,
)
def test_examples_run_and_print_what_is_shown(page, bdra, capfd, monkeypatch, inline, database):
    """A comparison is cut short unless its output is shown. Those reuse the demo's results."""
    os.environ["BDRA_DB"] = database
    bdra("example")
    Path("sets").mkdir()
    for rows in (40, 50):
        Path(f"sets/{rows}.arff").write_text(as_arff(students(rows)[["hours", "result"]]))

    printed, compared, budget = None, False, ladder.BUDGET
    for (kind, text), (next_kind, _) in pairwise([*blocks(page), ("", "")]):
        monkeypatch.setattr(ladder, "BUDGET", budget if next_kind == "text" else 1)
        if kind == "text" and printed is not None:
            assert missing_lines(text, printed, compared=compared) == [], printed
        elif kind == "python":
            exec(text, {})
            printed, compared = capfd.readouterr().out, False
        elif kind == "toml":
            Path(file := text.split()[1]).write_text(text)
            bdra("run", file, "--repeats", 2)
        for arguments, file in commands(text * (kind == "sh")):
            done = bdra(
                *arguments, status=int(arguments[0] == "validate" and "exits with 1" in text)
            )
            printed, compared = done.err + done.out, arguments[0] == "compare"
            if file:
                Path(file).write_text(done.out)


@pytest.mark.slow
def test_the_contributors_examples_add_a_model_a_metric_and_a_format(bdra, monkeypatch, inline):
    found, names = blocks(ROOT / "CONTRIBUTING.md"), {}
    for text in (text for kind, text in found if kind == "python"):
        exec(text, names)
    monkeypatch.setitem(registry.MODELS, "nearest", names["Nearest"])
    monkeypatch.setitem(metrics.METRICS, "brier", names["BRIER"])
    feather = names["read"], b"ARROW1", {".feather"}
    monkeypatch.setattr(formats, "_FORMATS", [*formats._FORMATS, feather])

    told = [bdra(*arguments).out for _, text in found for arguments, _ in commands(text)]
    pd.read_csv("tumours.csv").to_feather("tumours.feather")
    predicted = bdra("classify", "nearest.json", "tumours.feather", "--keep", "diagnosis").csv

    assert "Brier score: 0.0" in told[-1]
    assert (predicted["prediction"] == predicted["diagnosis"]).mean() > 0.9


@pytest.mark.server
def test_the_request_for_a_prediction_gets_one(bdra):
    bdra("example")
    bdra("train", "tumours.csv", "--target", "diagnosis", "--method=scorecard", "--out=card.json")
    [request] = (text for _, text in blocks(ROOT / "docs/web.md") if text.startswith("curl"))
    require_program("curl")
    with contextlib.closing(Service(Path.cwd(), "--model", "card.json")) as service:
        os.environ |= {"BDRA_TOKEN": service.token, "no_proxy": "127.0.0.1"}
        request = request.replace("http://127.0.0.1:8000", service.address)
        [row] = json.loads(subprocess.check_output(request, shell=True))["rows"]
    assert row["prediction"] == "malignant"


@pytest.mark.server  # Jupyter's kernel is one.
def test_the_notebook_goes_from_a_frame_to_predictions():
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", as_version=4)
    shown = []

    class Watched(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            shown.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, *rest)

    Watched(notebook).execute()

    assert any("<progress" in html for html in shown)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    results = [
        each["data"]["text/html"] for each in outputs if each.output_type == "execute_result"
    ]
    assert len(results) == 5
    assert all(part in results[0] for part in ("<h1>To predict ", "Commonest class", "image/svg"))
    assert int(re.fullmatch(r"(\d+) of 50 are right.\n", outputs[-1].text)[1]) >= 42
    assert Path("tumours.json").is_file()


@pytest.mark.parametrize("name", [*NEED_SERVERS, "../README.md"])
def test_the_commands_for_servers_parse(name):
    text = "".join(text for _, text in blocks(ROOT / "docs" / name))
    found = [*commands(text, "bdra|docker compose run --rm cli")]
    assert all(build_parser().parse_args(arguments).handler for arguments, _ in found)
    assert found


def test_the_reference_is_what_the_code_gives():
    generator = runpy.run_path(ROOT / "docs/generate.py")
    for page in generator["PAGES"]:
        assert generator["filled"](text := page.read_text()) == text, "Run `make site`."


@pytest.mark.slow
def test_the_manual_builds_as_a_site_with_no_broken_link():
    for each in ROOT.iterdir():
        if each.name != "build":
            Path(each.name).symlink_to(each)
    make("manual")
    assert "<table>" in Path("build/site/docs/glossary/index.html").read_text()


def test_the_workflow_is_valid_and_calls_ci():
    workflow = ROOT / ".github/workflows/ci.yml"
    subprocess.run([require_program("actionlint"), workflow], check=True)
    assert "run: .ci/run" in workflow.read_text()
