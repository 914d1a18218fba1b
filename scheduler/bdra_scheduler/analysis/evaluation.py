"""A method's error on a table: held-out predictions, gathered into one estimate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bdra.evaluation.checks.check import Check
from bdra.evaluation.statistics import intervals, paired
from bdra.evaluation.statistics.intervals import Interval
from bdra.large.fitting import Tested
from bdra_scheduler.analysis.aggregate import aggregate
from bdra_scheduler.analysis.confusion import Confusion
from bdra_scheduler.analysis.feature_use import FeatureUse
from bdra_scheduler.analysis.metrics import ERROR, Metric, Scored, Stakes
from bdra_scheduler.analysis.stored import StoredResults


@dataclass(frozen=True)
class Estimate:
    classes: dict[str, int]
    """Each one's rows."""
    class_sizes: Sequence[float]
    """By weight, if there is one."""
    costs: Sequence[float]
    time: str | None
    holdout: int
    splits: int
    confusion: Confusion
    """Over all splits."""
    ci: Interval
    metric: Metric
    value: float
    value_ci: Interval | None

    @property
    def rows(self) -> int:
        return sum(self.classes.values())

    @property
    def error(self) -> float:
        return self.confusion.error

    @property
    def majority_error(self) -> float:
        return 1 - max(self.class_sizes) / sum(self.class_sizes)

    @property
    def baseline(self) -> float:
        """The metric's value for a model that knows only the classes' shares."""
        shares, stakes = (
            np.divide(self.class_sizes, sum(self.class_sizes)),
            Stakes.of(self.class_sizes, self.costs),
        )
        truth, always = np.arange(len(shares)), (shares * stakes.costs).argmax()
        scores = np.tile(shares, (len(shares), 1))
        return self.metric.score(Scored(truth, np.full_like(truth, always), scores, shares), stakes)

    @property
    def beats_baseline(self) -> bool | None:
        """None if the metric has no interval."""
        if self.value_ci is None:
            return None
        low, high = self.value_ci
        return high < self.baseline if self.metric.lower_is_better else low > self.baseline


@dataclass(frozen=True)
class Evaluation:
    method: str
    estimate: Estimate
    selected_features: list[str]
    features: list[FeatureUse]
    checks: Sequence[Check] = ()


def of_sweep(stored: StoredResults, metric: Metric) -> Estimate | None:
    """None if results are missing."""
    plan, about = stored.plan, stored.about
    summary = aggregate(stored.db, plan, metric)
    if summary.missing:
        return None
    [result], [series] = summary.methods, plan.series(about, plan.methods[0])
    counts, tested = np.zeros((len(about.classes),) * 2), 0
    for _, rows, part in stored.tested(series):
        np.add.at(counts, (part.truth, part.predicted), part.weights)
        tested += len(rows)
    confusion = Confusion(list(about.classes), counts if about.weight else counts.astype(np.int64))
    one_out = plan.resampling.kind == "loo"  # Rows of one group are no independent evidence.
    size, ci = 1 if one_out else round(tested / about.splits), result.ci
    if one_out or _has_no_variance(about.splits, ci):
        ci = intervals.wilson(
            confusion.error, (about.splits if one_out else size) * about.effective_share
        )
    value = confusion.error
    value_ci: Interval | None = ci
    if metric is not ERROR:
        value = result.value
        value_ci = None if _has_no_variance(about.splits, result.value_ci) else result.value_ci
    return Estimate(
        about.classes,
        about.class_sizes,
        about.costs,
        about.time,
        size,
        about.splits,
        confusion,
        ci,
        metric,
        value,
        value_ci,
    )


def of_hold_outs(
    class_rows: dict[str, int], costs: Sequence[float], parts: Sequence[Tested], metric: Metric
) -> Estimate:
    """For large data."""
    classes, sizes, size = (
        list(class_rows),
        list(class_rows.values()),
        int(parts[0].confusion.sum()),
    )
    confusion, overlap = (
        Confusion(classes, np.sum([each.confusion for each in parts], axis=0)),
        size / (sum(sizes) - size),
    )
    ci = intervals.interval(
        np.array([Confusion(classes, each.confusion).error for each in parts]), overlap
    )
    if _has_no_variance(len(parts), ci):
        ci = intervals.wilson(confusion.error, size)
    value = confusion.error
    value_ci: Interval | None = ci
    if metric is not ERROR:
        samples = (Scored(each.truth, each.predicted, each.scores, each.weights) for each in parts)
        values = np.array([metric.score(each, Stakes.of(sizes, costs)) for each in samples])
        value, found = float(values.mean()), intervals.interval(values, overlap, metric.bounds)
        value_ci = None if _has_no_variance(len(parts), found) else found
    return Estimate(
        class_rows, sizes, costs, None, size, len(parts), confusion, ci, metric, value, value_ci
    )


def kept_shares(stored: StoredResults) -> Mapping[str, float] | None:
    """The share of splits that kept each feature, if the method selects any."""
    [series] = stored.plan.series(stored.about, stored.plan.methods[0])
    kept = [names for (names,) in stored.read(series, ["kept"])]
    return (
        None if all(names is None for names in kept) else shares_of([names or () for names in kept])
    )


def shares_of(kept: Sequence[Sequence[str]]) -> dict[str, float]:
    return {
        name: n / len(kept) for name, n in Counter(name for names in kept for name in names).items()
    }


def _has_no_variance(splits: int, ci: Interval | None) -> bool:
    """Too few splits, or too alike: no error at all must not give an interval of no width."""
    return ci is None or splits < paired.MIN_SPLITS or ci[1] - ci[0] < 1e-12
