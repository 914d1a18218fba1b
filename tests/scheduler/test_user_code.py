"""A result's key covers the user's code that made it."""

import importlib
import os
import py_compile
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bdra import InputError
from bdra.data.target import Classes
from bdra.methods import registry, user_code
from bdra.methods.method import Context, Inputs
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


HERE = "import os\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
BY_PARAMETER = "def later(self):\n    return open(self.path).read()"


@pytest.mark.parametrize(
    ("source", "edited", "counts"),
    [
        ("A = (HERE / 'own.json').read_text()", "own.json", True),
        ("A = (HERE / 'own.json').read_text()", "other.json", False),
        ("def later():\n    return np.loadtxt('cuts.csv')", "cuts.csv", True),
        ("def later(path='cuts.csv'):\n    return Cuts(path)", "cuts.csv", True),
        ("A = open(os.path.join(HERE, 'conf', 'deep.txt')).close()", "conf/deep.txt", True),
        ("A = Path(f'{HERE}/conf/deep.txt').read_text()", "conf/deep.txt", True),
        ("A = Path(__file__).with_suffix('.txt').read_text()", "mine.txt", True),
        ("def later(name):\n    open(HERE / f'cu{name}.csv')", "cuts.csv", True),
        ("A = sorted((HERE / 'conf').glob('*.txt'))", "conf/new.txt", True),
        ("def later():\n    open(HERE / 'new.json')", "new.json", True),
        ("import helper", "own.json", True),
        (BY_PARAMETER, "other.json", True),
        (BY_PARAMETER, "cuts.csv", False),
        ("A = 1", "own.json", False),
        ("if __name__ == '__main__':\n    open('cuts.csv')", "cuts.csv", False),
        ("LOG = HERE / 'cuts.csv'\ndef later():\n    open(LOG, 'a')", "cuts.csv", False),
        (f"def f():\n    (HERE / 'own.json').write_text('')\n{BY_PARAMETER}", "own.json", False),
        (
            "def f():\n    path = 'own.json'\n    np.save('cuts.csv', json.load(open(path)))\n"
            "def g():\n    path = 'cuts.csv'\n    open(path, 'w')",
            "own.json",
            True,
        ),
        (f"A = {'long ' * 999!r}, '\\0', '/', '', '**/**.x'", "own.json", False),
    ],
)
@pytest.mark.many_cases
def test_a_version_follows_the_files_that_the_code_reads(source, edited, counts):
    Path("conf").mkdir()
    for name in ("own.json", "other.json", "cuts.csv", "conf/deep.txt", "mine.txt"):
        Path(name).write_text("1")
    write("helper.py", "def later():\n    open('own.json')")
    write("mine.py", HERE + source)
    allow_imports_from()
    before = user_code.version("mine")
    Path(edited).write_text("2")
    assert (user_code.version("mine") != before) == counts


@pytest.mark.slow
@pytest.mark.parametrize("path", ["HERE / 'label.json'", "HERE / os.environ['LABEL_FILE']"])
def test_new_settings_make_new_results_and_bdras_own_files_do_not(bdra, path):
    os.environ["LABEL_FILE"] = "label.json"
    write("mine.py", HERE + MINE.format(fit=f"self.label = int(({path}).read_text())"))
    Path("label.json").write_text("0")
    first = bdra("run", write_sweep(model("mine.Mine"), resampling="repeats = 2"), "--json")
    assert set(bdra("export", "s", "--predictions").csv["prediction"]) == {"fail"}

    Path("results.json").write_text(first.out)
    Path("redirected.json").touch()
    write_sweep(model("majority"), name="another")
    asked = "students.csv", "--target", "result", "--method", "majority", "--json"
    Path("trained.json").write_text(bdra("train", *asked, "--out", "model.json").out)
    Path("evaluated.json").write_text(bdra("evaluate", *asked, "--repeats", 2).out)
    Path("status.json").write_text(bdra("status", "--json").out)
    Path("status-of-s.json").write_text(bdra("status", "s", "--json").out)
    assert "Nothing is left to do" in bdra("run", "s.toml").err

    Path("label.json").write_text("1")
    assert "The version of mine has changed" in bdra("run", "s.toml").err
    assert set(bdra("export", "s", "--predictions").csv["prediction"]) == {"pass"}


def test_a_worker_with_a_copy_of_the_files_has_the_same_version():
    for folder, line_end in (("laptop", b"\r\n"), ("worker", b"\n")):
        write(f"{folder}/mine.py", f"{HERE}A = (HERE / 'own.ini').read_text()")
        Path(folder, "own.ini").write_bytes(b"[a]" + line_end)
    Path("laptop/notes.json").write_text("{}")
    allow_imports_from(Path("laptop"))
    script = "from bdra.methods import user_code; print(user_code.pin('mine'))"
    offered = subprocess.check_output([sys.executable, "-c", script], text=True, cwd="worker")
    assert offered.strip() == user_code.version("mine")


def test_a_worker_stores_no_result_from_settings_that_changed_after_it_started(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    monkeypatch.setattr(user_code, "_pinned_files", {})
    write("mine.py", HERE + MINE.format(fit="self.label = (HERE / 'label.json').read_text()"))
    Path("label.json").write_text("0")
    allow_imports_from()
    user_code.pin("mine")
    inputs = Inputs(students(4)[["hours"]])
    target = Classes(np.array([0, 1, 0, 1]), ("fail", "pass"))
    learner = registry.learner("mine.Mine", {})
    learner.fit(inputs, target, Context(0))
    Path("label.json").write_text("1")
    with pytest.raises(InputError, match=r"label\.json, which mine may read, has changed"):
        learner.fit(inputs, target, Context(0))
