"""The simplest method that predicts about as well as the best, and what to expect of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, stream
from bdra.evaluation.calibration import Reliability
from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.statistics import LEVEL, Interval, resamples, widest, wilson
from bdra.methods.registry import MODELS
from bdra.models.classifier import Classifier
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.analysis.stored import StoredResults

TOLERANCE = 0.01
TOLERATED_SHARE = 0.25
"""Unless the user says otherwise: a point, or this share of the best one's loss if that is less."""
_MOST_TESTED = 5000
"""For a metric that is no mean over rows, the resamples are of about so many rows."""


@dataclass(frozen=True)
class Recommendation:
    chosen: MethodResult
    best: MethodResult
    """The one with the best mean, whatever columns it needs."""
    guess: MethodResult
    is_proven: bool
    """Whether its gain over the guess is above the noise. If not, it is promised no more."""
    classifier: Classifier
    from_sample: bool
    """Whether the classifier was fitted on a sample, and not yet on all rows."""
    error: float
    ci: Interval
    value: float
    value_ci: Interval
    """These four are expected on new rows. The last two are of the report's metric."""
    given_up: float
    given_up_ci: Interval
    """Of the metric, against choosing the best mean."""
    curve: list[MethodResult]
    reliability: Reliability

    @property
    def columns(self) -> list[str]:
        return self.classifier.selected_features_


class _Scorer:
    """Scores the methods side by side on resamples of the rows that all of them were tested on."""

    def __init__(self, stored: StoredResults, results: Sequence[MethodResult]) -> None:
        self.predictions = []
        for result in results:
            [series] = stored.plan.series(stored.about, result.candidate)
            parts = list(stored.tested(series))
            self.predictions.append(Predictions.joined([part.predictions for part in parts]))
        self.units: Ints = stored.data.groups[np.concatenate([part.rows for part in parts])]
        """Each tested row's group, which by default is the row."""
        self._thinned = _thinned(self.predictions[0].truth)
        self._by_row: dict[str, Floats] = {}

    def losses(self, metric: Metric, draws: Floats) -> Floats:
        """Return each one's metric where the rows count so often, with lower always better."""
        if not metric.by_row:
            times = draws * self._thinned
            if not times.any():
                return np.full(len(self.predictions), np.nan)
            values = (each.resampled(times).score(metric) for each in self.predictions)
            return np.array([metric.sign * value for value in values])
        if metric.name not in self._by_row:
            self._by_row[metric.name] = np.array([each.losses(metric) for each in self.predictions])
        weights = draws * self.predictions[0].weights
        return np.asarray(metric.sign * self._by_row[metric.name] @ weights / weights.sum())


class _Resamples(NamedTuple):
    """Each has a row per resample, and a column per method."""

    inside: Floats
    """The losses on the rows that were drawn, by which the choice is made again."""
    outside: Floats
    errors: Floats
    """These two are on the rows that were left out."""


@dataclass(frozen=True)
class _Rule:
    """Among those near the best that may be chosen, take the simplest, and of equals the best."""

    results: Sequence[MethodResult]
    allowed: Sequence[int]
    metric: Metric
    tolerance: float | None

    def choose(self, losses: Floats) -> int:
        least = losses[self.allowed].min()
        shortfall = least if self.metric.lower_is_better else 1 + least
        usual = min(TOLERANCE, TOLERATED_SHARE * max(shortfall, 0))
        reach = least + (usual if self.tolerance is None else self.tolerance) + 1e-12
        near = (place for place in self.allowed if losses[place] <= reach)
        return min(near, key=lambda place: (_complexity(self.results[place]), losses[place]))


