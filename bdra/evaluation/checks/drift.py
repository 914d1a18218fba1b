"""A table whose later rows follow other rules than its earlier ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import periods_of
from bdra.data.target import Numbers
from bdra.errors import InputError
from bdra.evaluation.checks import probing
from bdra.evaluation.checks.probing import Agreement, Finding
from bdra.evaluation.predictions import Predictions
from bdra.methods.method import Learner
from bdra.reading.schema import leave_out, times
from bdra.reading.schema.inference import LeftOut

WORSE = 1.15
FEWEST_ROWS = 120
_MOST_COLUMNS = 4
_UNDATED = 0.25
"""A date that more rows than this share lack is that of some event, and not of the rows."""
_IN_STEP = 0.9
_BLOCKS = 8
_STRETCHES = 20
_SCREENED_ROWS = 6000
_PAIRED_COLUMNS = 16
_OUT_OF_ORDER = 0.05
"""Numbers that were sorted in a few batches step the other way no more often."""


@dataclass(frozen=True)
class Drift:
    finding: Finding
    times: pd.Series | None
    """None for the order of the rows."""
    order: Ints


def find(data: Dataset, left_out: Mapping[str, LeftOut], *, by_rows: bool) -> Drift | None:
    """Try the columns that tell the time and then, with ``by_rows``, the order of the rows."""
    if len(data) < FEWEST_ROWS:
        return None
    for column, order in islice(_timed_columns(data, left_out), _MOST_COLUMNS):
        if _is_timed_by(column, order, data):
            reason = f"the data changes with {column.name!r}"
            return Drift(Finding("drift", [column.name], reason), column, order)
    order = np.arange(len(data))
    if not (by_rows and _changes(data, order)) or _is_sorted(data):
        return None
    # A forest alone shows only that neighbours are alike, as in any table sorted by place or batch.
    if _misleads(data, order, all if isinstance(data.target, Numbers) else any):
        reason = "the data changes with the order of the rows"
        return Drift(Finding("drift", [], reason), None, order)
    return None


def _is_timed_by(column: pd.Series, order: Ints, data: Dataset) -> bool:
    rest = data.without([column.name])
    if rest.features.empty:
        return column.dtype.kind == "M" and _changes(data, order) and _misleads(data, order)
    if not _changes(rest, order):
        return False
    if column.name not in data.features:
        return _misleads(data, order)
    if column.dtype.kind == "M":
        return _misleads(data, order) or _hides_a_trend(data, order)
    # It may only be a good feature, past whose range some model cannot see.
    return _misleads(data, order, all)


def _hides_a_trend(data: Dataset, order: Ints) -> bool:
    """A date's month and year may follow a trend. Another date, alone, would only seem to drift."""
    rest = probing.without_kinds(data, "dates")
    return not rest.features.empty and _periods_differ(rest, order) and _misleads(rest, order)


def _timed_columns(
    data: Dataset, left_out: Mapping[str, LeftOut]
) -> Iterator[tuple[pd.Series, Ints]]:
    """Yield each column that may tell the time, with its rows' places among the distinct times."""
    columns = [
        each.values.rename(name)
        for name, each in left_out.items()
        if each.values is not None
        and (each.reason == leave_out.DATES or leave_out.may_tell_time(name, each.values))
    ]
    columns += [
        column for name, column in data.features.items() if leave_out.may_tell_time(name, column)
    ]
    dates = [each for each in columns if each.dtype.kind == "M" and each.isna().mean() <= _UNDATED]
    for column in columns:
        if column.dtype.kind == "M" and _is_of_an_earlier_event(column, dates):
            continue
        dated = times.are_times(column)
        if leave_out.is_lasting(column.name) or dated.mean() < 1 - _UNDATED:
            continue
        order = np.zeros(len(column), np.int64)  # A row with no time is never tested.
        try:
            order[dated] = times.in_order(column[dated])
        except InputError:
            continue
        if order.any():
            yield column, order


def _is_of_an_earlier_event(column: pd.Series, dates: list[pd.Series]) -> bool:
    """Tell a date such as a customer's first, which says little of when the row was made."""
    times = column.dropna()
    if times.is_monotonic_increasing or times.is_monotonic_decreasing:
        return False
    later = (each for each in dates if (each > column).mean() > 1 - _UNDATED)
    return any(each.rank().corr(column.rank()) < _IN_STEP for each in later)


def _in_time(order: Ints) -> Ints:
    """Return the rows from the earliest on. Those of one time are in random order."""
    return probing.rows_by_value(order[:, None].astype(float))[:, 0]


def _changes(data: Dataset, order: Ints) -> bool:
    """Tell whether the classes, or how they go with the columns, depend on the time at all."""
    rows = _in_time(order)
    labels = probing.classes_of(data).values[rows]
    apart = np.diff(data.groups[rows]) != 0
    neighbours = Agreement.of(labels[1:][apart], labels[:-1][apart])
    return neighbours.is_sure or _periods_differ(data, order)


def _periods_differ(data: Dataset, order: Ints) -> bool:
    taken = probing.sampled_rows(data, _SCREENED_ROWS)
    sample = data.take(taken)
    blocks = _in_time(order[taken]).argsort() * _BLOCKS // len(taken)
    return any(_differ(terms, blocks, sample.groups) for terms in _terms(sample))


