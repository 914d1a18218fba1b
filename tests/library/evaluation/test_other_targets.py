"""Splits, trials, scores and stored predictions know a target only by what `Target` promises."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.data.target import Target
from bdra.evaluation.metrics import METRICS
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.trial import Trial
from bdra.methods.method import Learner, Native
from bdra.methods.pca import PCA
from bdra.methods.pipeline import Pipeline

SQUARED = Metric("mse", "MSE", by_row=lambda p: (p.truth - p.predicted) ** 2, is_share=False)


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    stored_as = "<f8"
    error_metric = "mse"

    @property
    def strata(self):
        return (self.values > np.median(self.values)).astype(int)

    def guess(self):
        return np.array([np.average(self.values, weights=self.cases)])

    def decide(self, scores):
        return scores[:, 0]


class Ridge(Learner):
    kind = "ridge"
    title = "ridge regression"
    targets = (Numbers,)

    penalty: float = 0.0

    def seconds(self, shape):
        return 0.0

    def fit(self, inputs, target, context):
        encoding = inputs.encoding()
        x = inputs.encoded(encoding)
        mean = target.guess()
        slopes = np.linalg.solve(x.T @ x + self.penalty * np.eye(2), x.T @ (target.values - mean))
        return Native(encoding, lambda rows: (rows @ slopes + mean)[:, None], convert=None)


@pytest.fixture
def data(monkeypatch):
    monkeypatch.setitem(METRICS, "mse", SQUARED)
    a, b = np.random.default_rng(0).normal(size=(2, 100))
    return Dataset.of(pd.DataFrame({"a": a, "b": b}), Numbers(1e6 + 3 * a - b))


def run(data, pipeline):
    held_out = Resampling().held_out(data, seed=0, iteration=0)
    return np.flatnonzero(held_out), Trial(data, held_out, 0, 0).run(pipeline)


def test_a_number_is_searched_for_predicted_stored_and_scored(data):
    search = {"model.penalty": [100.0, 0.0]}
    rows, outcome = run(data, Pipeline(preprocessor=PCA(energy=1), learner=Ridge(), search=search))
    assert outcome.details.measures["chosen"] == {"model.penalty": 0.0}
    stored = Predictions.from_bytes(data.target, rows, *outcome.predictions.to_bytes())
    np.testing.assert_allclose(stored.predicted, data.target.values[rows], rtol=0, atol=1e-6)
    assert stored.score(SQUARED) == outcome.error < 1e-12


def test_the_guess_for_a_number_is_its_mean(data):
    rows, outcome = run(data, Pipeline.parse("majority"))
    assert outcome.predictions.predicted == pytest.approx(
        np.delete(data.target.values, rows).mean()
    )
    assert Predictions.guessed(data.target).score(SQUARED) == pytest.approx(
        data.target.values.var()
    )


def test_a_method_refuses_a_target_that_it_does_not_take(data):
    with pytest.raises(InputError, match="adrs cannot predict numbers"):
        run(data, Pipeline.parse("adrs"))
