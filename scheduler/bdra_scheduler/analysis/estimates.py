"""One method's error and metric over its splits, with their intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra.arrays import Bools, Floats, Ints
from bdra.errors import InputError
from bdra.evaluation import statistics
from bdra.evaluation.metrics import AVERAGE_PRECISION, ERROR, RMSE
from bdra.evaluation.pooling import BLOCKS, Pooled, pooled
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.statistics import Interval
from bdra.messages import Option
from bdra_scheduler.analysis.stored import ResultArrays, StoredResults
from bdra_scheduler.planning.plan import Candidate, DatasetProfile


class Estimates(NamedTuple):
    error: float
    ci: Interval
    plain_ci: Interval
    value: float
    value_ci: Interval | None
    values: Floats
    """For paired tests: by split, or by row or block of a single test part. NaN where missing."""
    by_cut: Floats
    untested: str | None = None
    """Why the values cannot be tested."""


def of_a_number(
    stored: StoredResults, method: Candidate, numbers: ResultArrays, metric: Metric
) -> Estimates:
    complete = numbers.complete
    by_config = [
        [part for part in stored.tested(key) if complete[part.iteration]]
        for key in stored.plan.series(stored.about, method)
    ]
    joined = [Predictions.joined([part.predictions for part in parts]) for parts in by_config]
    groups = stored.data.groups[np.concatenate([part.rows for part in by_config[0]])]
    shared = overlap(stored.about, numbers.sizes[:, complete])

    def estimate(metric: Metric) -> Pooled:
        losses = np.mean([each.losses(metric) for each in joined], axis=0)
        return pooled(joined[0], losses, metric, groups, shared)

    error = estimate(RMSE)
    asked = error if metric is RMSE else estimate(metric)
    values = asked.by_block
    if not (stored.about.fixed_test or stored.plan.has_one_large_split):
        values = np.full(len(complete), np.nan)
        values[complete] = asked.by_split
    return Estimates(
        error.value, error.ci, error.plain_ci, asked.value, asked.ci, values, asked.of_splits
    )


def of_classes(
    stored: StoredResults, method: Candidate, numbers: ResultArrays, metric: Metric
) -> Estimates:
    data = stored.about
    complete = numbers.complete
    sizes = numbers.sizes
    shared = overlap(data, sizes[:, complete])
    by_split = numbers.columns["error"].mean(axis=0)
    errors = by_split[complete]
    by_cut = errors
    if (data.weight or data.cuts) and not data.fixed_test:
        errors = _by_weight(errors, stored.weight_shares(complete))
    error = float(errors.mean())
    ci = statistics.interval(errors, shared)
    if data.fixed_test:  # Its splits differ only in their seeds, so the test rows are the sample.
        ci = statistics.wilson(error, data.test_rows * data.effective_share)
    elif data.cuts:
        on_rows = statistics.wilson(error, sizes[0, complete].sum() * data.effective_share)
        ci = statistics.widest(_over_cuts(errors), on_rows)
    elif ci[1] - ci[0] < 1e-9 and not method.is_guess:  # That is no certainty.
        tested = len(errors) if stored.plan.resampling.kind == "loo" else data.test_rows
        ci = statistics.wilson(error, tested * data.effective_share)

    value = error
    value_ci: Interval | None = ci
    untested = None
    if stored.plan.has_one_large_split:
        [[part]] = (stored.tested(key) for key in stored.plan.series(data, method))
        blocks = pd.factorize(stored.data.groups[part.rows])[0] % BLOCKS
        ci = statistics.interval(_by_block(part.predictions, blocks, ERROR))
        ci = statistics.widest(ci, statistics.wilson(error, data.test_rows * data.effective_share))
        values = _by_block(part.predictions, blocks, metric)
        value = part.predictions.score(metric)
        value_ci = ci if metric is ERROR else statistics.interval(values, bounds=metric.bounds)
    elif metric is not ERROR:
        values, untested = _metric_values(stored, method, complete, metric)
        by_cut = values[complete]
        known = values[~np.isnan(values)]
        value = float(known.mean())
        value_ci = None if untested else statistics.interval(known, shared, metric.bounds)
    elif data.fixed_test:
        values = _row_errors(stored, method, complete)
    else:
        values = by_split.copy()
        values[complete] = errors
    plain_ci = statistics.interval(errors)
    return Estimates(error, ci, plain_ci, value, value_ci, values, by_cut, untested)


def overlap(data: DatasetProfile, sizes: Floats) -> float:
    """Return test rows over training rows, or 0 for periods, which share no tested row."""
    test, train = sizes.mean(axis=1)
    return 0.0 if data.cuts else float(test / train)


def _by_block(tested: Predictions, blocks: Ints, metric: Metric) -> Floats:
    """Return a value for each block, whose mean is the metric of all rows."""
    parts = (tested.resampled((blocks == block).astype(float)) for block in range(BLOCKS))
    whole = tested.score(metric)
    values = np.nan_to_num([part.score(metric) for part in parts], nan=whole)
    return np.asarray(values - values.mean() + whole)


def _over_cuts(values: Floats) -> Interval:
    """Two periods give no variance to speak of, so their range stands in for the interval."""
    if len(values) > 2:
        return statistics.interval(values)
    return float(values.min()), float(values.max())


def _row_errors(stored: StoredResults, method: Candidate, complete: Bools) -> Floats:
    """Return how often each row of a fixed test set was wrong."""
    keys = stored.plan.series(stored.about, method)
    parts = (
        part.predictions for key in keys for part in stored.tested(key) if complete[part.iteration]
    )
    each = (part.losses(ERROR) * part.weights / part.weights.mean() for part in parts)
    wrong = sum(each, np.zeros(stored.about.test_rows))
    return np.asarray(wrong / (len(keys) * complete.sum()))


def _metric_values(
    stored: StoredResults, method: Candidate, complete: Bools, metric: Metric
) -> tuple[Floats, str | None]:
    """Return the metric by split, and why it cannot be tested, if it cannot."""
    keys = stored.plan.series(stored.about, method)
    values = np.where(complete, 0.0, np.nan)
    untested = "a fixed test set has no splits to test by" if stored.about.fixed_test else None
    for key in keys:
        parts = [part.predictions for part in stored.tested(key) if complete[part.iteration]]
        if is_pooled(parts, metric):
            values += Predictions.joined(parts).score(metric)
            untested = "some test parts lack a class, so the splits are pooled"
            continue
        by_split = np.array([part.score(metric) for part in parts])
        if metric is AVERAGE_PRECISION and not (stored.about.cuts or np.isnan(by_split).all()):
            # For a rare class it is not the mean of the splits, which then give only its spread.
            by_split += Predictions.joined(parts).score(metric) - np.nanmean(by_split)
        values[complete] += by_split
    if np.isnan(values).all():
        raise InputError(
            f"{stored.about.name}: no test part has the classes that {metric.title} compares, and "
            "the scores of different fits cannot be ranked together. Test on more rows at a "
            "time, or give another ",
            Option("metric"),
            ".",
        )
    if stored.about.cuts and np.count_nonzero(~np.isnan(values)) < 3:
        untested = "fewer than 3 periods"
    if (stored.about.weight or stored.about.cuts) and metric.by_row:
        values[complete] = _by_weight(values[complete], stored.weight_shares(complete))
    return values / len(keys), untested


def is_pooled(parts: Sequence[Predictions], metric: Metric) -> bool:
    """Tell whether a metric that averages over the classes' decisions lacks a class in a part."""
    if metric.by_row or metric.ranks:
        return False
    return any(len(np.unique(part.truth)) < part.scores.shape[1] for part in parts)


def _by_weight(means: Floats, shares: Floats) -> Floats:
    """Return values whose plain mean and variance are those of the weighted mean of the splits."""
    mean = np.average(means, weights=shares)
    return np.asarray(mean + (means - mean) * shares / shares.mean())