def recommend(
    stored: StoredResults, summary: Summary, tolerance: float | None
) -> Recommendation | None:
    """Returns None until the comparison has its baseline, and one method more."""
    asked = stored.plan.choice
    assert asked
    about = stored.about
    metric = summary.metric
    most_columns = asked.most_columns or math.inf
    results = [
        each
        for each in summary.methods + summary.cut
        if each.splits == about.splits and not each.failed
    ]
    guess = next((place for place, each in enumerate(results) if each.is_guess), None)
    if guess is None or len(results) < 2:
        return None

    scorer = _Scorer(stored, results)
    losses = metric.sign * np.array([each.value for each in results])
    allowed = [place for place, each in enumerate(results) if each.columns <= most_columns]
    drawn = _resample(scorer, metric, losses, guess, stored.plan.seed)
    each_resample = np.arange(len(drawn.inside))
    while True:
        rule = _Rule(results, allowed, metric, tolerance)
        choices = [rule.choose(inside) for inside in drawn.inside]
        chosen = drawn.outside[each_resample, choices]
        gains = drawn.outside[:, guess] - chosen
        if allowed != [guess] and gains.mean() <= 0:
            allowed = [guess]  # Choosing gains nothing over a guess.
            continue
        place = rule.choose(losses)
        classifier = _fitted(stored, results[place], asked.target)
        if len(classifier.inputs) <= most_columns:
            break
        allowed.remove(place)  # It kept more than it usually does.

    is_proven = bool(place != guess and gains.mean() > gains.std())
    error, ci = _estimate(drawn.errors[each_resample, choices])
    value, value_ci = _estimate(metric.sign * chosen)
    if not is_proven:
        error = results[guess].error
        value = results[guess].value
        value_ci = widest(value_ci, (value, value))
    # No error on any row must not give an interval of no width.
    ci = widest(ci, wilson(error, len(np.unique(scorer.units)) * about.effective_share))
    if about.cuts:  # Periods differ by more than their rows do.
        ci = widest(ci, results[place].ci)
        value_ci = widest(value_ci, results[place].value_ci or value_ci)
    best = drawn.outside[each_resample, drawn.inside.argmin(axis=1)]
    given_up, given_up_ci = _estimate(chosen - best)
    return Recommendation(
        chosen=results[place],
        best=results[losses.argmin()],
        guess=results[guess],
        is_proven=is_proven,
        classifier=classifier,
        from_sample=about.rows < asked.rows,
        error=error,
        ci=ci,
        value=error if metric is ERROR else value,
        value_ci=ci if metric is ERROR else value_ci,
        given_up=given_up,
        given_up_ci=given_up_ci,
        curve=results,
        reliability=Reliability.of(scorer.predictions[place]),
    )


def all_rows(data: Dataset, *, timed: bool) -> Dataset:
    """Return what the model is fitted on: a test file stays apart, but the latest rows do not."""
    return data if timed else data.without_fixed_test()


def _fitted(stored: StoredResults, result: MethodResult, target: str) -> Classifier:
    def fit() -> Classifier:
        data = all_rows(stored.data, timed=bool(stored.about.time))
        return Classifier.fit(result.candidate.pipeline, data, target, seed=stored.plan.seed)

    [series] = stored.plan.series(stored.about, result.candidate)
    return stored.classifier(series, f"{target!r} on all rows, by time {stored.about.time!r}", fit)


def _complexity(result: MethodResult) -> tuple[int, int]:
    """The fewest columns come first, and then the most readable model."""
    return round(result.columns), list(MODELS).index(result.candidate.kinds[1])


def _thinned(truth: Ints) -> Floats:
    """Return how often each row counts if, of a large class, only every n-th is scored."""
    classes = np.unique(truth)
    counts = np.zeros(len(truth))
    for rows in (np.flatnonzero(truth == k) for k in classes):
        step = math.ceil(len(rows) * len(classes) / _MOST_TESTED)
        counts[rows[::step]] = step
    return counts


def _resample(scorer: _Scorer, metric: Metric, losses: Floats, guess: int, seed: int) -> _Resamples:
    """Score every method on each resample, and on the rows that it left out."""
    found = []
    for draws in resamples(scorer.units, stream(seed, 0, Use.BOOTSTRAP)):
        left_out = (draws == 0).astype(float)
        scored = [scorer.losses(metric, draws), scorer.losses(metric, left_out)]
        if not np.isnan(scored).any():  # A ranking needs two classes.
            found.append([*scored, scorer.losses(ERROR, left_out)])
    if not found:  # A single group cannot be resampled, and so nothing beats a guess.
        errors = scorer.losses(ERROR, np.ones(len(scorer.units)))
        return _Resamples(losses[None], np.full((1, len(losses)), losses[guess]), errors[None])
    inside, outside, errors = np.array(found).swapaxes(0, 1)
    # The resamples give only the spread around the means that the real choice goes by.
    inside += losses - inside.mean(axis=0)
    if not metric.by_row:  # Such a metric also depends on how many rows it sees.
        outside += losses - outside.mean(axis=0)
        outside = metric.sign * np.clip(metric.sign * outside, *metric.bounds)
    return _Resamples(inside, outside, errors)


def _estimate(values: Floats) -> tuple[float, Interval]:
    low, high = np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return float(values.mean()), (low, high)
