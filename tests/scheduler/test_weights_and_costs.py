"""--weight, --cost and the metrics for rare classes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from bdra import load_model
from bdra.data.target import Classes
from bdra.evaluation.metrics import METRICS
from bdra.evaluation.predictions import Predictions
from bdra_scheduler import compare, evaluate, run_sweep
from bdra_scheduler import train as fit
from bdra_scheduler.planning import arranging
from tests.tables import model, rare, students, write_sweep

pytestmark = pytest.mark.usefixtures("inline")


@pytest.mark.parametrize("seed", range(5))
def test_the_metrics_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth, predicted = random.choice(3, (2, 80), p=[0.5, 0.15, 0.35])
    scores, weights = (
        random.multinomial(8, [1 / 3] * 3, 80).astype(np.float32) / 8,
        random.random(80),
    )
    target = Classes.of_sizes({"a": 5, "b": 1, "c": 3}, costs=[1, 7, 2])
    part = Predictions(target, truth, predicted, scores, weights)
    found = {name: part.score(each) for name, each in METRICS.items() if each.target is Classes}
    by = {"sample_weight": weights}
    missed = sk.confusion_matrix(truth, predicted, **by) * (1 - np.eye(3))
    assert found == pytest.approx(
        {
            "error": sk.zero_one_loss(truth, predicted, **by),
            "balanced-error": 1 - sk.balanced_accuracy_score(truth, predicted, **by),
            "macro-f1": sk.f1_score(truth, predicted, average="macro", **by),
            "auc": sk.roc_auc_score(truth, scores, multi_class="ovr", **by),
            "average-precision": sk.average_precision_score(truth == 1, scores[:, 1], **by),
            "log-loss": sk.log_loss(truth, scores, **by),
            "cost": missed.sum(axis=1) @ [1, 7, 2] / weights.sum(),
        }
    )


@pytest.mark.parametrize("method", ["adrs", "scorecard", "logistic"])
@pytest.mark.slow
def test_a_cost_moves_the_decision_and_no_probability(bdra, train, method):
    train(table := rare(), "--method", method)
    plain = bdra("classify", "model.json", "train.csv").csv
    train(table, "--method", method, "--cost", "1=20")
    costly = bdra("classify", "model.json", "train.csv").csv
    assert costly["p_1"].equals(plain["p_1"])
    assert (costly["prediction"] == "1").equals(20 * costly["p_1"] > costly["p_0"])
    assert (costly["prediction"] == "1").mean() > 0.1 > (plain["prediction"] == "1").mean()
    assert (
        load_model("model.json").predict(table).astype(str).tolist()
        == costly["prediction"].tolist()
    )


def test_with_a_cost_the_cost_is_what_is_judged():
    found = evaluate(rare(), "fraud", method="logistic", cost={1: 20}, repeats=10)
    [[_, false_alarms], [missed, _]] = found.confusion.to_numpy()
    assert found.metric == "cost"
    assert found.value == pytest.approx((false_alarms + 20 * missed) / 4000)
    assert found.value_ci[0] < found.value < found.value_ci[1] < 20 * found.majority_error
    assert f"Cost per row: {found.value:.3f} (95%" in repr(found)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_a_report_gives_a_loss_in_its_own_unit():
    found = compare(rare(500), "fraud", cost=["1=200", "0=5"], repeats=5, out="report")
    assert found.to_dict()["metric"] == "cost"
    assert found.methods["value_ci_high"].max() > 1
    assert f"a cost per row of {found.methods['value'].min():.3f} (95%" in " ".join(found.verdict)
    assert "points" not in repr(found)
    assert found.fit().costs == (5, 200)


@pytest.mark.parametrize("method", ["adrs", "scorecard"])
def test_a_table_of_counts_trains_as_its_rows_would(bdra, train, method):
    table = students(900).assign(hours=lambda t: t["hours"].round()).drop(columns="height")
    train(table, "--method", method)
    expected = load_model("model.json").predict_proba(table)
    counts = table.value_counts().reset_index(name="n")[["n", *table]]
    assert "n" not in train(counts, "--method", method, "--count", "n")["selected_features"]
    np.testing.assert_allclose(load_model("model.json").predict_proba(table), expected)


def frequencies():
    """The rate of yes rises from 5% to 90% over five levels, in 20,000 cases."""
    rates = np.array([0.05, 0.2, 0.5, 0.7, 0.9])
    cases = (4000 * np.concatenate([rates, 1 - rates])).round()
    return pd.DataFrame({"level": [*range(5)] * 2, "n": cases, "y": ["yes"] * 5 + ["no"] * 5})


@pytest.mark.parametrize("room", [200_000, 2000], ids=["a row each", "several in a row"])
def test_counted_cases_are_split_and_learned_from_as_so_many_rows(monkeypatch, room):
    monkeypatch.setattr(arranging, "MOST_COUNTED_ROWS", room)
    table = frequencies()
    found = evaluate(table, "y", count="n", method="adrs", holdout=room // 200, repeats=10)
    assert found.error == pytest.approx(np.mean([0.05, 0.2, 0.5, 0.3, 0.1]), abs=0.08)
    assert found.majority_error == pytest.approx(0.47)
    rates = fit(table, "y", count="n").predict_proba(table[:5])[:, 1]
    assert rates[[0, 4]] == pytest.approx([0.05, 0.9], abs=0.015)


def test_whole_weights_are_relative_and_make_no_model_surer():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(300, 4))).add_prefix("x")
    noise = noise.assign(w=random.integers(20, 100, 300), y=random.random(300) < 0.5)
    assert fit(noise, "y", weight="w").selected_features_ == []
    assert fit(noise, "y", count="w").selected_features_ != []


def test_an_arff_files_weights_are_used_in_a_folder_and_in_a_test_file():
    """Unweighted, a goes with no and b with yes."""
    rows = ["a,no,{0.1}", "b,yes,{0.1}"] * 60 + ["a,yes,{2}", "b,no,{2}"] * 20
    header = "@relation t\n@attribute x {a,b}\n@attribute y {yes,no}\n@data\n"
    Path("parts").mkdir()
    Path("parts/t.arff").write_text(header + "\n".join(rows))
    new = pd.DataFrame({"x": ["a", "b"]})
    for place in ("parts/t.arff", "parts"):
        assert fit(place, "y").predict(new).tolist() == ["yes", "no"]
    tested = evaluate("parts/t.arff", "y", test_path="parts/t.arff")
    assert tested.error == pytest.approx(12 / 92)


def test_test_rows_count_by_their_weights():
    table = students(300).assign(w=lambda t: np.where(t["result"] == "fail", 9.5, 1))
    table.loc[:9, "w"] = 0
    share = np.average(table["result"] == "pass", weights=table["w"])
    found = evaluate(table, "result", method="majority", weight="w")
    assert found.majority_error == pytest.approx(share)
    assert found.error == pytest.approx(share, abs=0.01)
    assert found.to_dict()["rows"] == 290
    fixed = evaluate(table, "result", method="majority", weight="w", test_path=table[::-1])
    assert fixed.error == pytest.approx(share)


def test_a_sweep_keeps_weighted_results_apart(bdra):
    plain = bdra("run", write_sweep(model("majority"), data='drop = ["height"]'), "--json").json
    sweep = write_sweep(model("majority"), data='weight = "height"\ncost = { fail = 9 }')
    weighted = run_sweep(sweep)["methods"]
    assert weighted["error"][0] == pytest.approx(1 - plain["methods"][0]["error"], abs=0.02)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cost", "fail"], "such as fraud=20"),
        (["--cost", "fail=0"], "a number above 0"),
        (["--cost", "fail=nan"], "a number above 0"),
        (["--cost", "failed=2"], "The classes are 'fail', 'pass'"),
        (["--cost", "fail=2", "--cost", "FAIL=3"], "one class"),
        (["--weight", "activity"], "holds categories"),
        (["--weight", "result"], "is the target"),
        (["--weight", "gap"], "no value in labelled row 3"),
        (["--weight", "minus"], "-1 in labelled row 1"),
        (["--count", "height"], "a count is a whole number. For relative weights, give --weight"),
        (["--count", "passed", "--weight", "height"], "not both"),
        (["--weight", "zero"], "every row has 0"),
        (["--weight", "passed"], "only the value 'pass' has rows"),
        (["--method", "sklearn.svm.SVC"], "sklearn.svm.SVC cannot be stored"),
        (["--method", "forest", "--max-cells", "4"], "--max-cells is for adrs"),
    ],
)
def test_what_cannot_be_done_is_explained(bdra, flags, message):
    table = students().assign(
        gap=1.0, minus=-1, zero=0, passed=lambda t: 1 * (t["result"] == "pass")
    )
    table.loc[2, "gap"] = np.nan
    table.to_csv("t.csv", index=False)
    assert (
        message
        in bdra("train", "t.csv", "--target", "result", "--out", "m.json", *flags, status=2).err
    )


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        ("sklearn.neighbors.KNeighborsClassifier", 'weight = "height"', "takes no sample_weight"),
        ("sklearn.svm.LinearSVC", "cost = { fail = 2 }", "has no predict_proba"),
    ],
)
@pytest.mark.slow
def test_an_estimator_that_would_ignore_them_is_refused(bdra, kind, data, message):
    done = bdra("run", write_sweep(model(kind), data=data), status=1)
    assert message in done.err + bdra("failures", "s").out
