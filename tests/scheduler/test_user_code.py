"""A result's key covers the user's code that made it."""

import importlib
import os
import py_compile
import subprocess
import sys
from pathlib import Path

import pytest

from bdra.methods import user_code
from bdra.methods.user_code import allow_imports_from
from bdra_scheduler import run_sweep
from bdra_scheduler.planning import blocks
from bdra_scheduler.planning.sweep import build
from tests.tables import model, students, write_sweep

pytestmark = pytest.mark.filterwarnings("ignore:Not shown", "ignore:The error is the same")

MINE = """
class Mine:
    def fit(self, x, y):
        {fit}

    def predict(self, x):
        return [self.label] * len(x)
"""


def write(path, text):
    """With the time that it had, and cached bytecode: as after an edit within one second."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (1e9, 1e9))
    if not Path(importlib.util.cache_from_source(path)).exists():
        py_compile.compile(path)


@pytest.mark.slow
def test_editing_an_estimator_makes_new_results_and_retry_takes_the_mended_one(bdra):
    write("mine.py", MINE.format(fit="raise KeyError"))
    bdra("run", write_sweep(model("mine.Mine"), resampling="repeats = 1"), status=1)
    write("mine.py", MINE.format(fit="self.label = 0"))
    bdra("retry", "s")
    assert set(bdra("export", "s", "--predictions").csv["prediction"]) == {"fail"}

    write("mine.py", MINE.format(fit="self.label = 1"))
    assert "The version of mine has changed" in bdra("run", "s.toml").err
    assert set(bdra("export", "s", "--predictions").csv["prediction"]) == {"pass"}


@pytest.mark.slow
def test_an_edit_to_an_imported_module_and_a_reload_mix_no_results():
    table = students().assign(result=["a", "a", "a", "b"] * 50)
    write("mine.py", "import helper\n" + MINE.format(fit="self.label = helper.LABEL"))

    def error(label, repeats):
        write("helper.py", f"LABEL = {label}")
        if "helper" in sys.modules:
            importlib.reload(sys.modules["helper"])
        content = {
            "resampling": {"repeats": repeats},
            "datasets": [{"name": "t", "data": table, "target": "result"}],
            "models": [{"kind": "mine.Mine"}],
        }
        return run_sweep(content, jobs=1)["methods"]["error"].item()

    assert (error(0, repeats=2), error(1, repeats=4)) == (0.25, 0.75)


@pytest.mark.parametrize(
    ("source", "edited", "counts"),
    [
        ("from helper import A", "helper.py", True),
        ("def later():\n    import helper", "helper.py", True),
        ("import between", "helper.py", True),
        ("from tools.deep import A", "tools/deep.py", True),
        ("import importlib\nimportlib.import_module('helper')", "helper.py", True),
        ("def later(name):\n    __import__(name)", "helper.py", True),
        ("import sys\nsys.path.append('tools')\nimport deep", "tools/deep.py", True),
        ("def later():\n    sys.path.append('tools')\n    import deep", "tools/deep.py", True),
        ("def later():\n    pkgutil.resolve_name('helper')", "helper.py", True),
        ("import linked.tools.deep", "tools/deep.py", True),
        ("import json, numpy, bdra\nimport between", "tools/deep.py", False),
        ("try:\n    import absent\nexcept ImportError:\n    pass", "helper.py", False),
    ],
)
@pytest.mark.many_cases
def test_a_version_follows_the_users_imports(source, edited, counts):
    files = {"helper.py": "A = 1", "tools/deep.py": "A = 1", "between.py": "import helper, mine"}
    for name, text in (files | {"mine.py": source}).items():
        write(name, text)
    Path("linked").mkdir()
    Path("linked/tools").symlink_to("../tools")
    allow_imports_from()
    before = user_code.version("mine")
    write(edited, "A = 2")
    assert (user_code.version("mine") != before) == counts


def test_each_sweep_gets_the_module_that_is_beside_it(inline):
    students().assign(result=["a", "a", "a", "b"] * 50).to_csv("students.csv", index=False)
    sweep = write_sweep(model("mine.Mine")).read_text().replace("students", "../students")

    def error(label):
        write(f"{label}/mine.py", MINE.format(fit=f"self.label = {label}"))
        Path(f"{label}/s.toml").write_text(sweep)
        return run_sweep(f"{label}/s.toml")["methods"]["error"].item()

    assert (error(0), error(1)) == (0.25, 0.75)


def test_a_module_that_pip_took_from_a_folder_counts_by_its_source():
    record = "site-packages/helper-1.dist-info"
    write("site-packages/helper.py", "A = 1")
    Path(record).mkdir()
    for name, text in {"METADATA": "Name: helper", "RECORD": "helper.py,,"}.items():
        Path(record, name).write_text(text)
    write("mine.py", "import helper")
    allow_imports_from(Path("site-packages"))

    def follows(text):
        user_code._installed_from_source.cache_clear()
        before = user_code.version("mine")
        write("site-packages/helper.py", text)
        return user_code.version("mine") != before

    assert not follows("A = 2")
    Path(record, "direct_url.json").write_text("{}")
    assert follows("A = 3")


def test_a_worker_runs_the_code_that_it_hashed_though_the_file_changes():
    write("mine.py", "def later():\n    import helper\n    return helper.A")
    write("helper.py", "A = 1")
    script = (
        "from bdra.methods import user_code; user_code.pin('mine'); import mine\n"
        "open('helper.py', 'w').write('A = 22'); print(mine.later())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


@pytest.mark.parametrize("bases", ["RegressorMixin", "RegressorMixin, BaseEstimator"])
def test_check_refuses_the_users_own_regressor(bdra, bases):
    source = MINE.format(fit="pass").replace("Mine:", f"Mine({bases}):")
    write("mine.py", f"from sklearn.base import *\n{source}")
    assert "not a classifier" in bdra("check", write_sweep(model("mine.Mine")), status=2).err


def test_an_estimator_may_be_a_parameter_of_another(inline):
    tree = {"kind": "sklearn.tree.ExtraTreeClassifier", "params": {"max_depth": 3}}
    pipeline = {
        "steps": [["scale", {"kind": "sklearn.preprocessing.StandardScaler"}], ["tree", tree]]
    }
    selector = {
        "kind": "sklearn.feature_selection.RFE",
        "params": {"estimator": tree, "n_features_to_select": 2},
    }
    sweep = {
        "resampling": {"repeats": 3},
        "datasets": [{"name": "sklearn-iris"}],
        "preprocessors": [selector],
        "models": [{"kind": "sklearn.pipeline.Pipeline", "params": pipeline}],
    }
    [found] = run_sweep(sweep)["methods"].itertuples()
    assert (found.n_features, found.error < 0.4) == (2, True)


def test_a_worker_must_allow_the_package_of_an_estimator_inside_another():
    inner = {"estimator": {"kind": "tests.estimators.troubles.Nearest"}}
    content = {
        "name": "s",
        "datasets": [{"name": "sklearn-iris"}],
        "models": [{"kind": "sklearn.ensemble.BaggingClassifier", "params": inner}],
    }
    plan = build(content, Path()).plan
    assert plan.packages == ["sklearn", "tests"]
    assert all("tests package" in task.needs for task in blocks.tasks(plan, lambda _: set()))
