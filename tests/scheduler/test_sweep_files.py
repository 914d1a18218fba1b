import os
from pathlib import Path

import pytest

from bdra.methods import registry
from bdra_scheduler import run_sweep
from bdra_scheduler.planning import studies, sweep
from tests.tables import ADRS_AND_PCA, ANN, model, students, write_sweep

pytestmark = pytest.mark.usefixtures("inline")

ADRS = model("adrs")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            {"resampling": "repeets = 3"},
            "[resampling]: unknown key 'repeets'. Did you mean 'repeats'?",
        ),
        ({"resampling": "test_fraction = 10"}, "test_fraction must be less than 1, not 10"),
        ({"resampling": "folds = 5"}, 'folds has no meaning for kind "holdout"'),
        ({"resampling": "repeats ="}, "not valid TOML"),
        ({"data": 'drop = ["hieght"]'}, "no column 'hieght'. Did you mean 'height'?"),
        ({"data": 'group = "result"'}, "group: 'result' is the target"),
        ({"data": '[[datasets]]\nname = "irsi"'}, "[[datasets]] 2 (irsi): 'irsi' is not in"),
        ({"data": '[[datasets]]\nname = "iris"'}, "bezdekIris.data is missing. Save https://"),
        ({"data": '[[datasets]]\npath = "one.csv"\ntarget = "result"'}, "only the value 'pass'"),
        ({"methods": model("anm")}, "[[models]] 1 (anm): unknown kind 'anm'. Did you mean 'ann'?"),
        ({"methods": model("ann", hidden=0)}, "hidden must be greater than or equal to 1, not 0"),
        ({"methods": ANN + ANN}, "2 are called 'ann'"),
        ({"methods": ANN + 'preprocessors = ["pca"]'}, "none is called 'pca'"),
        ({"methods": ADRS_AND_PCA + "grid = { energy = [0] }\n" + ANN}, "energy must be a share"),
        ({"methods": ADRS_AND_PCA + "params = { components = 0 }\n" + ANN}, 'from 1, or "adrs"'),
        (
            {"methods": ADRS_AND_PCA + "params = { components = 2, energy = 0.9 }\n" + ANN},
            "energy and components each say how many to keep",
        ),
        ({"methods": model("sklearn.svm.SVC", C=-1)}, "'C' parameter of SVC must be"),
        ({"methods": model("sklearn.linear_model.Ridge")}, "Ridge is not a classifier"),
        ({"methods": model("sklearn.cluster.KMeans")}, "its type is 'clusterer'"),
        ({"methods": model("__main__.Mine")}, "Move it to a module"),
        ({"data": 'data = "x.csv"'}, "data must be a pandas, polars or Arrow table"),
        ({"methods": model("nowhere.Thing")}, "cannot import nowhere"),
        ({"methods": model("pathlib.Path")}, "needs the methods fit and predict"),
    ],
)
@pytest.mark.many_cases
def test_a_wrong_file_is_refused_before_anything_is_stored(bdra, parts, message):
    students().assign(result="pass").to_csv("one.csv", index=False)
    refusal = bdra("run", write_sweep(**parts), status=2)
    assert refusal.err.startswith("bdra: s.toml: ")
    assert message in refusal.err
    assert not Path("bdra.db").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        pytest.param(["--device", "cuda:99"], "use --device cpu", marks=pytest.mark.torch),
        (["--device", "tpu"], "must be cpu, cuda"),
        (["--lease-seconds", "soon"], "BDRA_LEASE_SECONDS must be a number"),
        (["--broker", "redis://127.0.0.1:1"], "cannot share a SQLite file"),
        (["--db", "bdra.db"], "must be a database URL"),
        (["--metric", "f1"], "no metric 'f1'"),
        (["--out", "students.csv/report"], "cannot be written"),
    ],
)
def test_a_wrong_setting_is_refused_before_anything_is_stored(bdra, flags, message):
    assert message in bdra("run", write_sweep(), *flags, status=2).err
    assert not Path("bdra.db").exists()


