"""A number is split, fitted, scored and stored through the same code as classes are."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from bdra import InputError
from bdra.data import wild
from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.data.target import Numbers
from bdra.evaluation.metrics import MAE, R2, RMSE
from bdra.evaluation.pooling import pooled
from bdra.evaluation.predictions import Predictions
from bdra.evaluation.trial import Trial
from bdra.methods.linear import Linear
from bdra.methods.pca import PCA
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.reading import read_labelled
from tests.tables import houses

LEARNERS = ["scorecard", "linear", "forest[trees=10]", "boosting[rounds=40]"]


def dataset(table, target="price"):
    read = read_labelled(table, target)
    return Dataset.of(read.features, Numbers(read.labels.to_numpy()))


def run(data, pipeline):
    held_out = Resampling(test_fraction=0.3).held_out(data, seed=0, iteration=0)
    pipeline = Pipeline.parse(pipeline) if isinstance(pipeline, str) else pipeline
    return np.flatnonzero(held_out), Trial(data, held_out, 0, 0).run(pipeline)


def said(truth, predicted, weights=None):
    target = Numbers(truth, weights=weights)
    return Predictions.of(target, np.arange(len(truth)), *target.widen(predicted, predicted))


def test_a_number_is_searched_for_predicted_stored_and_scored():
    a, b = np.random.default_rng(0).normal(size=(2, 100))
    data = Dataset.of(pd.DataFrame({"a": a, "b": b}), Numbers(1e6 + 3 * a - b))
    search = {"model.ridge": [100.0, 1e-9]}
    rows, outcome = run(data, Pipeline(preprocessor=PCA(energy=1), learner=Linear(), search=search))
    assert outcome.details.measures["chosen"] == {"model.ridge": 1e-9}
    stored = Predictions.from_bytes(data.target, rows, *outcome.predictions.to_bytes())
    np.testing.assert_allclose(stored.predicted, data.target.values[rows], rtol=0, atol=1e-6)
    assert stored.score(RMSE) == outcome.error < 1e-6
    assert Dataset.from_parquet(data.to_parquet()).digest() == data.digest()


def test_the_guess_is_the_training_mean():
    data = dataset(houses(100))
    rows, outcome = run(data, "mean")
    mean = np.delete(data.target.values, rows).mean()
    assert outcome.predictions.predicted == pytest.approx(mean)


@pytest.mark.parametrize("method", ["adrs", "logistic", "majority", "lasso[columns=adrs]+linear"])
def test_a_method_for_classes_says_so(method):
    with pytest.raises(InputError, match="only for predicting classes, and the target is a number"):
        run(dataset(houses(100)), method)


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.many_cases
def test_a_saved_model_is_the_one_that_was_measured_in_any_unit(method):
    data = dataset(houses(300))
    rows, outcome = run(data, method)
    assert outcome.predictions.score(R2) > 0.8
    learned = data.take(np.delete(np.arange(len(data)), rows))
    saved = making.from_json(making.fit(Pipeline.parse(method), learned).to_json())
    found = saved.scores(data.features.take(rows))[:, 0]
    np.testing.assert_allclose(found, outcome.predictions.predicted, rtol=1e-12)

    for unit in (1e-18, 1e18):
        scaled = Dataset.of(data.features, Numbers(data.target.values * unit))
        assert run(scaled, method)[1].error / unit == pytest.approx(outcome.error, rel=0.1)


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.many_cases
def test_one_wild_value_does_not_decide_a_model(method):
    clean = dataset(houses(400))
    rows, usual = run(clean, method)
    values = clean.target.values.copy()
    values[np.delete(np.arange(400), rows)[0]] = 999_999_999
    held_out = np.isin(np.arange(400), rows)
    spoiled = Trial(Dataset.of(clean.features, Numbers(values)), held_out, 0, 0)
    assert spoiled.run(Pipeline.parse(method)).error < 1.35 * usual.error


@pytest.mark.parametrize("method", [*LEARNERS, "mean"])
def test_every_model_heeds_weights(method):
    data = dataset(houses(200)[["noise", "price"]])
    weights = np.where(data.target.values > data.target.mean, 9.5, 1.0)
    weighted = Dataset.of(data.features, Numbers(data.target.values, weights=weights))
    plain, heavy = (run(each, method)[1].predictions.predicted.mean() for each in (data, weighted))
    assert heavy > plain + 5000


def test_a_long_tail_is_seldom_taken_for_wild_values():
    random = np.random.default_rng(0)
    draws = [
        lambda n: random.lognormal(0, 2, n),
        lambda n: random.pareto(1.5, n),
        lambda n: random.poisson(0.3, n),
        lambda n: random.lognormal(0, 1, n) * (random.random(n) < 0.1),
    ]
    found = [wild.tame_limits(draw(n) * 1.0) for draw in draws for n in (50, 1000) * 50]
    assert sum(each != wild.NO_LIMITS for each in found) <= 4
    codes = np.r_[np.linspace(20, 60, 500), 9999, 9999, -9999]
    assert wild.tame_limits(codes) == (20, 60)
    assert wild.tame_limits(np.r_[np.linspace(20, 60, 500), [999] * 50]) == (20, 60)
    assert wild.tame_limits(np.r_[np.linspace(20, 60, 500), [750] * 50]) == wild.NO_LIMITS
    claims = np.r_[np.linspace(0, 10, 800), np.linspace(1000, 5000, 7)]
    assert wild.tame_limits(claims) == wild.NO_LIMITS


@pytest.mark.parametrize(
    "selector", ["univariate", "lasso", "importance", "elimination", "backward", "forward"]
)
@pytest.mark.many_cases
def test_a_selector_finds_the_columns_of_a_number(selector):
    table = houses(500)
    table.insert(0, "shade", np.random.default_rng(1).choice(list("abc"), 500))
    _, outcome = run(dataset(table), f"{selector}[columns=3]+linear")
    assert outcome.kept == ["area", "built", "district"]


def test_forward_selection_takes_one_of_several_twins():
    table = houses(500)
    twins = {f"area {n}": table["area"] + n * table["noise"] for n in (1, 2, 3)}
    kept = run(dataset(table.assign(**twins)), "forward[columns=3]+linear")[1].kept
    assert {"built", "district"} < set(kept)


def test_a_line_follows_a_long_tail_only_where_the_target_does():
    x = np.random.default_rng(0).lognormal(size=600)
    for values, far_out in ((3 * x, 90), (np.minimum(x, 8), 10)):
        line = making.fit(
            Pipeline.parse("linear"), Dataset.of(pd.DataFrame({"x": x}), Numbers(values))
        )
        assert line.scores(pd.DataFrame({"x": [30.0]})) == pytest.approx(
            min(far_out, 2 * values.max()), rel=0.2
        )


def test_the_metrics_are_scikit_learns():
    truth, errors, weights = np.random.default_rng(0).random((3, 50))
    for metric, theirs in (
        (RMSE, reference.root_mean_squared_error),
        (MAE, reference.mean_absolute_error),
        (R2, reference.r2_score),
    ):
        expected = theirs(truth, truth + errors, sample_weight=weights)
        assert said(truth, truth + errors, weights).score(metric) == pytest.approx(expected)


def test_splits_are_pooled_before_the_root_is_taken_and_the_interval_covers():
    random = np.random.default_rng(0)
    covered = 0
    for _ in range(200):
        errors = random.normal(0, 2, (60, 5))
        tested = Predictions.joined([said(np.arange(5.0), np.arange(5) + each) for each in errors])
        found = pooled(tested, tested.losses(RMSE), RMSE, np.arange(300), overlap=0)
        assert found.value == pytest.approx(np.sqrt(np.mean(errors**2)))
        assert found.by_split.mean() == pytest.approx(found.value)
        covered += found.ci[0] < 2 < found.ci[1]
    assert 186 <= covered < 200
