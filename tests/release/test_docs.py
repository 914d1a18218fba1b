"""The docs' examples work as they are written."""

import re
import shlex
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest

from bdra_scheduler.cli.parser import build_parser
from bdra_scheduler.planning import comparison
from tests.conftest import require_program
from tests.servers import ROOT
from tests.tables import students

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def commands(page, start="bdra"):
    """Each command's arguments."""
    lines = re.findall(rf"(?m)^(?:{start}) (.*)", "".join(blocks(page, "sh")))
    return [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]


@pytest.mark.parametrize(
    "name",
    ["README.md", *(f"docs/{page}.md" for page in ("your-data", "python", "sweeps", "large-data"))],
)
def test_examples_run(name, bdra, monkeypatch, inline):
    monkeypatch.setattr(comparison, "BUDGET", 1)
    churn = students(150).rename(columns={"result": "left"})
    churn = churn.assign(
        customer=[f"C{i // 2}" for i in range(150)], notes=churn.index.map("n{}".format)
    )
    churn.to_csv("churn.csv", index=False)
    Path("events").mkdir()
    churn.to_parquet("events/0.parquet")

    page = ROOT / name
    assert commands(page) or blocks(page, "python")
    for arguments in commands(page):
        bdra(*arguments)
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "toml"):
        Path("example.toml").write_text(text)
        bdra("run", "example.toml", "--repeats", 2)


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


@every_page
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for arguments in commands(page, "bdra|docker compose run --rm cli"):
        build_parser().parse_args(arguments)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_workflow_is_valid_and_calls_ci():
    workflow = ROOT / ".github/workflows/ci.yml"
    subprocess.run([require_program("actionlint"), workflow], check=True)
    assert "run: .ci/run" in workflow.read_text()
