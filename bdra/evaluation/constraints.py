"""What a model gives up for keeping to directions, or for having no interactions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling, Use, sample, stream
from bdra.data.target import Numbers
from bdra.evaluation.metrics import AUC, ERROR, RMSE
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.statistics import LEVEL, RESAMPLES, Interval, bootstrap
from bdra.evaluation.trial import Trial
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.method import Scorecard

MOST_ROWS = 20_000
_FOLDS = 5
_ENOUGH_TESTED = 8000
_MOST_UNITS = 1000
"""More groups are dealt into so many blocks, which are resampled as well."""


class GivenUp(NamedTuple):
    constraint: str
    """``monotone`` or ``interactions``."""
    metric: Metric
    value: float
    free_value: float
    """Of the same method without this constraint."""
    ci: Interval
    """Of how much worse the first is."""
    tested: int

    @property
    def loss(self) -> float:
        return self.metric.sign * (self.value - self.free_value)


def given_up(pipeline: Pipeline, data: Dataset, seed: int) -> list[GivenUp]:
    """Fit it with and without each constraint on the same folds of a sample, and compare."""
    if not any(_without_each(pipeline, data)) or data.n_groups < _FOLDS:
        return []
    data = data.without_fixed_test()
    rows, target = sample(data.target, MOST_ROWS, seed)
    data = replace(data.take(rows), target=target)
    how = Resampling(kind="kfold", folds=min(_FOLDS, data.n_groups), repeats=1)
    folds = [how.held_out(data, seed, fold) for fold in reversed(range(how.n_splits(data)))]
    folds = [each for each in folds if len(data.training_rows(each))]
    folds = folds[: 1 + int(np.cumsum([each.sum() for each in folds]).searchsorted(_ENOUGH_TESTED))]
    if not folds:
        return []

    def tested(method: Pipeline, table: Dataset) -> Predictions:
        trials = (Trial(table, held_out, seed, fold) for fold, held_out in enumerate(folds))
        return Predictions.joined([trial.run(method).predictions for trial in trials])

    groups = np.concatenate([data.groups[each] for each in folds])
    units = np.unique(groups, return_inverse=True)[1] % _MOST_UNITS
    draws = bootstrap(units.max() + 1, RESAMPLES, stream(seed, 0, Use.BOOTSTRAP))
    metrics = [RMSE] if isinstance(target, Numbers) else [ERROR]
    if target.n_scores == 2:
        metrics.insert(0, AUC)
    bound = tested(pipeline, data)
    found = []
    for constraint, method, table in _without_each(pipeline, data):
        free = tested(method, table)
        for metric in metrics:
            values = np.array(
                [
                    [each.reweighted(draw[units]).score(metric) for each in (bound, free)]
                    for draw in draws
                ]
            ).reshape(-1, 2)
            losses = metric.sign * (values[:, 0] - values[:, 1])
            if np.isfinite(losses).any():
                low, high = np.nanquantile(losses, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
                scores = bound.score(metric), free.score(metric)
                found.append(GivenUp(constraint, metric, *scores, (low, high), len(bound)))
    return found


def _without_each(pipeline: Pipeline, data: Dataset) -> Iterator[tuple[str, Pipeline, Dataset]]:
    rules = data.target.rules
    if rules.monotone and not pipeline.learner.is_guess:
        target = replace(data.target, rules=rules.model_copy(update={"monotone": {}}))
        yield "monotone", pipeline, replace(data, target=target)
    if isinstance(pipeline.learner, Scorecard) and not pipeline.learner.interactions:
        yield "interactions", pipeline.choose({"model.interactions": True}), data
