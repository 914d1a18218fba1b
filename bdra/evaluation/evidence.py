"""Each column's weight of evidence and information value, as credit scoring has them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.target import Classes
from bdra.models.inputs import SAMPLE_ROWS, Spread

_MOST_COLUMNS = 500
"""Beside those that the model needs."""
_ADDED_ROWS = 0.5
"""To each class in a bin, so that an empty one has a weight."""


class ColumnEvidence(NamedTuple):
    column: str
    bins: list[str]
    shares: Floats
    rates: Floats
    """Of the positive class."""
    weights: Floats
    """The logarithm of a bin's share of the other class over its share of the positive one."""
    information: float


def weights_of_evidence(data: Dataset, needed: Collection[str]) -> list[ColumnEvidence]:
    """Return those of the columns of numbers and categories, the most informative first."""
    target = data.target
    if not isinstance(target, Classes) or len(target.names) != 2:
        return []
    sources = Sources.of(data.features)
    plain = [name for name in data.features if name not in sources.dates + sources.texts]
    names = [name for place, name in enumerate(plain) if place < _MOST_COLUMNS or name in needed]
    found = [_of_column(data.features[name], target) for name in names]
    return sorted(found, key=lambda each: -round(each.information, 9))


def _of_column(column: pd.Series, target: Classes) -> ColumnEvidence:
    spread = Spread.of(column.iloc[:: len(column) // SAMPLE_ROWS + 1])
    labels, of_slot = spread.bins
    places = 2 * of_slot[spread.slots(column)] + (target.values == target.positive)
    cases = np.bincount(places, target.all_cases, 2 * len(labels)).reshape(-1, 2)
    occurs = np.flatnonzero(cases.any(axis=1))
    cases = cases[occurs]
    others, positives = ((cases + _ADDED_ROWS) / (cases + _ADDED_ROWS).sum(axis=0)).T
    weights = np.log(others / positives)
    return ColumnEvidence(
        column=str(column.name),
        bins=[labels[place] for place in occurs],
        shares=cases.sum(axis=1) / cases.sum(),
        rates=cases[:, 1] / cases.sum(axis=1),
        weights=weights,
        information=float((others - positives) @ weights),
    )
