"""A column that names the customer, patient or machine that several rows are about."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bdra.arrays import Ints
from bdra.data.dataset import Dataset
from bdra.evaluation.checks import probing
from bdra.messages import Message, Option

LEAST_GROUPS = 20
ALIKE = 0.4
"""Rows of one group differ in class at most this share as often as any two rows do."""
MUCH_WORSE = 1.25
_SUSPECTS = 3


def find(data: Dataset, sample: Dataset) -> Message | None:
    """A suspect is tested on whole groups, which a sample of rows would tear apart."""
    sample = _without_copies(sample)
    chance = 1 - ((np.bincount(sample.target.values) / len(sample)) ** 2).sum()
    values, labels = probing.by_each_column(sample)
    paired = values[1:] == values[:-1]
    pairs = paired.sum(axis=0)
    groups = np.diff(paired, axis=0, prepend=False, append=False).sum(axis=0) // 2
    differing = (paired & (labels[1:] != labels[:-1])).sum(axis=0) / np.maximum(pairs, 1)
    suspects = []
    for at in np.flatnonzero((groups >= LEAST_GROUPS) & (differing < ALIKE * chance)):
        column = sample.features.iloc[:, at]
        filled = column.notna().to_numpy()
        if not _neighbours_agree(column[filled], sample.target.values[filled], chance):
            suspects.append((column.dtype == np.float64, differing[at], -pairs[at], column.name))
    checks = (_tested(data, name) for *_, name in sorted(suspects)[:_SUSPECTS])
    return next(filter(None, checks), None)


def _neighbours_agree(column: pd.Series, labels: Ints, chance: float) -> bool:
    """Whether it is a number whose near values share a class too, as a good feature's do."""
    if column.dtype != np.float64:
        return False
    firsts = np.unique(column.to_numpy(), return_index=True)[1]
    return bool(np.mean(np.diff(labels[firsts]) != 0) < ALIKE * chance)


def _tested(data: Dataset, name: str) -> Message | None:
    column = data.features[name]
    codes = np.where(column.isna(), -1 - np.arange(len(column)), probing.codes_of(column))
    share = max(probing.ROWS / len(codes), 2 * LEAST_GROUPS / (codes.max() + 1))
    rows = np.flatnonzero(pd.util.hash_array(codes) / 2.0**64 <= share)
    part = _without_copies(probing.sample(replace(data.take(rows), groups=codes[rows])))
    ungrouped = replace(part, groups=np.arange(len(part)))
    random, grouped = (probing.mistakes(each, probing.folds(each)) for each in (ungrouped, part))
    if grouped.mean() < MUCH_WORSE * random.mean() or not probing.is_plainly_more(grouped, random):
        return None
    return Message(
        f"Rows with the same {name!r} share a class, and a model memorises them. A forest's error "
        f"is about {random.mean():.0%} on random splits, but {grouped.mean():.0%} for a {name!r} "
        "that it has not seen. If it will meet new ones, give ",
        Option("group", name),
        ".",
        kind="repeating-id",
        columns=[name],
    )


def _without_copies(data: Dataset) -> Dataset:
    """Identical rows would make every column look like an identifier."""
    rows = pd.util.hash_pandas_object(data.features, index=False)
    return data.take(np.flatnonzero(~rows.duplicated()))
