"""A method's error on a table: held-out predictions, gathered into one estimate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bdra.data.target import Numbers
from bdra.errors import InputError
from bdra.evaluation.constraints import GivenUp
from bdra.evaluation.metrics import ERROR, MAE, R2, RMSE
from bdra.evaluation.pooling import pooled
from bdra.evaluation.predictions import Confusion, Metric, Predictions
from bdra.evaluation.statistics import MIN_SPLITS, Interval, interval, wilson
from bdra.messages import Message, Option
from bdra.methods.adrs.bins import Bins
from bdra.reading.schema import Kind
from bdra_scheduler.analysis.aggregate import MethodResult, aggregate
from bdra_scheduler.analysis.stored import StoredResults

HOLD_OUT_MORE = Message("Give a larger ", Option("holdout"), ".")

Kept = Mapping[str, float] | None
"""The share of splits that kept each feature, or None if the method uses them all."""


@dataclass(frozen=True)
class Estimate:
    rows: int
    classes: dict[str, int]
    """Each one's rows. A number has none."""
    time: str | None
    by_cut: dict[str, float]
    """Where later rows are tested: the metric in each period, by its start."""
    holdout: int
    splits: int
    confusion: Confusion | None
    """Of classes, over all splits."""
    error: float
    """For a number, the RMSE."""
    ci: Interval
    metric: Metric
    value: float
    value_ci: Interval | None
    baseline: float
    """The metric's value for a guess, which knows only the classes' shares or the mean."""
    guess_error: float
    leaves_one_out: bool = False
    scores: dict[Metric, float] = field(default_factory=dict)
    """Of a number: every metric."""

    @property
    def beats_baseline(self) -> bool | None:
        """None if the metric has no interval."""
        if self.value_ci is None:
            return None
        low, high = self.value_ci
        return high < self.baseline if self.metric.lower_is_better else low > self.baseline


@dataclass(frozen=True)
class FeatureUse:
    """What a method made of one feature."""

    name: str
    type: str
    bins: int | None
    """Of ADRS."""
    levels: list[str]
    """In one fit: a table's levels of it, or a card's rows that use it."""
    kept: float
    """The share of splits that kept it."""


@dataclass(frozen=True)
class Evaluation:
    method: str
    estimate: Estimate
    selected_features: list[str]
    features: list[FeatureUse]
    checks: Sequence[Message]
    given_up: Sequence[GivenUp]
    """For its constraints."""


def of_sweep(stored: StoredResults, metric: Metric) -> Estimate | None:
    """Estimate from a sweep of one method. Returns None if results are missing."""
    about = stored.about
    summary = aggregate(stored.db, stored.plan, metric)
    if summary.missing:
        return None
    [result] = summary.methods
    if not about.classes:
        return _of_a_number(stored, result, stored.predictions(result.candidate), metric)
    [series] = stored.plan.series(about, result.candidate)
    counts = np.zeros((len(about.classes), len(about.classes)))
    tested = 0
    for part in stored.tested(series):
        counts += part.predictions.confusion().counts
        tested += len(part.rows)
    confusion = Confusion(list(about.classes), counts if about.weight else counts.astype(np.int64))

    one_out = stored.plan.resampling.kind == "loo"
    size = 1 if one_out else round(tested / about.splits)
    ci = result.ci
    if not about.cuts and (one_out or _if_it_varies(ci, about.splits) is None):
        independent = about.splits if one_out else size  # The rows of one group count once.
        ci = wilson(confusion.error, independent * about.effective_share)
    value = confusion.error if metric is ERROR else result.value
    value_ci = ci if metric is ERROR else _if_it_varies(result.value_ci, about.splits)
    return Estimate(
        rows=about.rows,
        classes=about.classes,
        time=about.time,
        by_cut=dict(zip(about.cuts, result.by_cut, strict=True)),
        holdout=tested if about.cuts else size,
        splits=about.splits,
        confusion=confusion,
        error=confusion.error,
        ci=ci,
        metric=metric,
        value=value,
        value_ci=value_ci,
        baseline=about.guessed_error if metric is ERROR else _baseline(stored, metric),
        guess_error=about.guessed_error,
        leaves_one_out=one_out,
    )


