"""A number's metric over many splits. The losses are pooled first, since a root is not a mean."""

from typing import NamedTuple

import numpy as np

from bdra.arrays import Floats, Ints, totals
from bdra.evaluation import statistics
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.statistics import MIN_SPLITS, Interval

BLOCKS = 20
"""The tested groups are dealt into so many, which stand in for splits where those are few."""
_FURTHEST = 10.0
"""The most that an interval reaches, in the logarithm of the loss."""


class Pooled(NamedTuple):
    value: float
    ci: Interval
    """Over the splits or over the blocks, whichever is wider."""
    plain_ci: Interval
    """As if the splits were independent."""
    of_splits: Floats
    """The metric in each split."""
    by_split: Floats
    by_block: Floats
    """For paired tests: values whose mean is the metric, and whose variance is as its own."""


def pooled(
    tested: Predictions, losses: Floats, metric: Metric, groups: Ints, overlap: float
) -> Pooled:
    """Pool the ``losses`` of the joined splits' rows. ``overlap`` is as for an interval."""
    assert tested.splits is not None
    mean = float(np.average(losses, weights=tested.weights))
    value = float(metric.of_mean(mean, tested))
    blocks = np.unique(groups, return_inverse=True)[1] % BLOCKS
    of_splits = totals(tested.splits, losses * tested.weights) / totals(
        tested.splits, tested.weights
    )
    by_split, by_block = (_shares(losses, tested.weights, each) for each in (tested.splits, blocks))

    def interval(shares: Floats, overlap: float) -> Interval:
        """A mean of losses is skewed, so its logarithm gets the interval."""
        logs = statistics.interval(shares - 1, overlap, (-_FURTHEST, _FURTHEST))
        low, high = sorted(metric.of_mean(mean * np.exp(logs), tested).tolist())
        return low, high

    plain_ci = ci = interval(by_block, 0.0)
    if len(by_split) >= MIN_SPLITS:
        ci = statistics.widest(ci, interval(by_split, overlap))
        plain_ci = interval(by_split, 0.0)
    slope = (metric.of_mean(mean * (1 + 1e-6), tested) - value) / 1e-6
    linear = (value + slope * (each - 1) for each in (by_split, by_block))
    return Pooled(value, ci, plain_ci, metric.of_mean(of_splits, tested), *linear)


def _shares(losses: Floats, weights: Floats, parts: Ints) -> Floats:
    """Return each part's mean loss as a share of the whole's, counted by its weight."""
    sums = totals(parts, losses * weights)
    sizes = totals(parts, weights)
    if not sums.any():
        return np.ones(len(sums))
    return np.asarray(1 + (sums / sums.sum() - sizes / sizes.sum()) * len(sums))
