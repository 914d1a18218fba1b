"""An option is declared once, and every front has it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bdra_scheduler
from bdra import InputError
from bdra.evaluation.metrics import METRICS
from bdra.methods.registry import MODELS
from bdra_scheduler import train
from bdra_scheduler.planning import sweep
from tests.tables import students

ROOT = Path(__file__).parents[2]

NEW_OPTION = """\
    first: Annotated[
        Count,
        Flag(LEARNING, "use only this many rows, from the top", "N"),
        OnForm("First rows", "Empty is all of them."),
    ] = None
"""
ITS_EFFECT = """\
    if entry.first:
        labelled = labelled.take(np.arange(len(labelled.labels))[: entry.first])
"""
EVERY_FRONT = """
import inspect, pathlib, runpy, sys
from bdra_scheduler import cli, compare, train
from bdra_scheduler.planning import sweep
from bdra_scheduler.web import options

assert cli.main("train t.csv --target result --first 50 --out flag.json".split()) == 0
assert cli.main("train t.csv --target result --first 0 --out flag.json".split()) == 2
train("t.csv", "result", first=50, out="keyword.json")
assert "first" in inspect.signature(compare).parameters
assert "first : int or None" in compare.__doc__

data = {"path": "t.csv", "target": "result", "first": 50}
content = {"name": "s", "datasets": [data], "models": [{"kind": "adrs"}]}
assert sweep.build(content, pathlib.Path()).plan.datasets[0].rows == 50

assert options.flags_of({"target": ["result"], "first": ["50"]})["first"] == 50
assert "first" in options.form_schema()["properties"]
assert '<label for="first">First rows</label>' in question_page()

reference = runpy.run_path(sys.argv[1])
for block in ("commands", "dataset_keys", "python_api"):
    assert "use only this many rows, from the top" in reference[block]()
"""
QUESTION_PAGE = """
def question_page():
    from bdra.reading.tables import preview
    from bdra.reading.source import Source, hints_of
    from bdra_scheduler.web.folder import Upload
    from bdra_scheduler.web.pages.uploads import _question
    from bdra_scheduler.web.site import Site

    upload = Upload(id="0" * 32, file="t.csv", preview=preview(Source("t.csv"), hints_of()))
    site = Site.open(pathlib.Path("web"), [], 1)
    return _question(site, upload, {}, {}).body.decode()
"""


def insert(path, text, *, before):
    source = path.read_text()
    assert source.count(before) == 1
    path.write_text(source.replace(before, text + before))


@pytest.mark.slow
def test_an_option_that_is_added_in_one_place_is_in_every_front(bdra):
    package = Path("edited/bdra_scheduler").resolve()
    shutil.copytree(Path(bdra_scheduler.__file__).parent, package)
    insert(package / "options.py", NEW_OPTION, before="    sample: Annotated[")
    insert(package / "planning/datasets.py", ITS_EFFECT, before="    labelled = arranging.sampled(")
    students().to_csv("t.csv", index=False)
    students()[:50].to_csv("top.csv", index=False)
    path = os.pathsep.join([str(package.parent), str(ROOT), *sys.path])

    script = [sys.executable, "-c", QUESTION_PAGE + EVERY_FRONT, ROOT / "docs/generate.py"]
    subprocess.run(script, env=os.environ | {"PYTHONPATH": path}, check=True)

    bdra("train", "top.csv", "--target", "result", "--out", "top.json")
    assert len({Path(f"{name}.json").read_text() for name in ("top", "flag", "keyword")}) == 1


def test_the_help_lists_every_metric_and_method(bdra):
    os.environ["COLUMNS"] = "1000"
    printed = bdra("evaluate", "--help").out
    assert ", ".join(METRICS) in printed
    assert ", ".join(MODELS) in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-rows", "0"], "--max-rows must be a whole number from 1, not '0'."),
        (["--sample", "few"], "--sample must be a whole number from 2, not 'few'."),
        (["--missing", "none"], "argument --missing: invalid choice"),
        (["--cost", "fail"], "A cost is a label and a number"),
        (["--tolerance", "1"], "unrecognized arguments: --tolerance"),
    ],
)
def test_a_bad_flag_is_named_as_it_was_typed(bdra, flags, message):
    assert message in bdra("evaluate", "t.csv", "--target", "y", *flags, status=2).err


def test_each_front_spells_a_warning_its_own_way_and_leaves_a_columns_name_alone(bdra):
    students(40).assign(**{"a --drop {x}": [f"row {n}" for n in range(40)]}).to_csv("t.csv")
    start = r"'a --drop \{x\}' .*name it with "

    printed = bdra("train", "t.csv", "--target", "result", "--out", "m.json").err
    assert re.search(start + r"--use\.", printed)
    with pytest.warns(UserWarning, match="name it with") as caught:
        train("t.csv", "result")
    assert any(re.search(start + r"use=\.", str(each.message)) for each in caught)
    data = {"path": "t.csv", "target": "result"}
    planned = sweep.build({"name": "s", "datasets": [data], "models": [{"kind": "adrs"}]}, Path())
    assert re.search(start + 'the key "use"', " ".join(planned.plan.datasets[0].warnings))


@pytest.mark.usefixtures("inline")
def test_a_tasks_refusal_names_keywords_in_python(monkeypatch):
    monkeypatch.setattr("bdra.large.tables.MAX_COUNTS", 4)
    Path("shards").mkdir()
    students().to_csv("shards/1.csv", index=False)
    with pytest.raises(InputError, match=r"Give max_cells=\d+, or fewer bins=\."):
        train("shards", "result", method="adrs")
