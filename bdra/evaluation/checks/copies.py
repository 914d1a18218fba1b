"""Rows that are copies of each other, and not twins because the columns have few values."""

import numpy as np
import pandas as pd

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.evaluation.checks import probing
from bdra.evaluation.checks.probing import Finding

MANY = 0.03
"""Of all rows. For a small class, `MANY_OF_A_CLASS` of its own will do."""
MANY_OF_A_CLASS = 0.3
UNLIKELY = 0.05
"""The twins that a row would be expected to have if its columns were independent."""
_FEWEST = 10
_PLACEHOLDER = 0.1
"""More identical rows than this share are a state of their own, such as "nothing measured"."""


def find(data: Dataset) -> tuple[Finding, Ints] | None:
    """Return the finding, and a number for each row that only its copies share.

    A copy may have another date or another remark, as when a form is sent twice.
    """
    undated = probing.without_kinds(data, "dates")
    views = probing.without_kinds(undated, "text"), undated, data
    by_width = {each.features.shape[1]: each for each in views if not each.features.empty}
    return next(filter(None, map(_among, by_width.values())), None)


def _among(data: Dataset) -> tuple[Finding, Ints] | None:
    kinds, _ = pd.factorize(probing.row_hashes(data.features))
    sizes = np.bincount(kinds)
    is_repeated = (sizes > 1) & (sizes <= _PLACEHOLDER * len(data))
    labels = probing.classes_of(data).values
    if not _are_many(is_repeated[kinds], labels):
        return None
    distinct = data.features.take(np.unique(kinds, return_index=True)[1])
    codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in distinct.items()]
    log_twins = np.log(len(data)) + sum(_log_shares(column, sizes) for column in codes)
    is_copied = is_repeated & (log_twins < np.log(UNLIKELY))
    is_copy = is_copied[kinds]
    if not _are_many(is_copy, labels) or not _share_a_class(kinds[is_copy], labels[is_copy]):
        return None
    # Columns that go together give more twins than independent ones, but near twins as well.
    if 2 * _near_twins(codes, sizes, log_twins).sum() > is_copied.sum():
        return None
    groups, _ = pd.factorize(np.where(is_copy, kinds, -1 - np.arange(len(data))))
    reason = f"{is_copy.sum():,} of the {len(data):,} rows have an exact copy"
    return Finding("duplicates", [], reason), groups


def _are_many(marked: Bools, labels: Ints) -> bool:
    sizes = np.bincount(labels)
    counts = np.bincount(labels[marked], minlength=len(sizes))
    in_a_class = (counts >= np.maximum(MANY_OF_A_CLASS * sizes, _FEWEST)).any()
    return bool(in_a_class or counts.sum() >= max(MANY * len(labels), _FEWEST))


def _log_shares(codes: Ints, sizes: Ints) -> Floats:
    """Return how common each distinct row's value is among the rows that are not its twins."""
    others = np.bincount(codes, sizes)[codes] - sizes
    return np.asarray(np.log((others + 0.5) / sizes.sum()))


def _share_a_class(kinds: Ints, labels: Ints) -> bool:
    """Rows that merely have the same values differ in class as their neighbours do."""
    return bool(np.mean(pd.Series(labels).groupby(kinds).nunique() == 1) >= 0.8)


def _near_twins(codes: list[Ints], sizes: Ints, log_twins: Floats) -> Bools:
    """Mark the distinct rows that match another in all columns but one, against the odds."""

    def hashes(place: int) -> Ints:
        return np.asarray(pd.util.hash_array(codes[place] * len(codes) + place).view(np.int64))

    whole = sum(map(hashes, range(len(codes))), np.zeros(len(log_twins), np.int64))
    is_near = np.zeros(len(log_twins), np.bool_)
    for place, column in enumerate(codes):
        is_unlikely = log_twins - _log_shares(column, sizes) < np.log(UNLIKELY)
        is_near |= is_unlikely & pd.Index(whole - hashes(place)).duplicated()
    return is_near