def test_without_torch_its_users_are_told_to_install_it(bdra, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    assert "pip install torch" in bdra("run", write_sweep(model("mlp")), status=2).err
    assert "pip install torch" in bdra("run", write_sweep(), "--device", "cuda", status=2).err


def test_init_writes_a_file_that_checks_and_overwrites_nothing(bdra):
    bdra("init")
    assert "360 results" in bdra("check", "sweep.toml").out
    assert "exists already" in bdra("init", "paper", status=2).err
    assert not Path("bdra.db").exists()


@pytest.mark.slow
def test_the_studies_have_their_sizes(catalogue_data):
    sizes = {name: sweep.load(name).plan.n_results for name in studies.names()}
    assert sizes == {
        "adrs-vs-ann": 16_200,
        "demo": 360,
        "fair": 64_800,
        "paper": 21_600,
        "pca-mnist": 90,
        "selectors": 3720,
        "tuning": 10_800,
    }


@pytest.mark.slow
def test_a_grid_is_several_methods_and_configs_are_one(bdra):
    configs = "configs = [{ momentum = 0.1 }, { momentum = 0.6 }]\n"
    methods = '[[preprocessors]]\nkind = "pca"\ngrid = { energy = [0.5, 1] }\n' + ANN + configs
    found = bdra("run", write_sweep(methods), "--json").json["methods"]
    assert [(each["preprocessor"], each["splits"]) for each in found] == [
        ("pca[energy=0.5]", 6),
        ("pca[energy=1]", 6),
    ]
    assert bdra("export", "s").csv["config"].value_counts().to_dict() == {0: 12, 1: 12}


@pytest.mark.slow
def test_equal_methods_share_results_and_edited_data_does_not(bdra):
    twins = ADRS + ADRS.replace("{  }", '{ bins = "auto" }') + 'name = "same"\n'
    bdra("run", write_sweep(twins))
    first = bdra("export", "s").csv.groupby("model")["train_seconds"].apply(list)
    assert first["adrs"] == first["same"]

    students(seed=1).to_csv("students.csv", index=False)
    assert "data of students has changed" in bdra("run", "s.toml").err
    assert not set(bdra("export", "s").csv["train_seconds"]) & set(first["adrs"])
    assert "12 results" in bdra("delete", "s").out


@pytest.mark.parametrize(
    ("resampling", "times"), [('kind = "kfold"\nfolds = 4\nrepeats = 2', 2), ('kind = "loo"', 1)]
)
@pytest.mark.slow
def test_cross_validation_tests_every_row_equally_often(bdra, resampling, times):
    students(30).to_csv("students.csv", index=False)
    bdra("run", write_sweep(model("majority"), resampling=resampling))
    tested = bdra("export", "s", "--predictions").csv["row"].value_counts()
    assert tested.to_dict() == dict.fromkeys(range(1, 31), times)


def test_a_group_is_never_split(bdra):
    students().assign(school=lambda table: table.index // 10).to_csv("students.csv", index=False)
    bdra("run", write_sweep(model("majority"), data='group = "school"'))
    tested = bdra("export", "s", "--predictions").csv
    assert set(tested.groupby(["iteration", (tested["row"] - 1) // 10]).size()) == {10}


def test_a_fixed_test_file_gets_wilsons_interval(bdra):
    from scipy.stats import binomtest

    students(50, seed=1).iloc[:, ::-1].to_csv("test.csv", index=False)
    [found] = bdra("run", write_sweep(ADRS, data='test_path = "test.csv"'), "--json").json[
        "methods"
    ]
    assert set(bdra("export", "s").csv["n_train"]) == {200}
    wilson = binomtest(round(50 * found["error"]), 50).proportion_ci(method="wilson")
    assert found["ci"] == pytest.approx(list(wilson))


@pytest.mark.slow
def test_a_search_picks_the_better_setting_inside_training(bdra):
    methods = ADRS + "search = { max_cells = [1, 16] }\n"
    [found] = bdra("run", write_sweep(methods), "--json").json["methods"]
    assert found["error"] < 0.15
    assert "model.max\\_cells=16 & 100" in Path("s-report/tables/choices.tex").read_text()


@pytest.mark.slow
def test_a_rival_keeps_as_many_features_as_adrs_on_each_training_part(bdra):
    students(40, noise=0.2).to_csv("students.csv", index=False)
    methods = ADRS_AND_PCA + 'params = { components = "adrs" }\n'
    methods += '[[preprocessors]]\nkind = "elimination"\nparams = { columns = "adrs" }\n'
    methods += '[[preprocessors]]\nkind = "univariate"\n' + model("logistic")
    bdra("run", write_sweep(methods, resampling="repeats = 8\ntest_fraction = 0.3"))
    kept = bdra("export", "s").csv.pivot_table("n_features", "iteration", "preprocessor")
    assert {0, 1} <= set(kept["adrs"])
    assert kept["pca"].tolist() == kept["elimination"].tolist() == kept["adrs"].tolist()


def test_results_that_go_by_adrs_are_stored_under_its_version(monkeypatch):
    sizes = {"grid": {"columns": [2, "adrs"]}}, {"name": "s", "search": {"columns": [2, "adrs"]}}
    content = {
        "name": "s",
        "datasets": [{"name": "sklearn-iris"}],
        "preprocessors": [{"kind": "lasso"} | size for size in sizes],
        "models": [{"kind": "majority"}],
    }
    before = [*sweep.build(content, Path()).plan.all_series()]
    for role in (registry.PREPROCESSORS, registry.MODELS):
        monkeypatch.setattr(role["adrs"], "version", "next")
    after = sweep.build(content, Path()).plan.all_series()
    assert [series in before for series in after] == [True, False, False]


def test_run_sweep_takes_a_dict_and_gives_frames():
    tree = {"kind": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 3}}
    content = {
        "resampling": {"repeats": 8},
        "datasets": [{"name": "sklearn-iris"}],
        "preprocessors": [{"kind": "sklearn.preprocessing.StandardScaler"}],
        "models": [tree, {"kind": "majority"}],
    }
    frames = run_sweep(content)
    assert frames["pairs"]["winner"].tolist() == ["StandardScaler+DecisionTreeClassifier"]
    os.environ["BDRA_DB"] = "sqlite:///again.db"
    assert run_sweep(content)["methods"]["error"].equals(frames["methods"]["error"])
