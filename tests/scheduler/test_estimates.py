"""No figure says more than the tested rows show."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from bdra import InputError
from bdra.data.target import Classes
from bdra.evaluation.metrics import METRICS
from bdra.evaluation.predictions import Predictions
from bdra_scheduler import compare, evaluate, run_sweep, train
from bdra_scheduler.analysis import standings
from tests.tables import rare, students

pytestmark = [pytest.mark.usefixtures("inline"), pytest.mark.filterwarnings("ignore")]


def few_sick(rows=300, sick=6):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3))).add_prefix("x")
    return noise.assign(y=np.arange(rows) % (rows // sick) == 0)


def test_the_method_is_the_scorecard_unless_a_flag_of_adrs_is_given():
    table = students()
    assert train(table, "result").method == "none+scorecard"
    assert evaluate(table, "result", repeats=2).to_dict()["method"] == "none+scorecard"
    assert train(table, "result", max_cells=8).method == "none+adrs"


@pytest.mark.parametrize(
    ("name", "theirs"), [("auc", roc_auc_score), ("average-precision", average_precision_score)]
)
def test_a_ranking_is_the_mean_of_the_splits_that_have_both_classes(name, theirs):
    random = np.random.default_rng(0)
    target = Classes.of_sizes({"no": 9, "yes": 1})
    parts = []
    for shift, positives in ((0.0, 5), (0.5, 0), (0.3, 2)):
        truth = (np.arange(20) < positives).astype(int)
        p = (shift + random.integers(0, 5, 20) / 10).astype(np.float32)
        parts.append(Predictions(target, truth, truth, np.c_[1 - p, p], random.random(20)))
    each = [theirs(p.truth, p.scores[:, 1], sample_weight=p.weights) for p in parts[::2]]
    assert Predictions.joined(parts).score(METRICS[name]) == pytest.approx(np.mean(each))
    assert np.isnan(parts[1].score(METRICS[name]))


def test_a_constant_has_an_auc_of_a_half_and_the_guesss_average_precision():
    assert evaluate(few_sick(), "y", method="majority", metric="auc").value == 0.5
    found = evaluate(few_sick(), "y", method="majority", metric="average-precision")
    assert f"shares: {found.value:.1%}" in repr(found)
    with pytest.raises(InputError, match="cannot be ranked together"):
        evaluate(few_sick(60), "y", method="majority", metric="auc", holdout=1)


def test_the_guess_is_judged_on_the_tested_rows():
    known = students(200).assign(result=["a"] * 140 + ["b"] * 60)
    later = students(100, seed=1).assign(result=["a"] * 95 + ["b"] * 5)
    assert evaluate(known, "result", test_path=later).majority_error == pytest.approx(0.05)
    costly = evaluate(known, "result", test_path=later, cost={"b": 2})
    assert "Knowing only the classes' shares: 0.100." in repr(costly)
    in_time = pd.concat([known, known, known, known.assign(result="b")], ignore_index=True)
    assert evaluate(in_time, "result", method="majority", time="rows").majority_error == 1


def test_no_error_on_any_split_is_no_certainty():
    table = students().assign(result=lambda t: t["activity"] == "TA")
    sweep = {"datasets": [{"name": "t", "data": table, "target": "result"}]}
    [row] = run_sweep(sweep | {"models": [{"kind": "adrs"}]})["methods"].itertuples()
    assert row.error == 0
    assert row.ci_high == pytest.approx(3.841 / 23.841, abs=1e-4)


@pytest.mark.parametrize("how", ["flag", "key"])
def test_a_search_goes_by_the_metric_that_was_asked_for(bdra, how):
    """To predict no fraud at all has the least error, and the worst AUC."""
    estimator = {"kind": "sklearn.tree.DecisionTreeClassifier"}
    estimator["search"] = {"min_samples_leaf": [10_000, 60]}
    table = {"name": "t", "data": rare(1500), "target": "fraud"}
    sweep = {"datasets": [table], "models": [estimator], "resampling": {"repeats": 3}}
    run_sweep(sweep)
    assert bdra("report", "sweep", "--metric", "auc", "--json").json["methods"][0]["value"] == 0.5
    run_sweep(sweep, metric="auc") if how == "flag" else run_sweep(sweep | {"metric": "auc"})
    report = bdra("report", "sweep", "--json").json
    assert (report["metric"], report["methods"][0]["value"] > 0.7) == ("auc", True)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["error", "auc", "average-precision"])
def test_the_bootstrap_chooses_by_the_same_rule_and_figures_as_the_recommendation(
    monkeypatch, metric
):
    asked = []
    choose = standings.Rule.choose

    def watched(rule, losses, *doubts):
        if rule.metric.name == metric:
            asked.append(rule.metric.sign * losses)
        return choose(rule, losses, *doubts)

    monkeypatch.setattr(standings.Rule, "choose", watched)
    result = compare(students(120, noise=0.15), "result", metric=metric, repeats=6)
    assert len(asked) > 100
    assert np.mean(asked, axis=0) == pytest.approx(result.curve["value"].tolist())
    assert result.recommended["value_ci"][0] < result.recommended["value"]
    if metric == "auc":
        methods = result.methods.set_index("model")
        assert methods["value"]["majority"] == 0.5