def _of_a_number(
    stored: StoredResults, result: MethodResult, tested: Predictions, metric: Metric
) -> Estimate:
    about = stored.about
    guessed = Predictions.joined(stored.guessed())
    return Estimate(
        rows=about.rows,
        classes={},
        time=about.time,
        by_cut=dict(zip(about.cuts, result.by_cut, strict=True)),
        holdout=len(tested) if about.cuts else round(len(tested) / about.splits),
        splits=about.splits,
        confusion=None,
        error=result.error,
        ci=result.ci,
        metric=metric,
        value=result.value,
        value_ci=result.value_ci,
        baseline=guessed.score(metric),
        guess_error=guessed.score(RMSE),
        leaves_one_out=stored.plan.resampling.kind == "loo",
        scores={each: tested.score(each) for each in (RMSE, MAE, R2)},
    )


def of_held_out_numbers(
    rows: int, size: int, parts: Sequence[Predictions], metric: Metric
) -> Estimate:
    """Estimate from large data's hold-outs of so many rows each."""
    tested = Predictions.joined(parts)
    error, asked = (
        pooled(tested, tested.losses(each), each, np.arange(len(tested)), size / (rows - size))
        for each in (RMSE, metric)
    )
    guessed = Predictions.guessed(Numbers(tested.truth))
    return Estimate(
        rows=rows,
        classes={},
        time=None,
        by_cut={},
        holdout=size,
        splits=len(parts),
        confusion=None,
        error=error.value,
        ci=error.ci,
        metric=metric,
        value=asked.value,
        value_ci=asked.ci,
        baseline=guessed.score(metric),
        guess_error=guessed.score(RMSE),
        scores={each: tested.score(each) for each in (RMSE, MAE, R2)},
    )


def _baseline(stored: StoredResults, metric: Metric) -> float:
    if stored.about.has_own_splits or metric.ranks:
        return Predictions.joined(stored.guessed()).score(metric)
    return Predictions.guessed(stored.about.target).score(metric)


def of_hold_outs(
    class_rows: dict[str, int], parts: Sequence[tuple[Confusion, Predictions]], metric: Metric
) -> Estimate:
    """Estimate from large data's hold-outs: all rows' counts, and a sample's predictions."""
    confusions, samples = zip(*parts, strict=True)
    confusion = Confusion(list(class_rows), np.sum([each.counts for each in confusions], axis=0))
    size = confusions[0].rows
    overlap = size / (sum(class_rows.values()) - size)
    errors = np.array([each.error for each in confusions])
    ci = _if_it_varies(interval(errors, overlap), len(parts)) or wilson(confusion.error, size)
    value = confusion.error
    value_ci: Interval | None = ci
    if metric is not ERROR:
        values = np.array([each.score(metric) for each in samples])
        values = values[~np.isnan(values)]
        if not len(values):
            raise InputError(
                f"The tested rows lack a class that {metric.title} needs. ", HOLD_OUT_MORE
            )
        value = float(values.mean())
        value_ci = _if_it_varies(interval(values, overlap, metric.bounds), len(parts))
    target = samples[0].target.classes
    return Estimate(
        rows=sum(class_rows.values()),
        classes=class_rows,
        time=None,
        by_cut={},
        holdout=size,
        splits=len(parts),
        confusion=confusion,
        error=confusion.error,
        ci=ci,
        metric=metric,
        value=value,
        value_ci=value_ci,
        baseline=Predictions.guessed(target).score(metric),
        guess_error=target.majority_error,
    )


def kept_in(stored: StoredResults) -> Kept:
    [series] = stored.plan.series(stored.about, stored.plan.methods[0])
    return shares_kept([names for (names,) in stored.read(series, ["kept"])])


def shares_kept(by_split: Sequence[Sequence[str] | None]) -> Kept:
    if all(names is None for names in by_split):
        return None
    times = Counter(name for names in by_split for name in names or ())
    return {name: n / len(by_split) for name, n in times.items()}


def feature_uses(
    kinds: Mapping[str, Kind], conditions: Mapping[str, list[str]], bins: Sequence[Bins], kept: Kept
) -> list[FeatureUse]:
    n_bins = {each.name: each.missing_slot for each in bins}
    types = {"numbers": "numeric", "categories": "categorical"}
    return [
        FeatureUse(
            name=name,
            type=types.get(kinds[name], kinds[name]),
            bins=n_bins.get(name),
            levels=conditions.get(name, []),
            kept=1.0 if kept is None else kept.get(name, 0.0),
        )
        for name in kinds
    ]


def _if_it_varies(ci: Interval | None, splits: int) -> Interval | None:
    """Return None for splits too few or too alike: no error at all is no certainty."""
    if ci is None or splits < MIN_SPLITS or ci[1] - ci[0] < 1e-12:
        return None
    return ci