def _terms(sample: Dataset) -> Iterator[Floats]:
    """Yield, for the largest classes, each row's part in their correlations with the columns."""
    values = probing.as_numbers(sample.features)
    places = np.nan_to_num(pd.DataFrame(values).rank(pct=True).to_numpy() - 0.5)
    places -= places.mean(axis=0)
    first, second = np.triu_indices(min(places.shape[1], _PAIRED_COLUMNS))
    shapes = np.column_stack([np.ones(len(places)), places, places[:, first] * places[:, second]])
    if isinstance(sample.target, Numbers):  # What a line leaves shows a smaller change.
        ranks = pd.Series(sample.target.values).rank(pct=True).to_numpy() - 0.5
        lines = shapes[:, : 1 + min(places.shape[1], len(places) // 10)]
        yield shapes * (ranks - lines @ np.linalg.lstsq(lines, ranks)[0])[:, None]
        return
    sizes = np.bincount(sample.target.values)
    for k in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes) - 1, 3)]:
        is_ours = sample.target.values == k
        yield shapes * (is_ours - is_ours.mean())[:, None]


def _differ(terms: Floats, blocks: Ints, groups: Ints) -> bool:
    """Test whether some column's mean differs between blocks. A group's rows count as one."""
    terms = terms - terms.mean(axis=0)
    by_group = pd.DataFrame(terms).groupby([blocks, groups]).sum()
    variances = (by_group**2).sum().to_numpy() / _BLOCKS
    squares = (by_group.groupby(level=0).sum() ** 2).sum().to_numpy()
    chi_squared = squares / np.maximum(variances, 1e-12)
    # With 7 degrees of freedom, one table in about a thousand that has no drift gets here.
    return bool(chi_squared.max() > 24.3 + 2.4 * np.log(len(chi_squared)))


def _is_sorted(data: Dataset) -> bool:
    """Tell whether the rows are arranged by the target or by some feature, and so not by time."""
    columns = probing.without_kinds(data, "dates").features.items()
    by_feature = (_sorts(each) and not leave_out.follows_time(name) for name, each in columns)
    return _is_sorted_by_target(data) or any(by_feature)


def _is_sorted_by_target(data: Dataset) -> bool:
    labels = data.target.values
    steps = np.diff(labels)
    if isinstance(data.target, Numbers):
        return bool(min((steps < 0).sum(), (steps > 0).sum()) <= _OUT_OF_ORDER * (steps != 0).sum())
    if np.count_nonzero(steps) + 1 <= 3 * len(data.classes.names):
        return True
    values = probing.as_numbers(data.features.iloc[: probing.CELLS // data.features.shape[1]])
    return Agreement.of(labels[1:], labels[:-1]).kappa > 0.8 and not _moves_slowly(values, labels)


def _moves_slowly(values: Floats, labels: Ints) -> bool:
    """Tell whether neighbours are alike beyond sharing a class, as readings over time are."""
    labels = labels[: len(values)]
    places = pd.DataFrame(values).rank(pct=True)
    within = np.nan_to_num((places - places.groupby(labels).transform("mean")).to_numpy())
    alike = (within[1:] * within[:-1]).sum(axis=0) / np.maximum((within**2).sum(axis=0), 1e-12)
    return bool(np.count_nonzero(alike > 0.8) >= len(alike) / 4)


def _sorts(column: pd.Series) -> bool:
    """Tell whether the rows are in the order of this column's values."""
    column = column.dropna()
    if not isinstance(column.dtype, pd.CategoricalDtype):
        is_in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    else:
        is_in_order = np.count_nonzero(np.diff(column.array.codes)) < column.nunique()
    return bool(is_in_order and len(column) and column.value_counts().max() < 0.9 * len(column))


def _misleads(data: Dataset, order: Ints, verdict: Callable[[Iterable[bool]], bool] = any) -> bool:
    """Tell whether a model does plainly worse on later rows than on rows drawn at random."""
    rows = _stretches(data, order)
    rates = probing.rates(data.take(rows))
    rows = rows[probing.sampled_rows(data.take(rows))]
    sample = data.take(rows)
    order = np.unique(order[rows], return_inverse=True)[1]
    is_latest = periods_of(order) > 0
    is_later = is_latest | (order > np.median(order))
    periods = is_later.astype(np.int64) + is_latest
    timed = replace(sample, periods=periods, groups=np.arange(len(sample)))
    parts = [part for part in (is_later & ~is_latest, is_latest) if part.any()]

    def is_misled(learner: Learner) -> bool:
        mixed = probing.cross_validate(sample, learner)
        ahead = probing.predict(timed, parts, learner)
        return _is_worse(ahead, mixed, is_latest[is_later], rates)

    return bool(parts) and verdict(map(is_misled, probing.quick_learners(data)))


def _stretches(data: Dataset, order: Ints) -> Ints:
    """Take runs of rows from all through the time. Single rows would have no near neighbours."""
    rarest = probing.classes_of(data).sizes.min()
    share = max(probing.ROWS / len(data), min(300 / max(rarest, 1), 1))
    places = np.arange(len(data)) * _STRETCHES / len(data)
    return _in_time(order)[places % 1 >= 1 - share]


def _is_worse(ahead: Predictions, mixed: Predictions, is_latest: Bools, rates: Floats) -> bool:
    """Compare as sampled, where a rare class counts most, and at the classes' true shares."""
    restored = probing.restored(ahead, rates), probing.restored(mixed, rates)
    for later, every in ((ahead, mixed), restored):
        usual = np.average(probing.losses(every), weights=every.weights)
        for rows in (is_latest, slice(None)):
            shares = later.weights[rows] / later.weights[rows].sum()
            losses = probing.losses(later)[rows]
            loss = losses @ shares
            noise = np.linalg.norm((losses - loss) * shares)
            if loss > max(WORSE * usual, usual + 2 * noise):
                return True
    return False
