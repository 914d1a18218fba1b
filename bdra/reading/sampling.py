"""Keep as many of a table's rows as memory holds, while its shards are read once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Bools, Floats, Ints
from bdra.reading.cells import Cells
from bdra.reading.limits import MAX_ROWS
from bdra.reading.names import find

RARE_SHARE = 0.1
"""Of two classes, one with less than this is rare."""
_SHRINKING = 0.8
_MOST_LABELS = 10_000
"""A column with more is no classes, and is sampled evenly until it is refused as that."""


class Limit(NamedTuple):
    cells: int
    keeps_rare_rows: bool


@dataclass
class _Held:
    cells: Cells
    labels: Ints
    lots: Floats
    """A row stays while its lot is under its label's rate."""


def is_rare(sizes: NDArray[Any]) -> Bools:
    """Mark the classes that have under a fifth of an even share: of two, under a tenth."""
    return np.asarray(sizes * np.count_nonzero(sizes) < 2 * RARE_SHARE * sizes.sum())


def rate_of_one(rates: Floats, sizes: Ints) -> float:
    """Return the sampling rate at which a row is to count once: that of the second largest class.

    Of two classes the rare one holds the evidence, but a stray third must not multiply the others'.
    """
    return float(rates[np.argsort(sizes, kind="stable")[-2]])


def sampled(shards: Iterable[Cells], target: str | int, limit: Limit) -> tuple[list[Cells], int]:
    """Return the rows that fit, and the number that there were.

    If a rare label's rows were favoured, the others get weights that make up for it.
    """
    held: list[_Held] = []
    places: dict[str, int] = {}
    sizes = np.zeros(_MOST_LABELS, np.int64)
    rates = np.ones(_MOST_LABELS)
    common_rate = 1.0
    for cells in shards:
        labels = np.zeros(len(cells.lines), np.int64)
        if limit.keeps_rare_rows and len(labels):
            labels = _labels(cells, target, places)
        rows = np.arange(sizes.sum(), sizes.sum() + len(labels))
        held.append(_Held(cells, labels, pd.util.hash_array(rows) / 2.0**64))
        sizes += np.bincount(labels, minlength=_MOST_LABELS)
        room = min(limit.cells // max(len(cells.columns), 1), MAX_ROWS // 2)
        rare = is_rare(sizes)
        while rates[rare] @ sizes[rare] > room / 2:
            rates[rare] *= _SHRINKING
        while rates[rare] @ sizes[rare] + common_rate * sizes[~rare].sum() > room:
            common_rate *= _SHRINKING
        rates[~rare] = np.minimum(rates[~rare], common_rate)
        held = [_thinned(each, rates) for each in held]
    used = rates[sizes > 0]
    if np.ptp(used) > 0:
        for each in held:
            each.cells.weights = rate_of_one(rates, sizes) / rates[each.labels]
    return [each.cells for each in held], int(sizes.sum())


def _labels(cells: Cells, target: str | int, places: dict[str, int]) -> Ints:
    """Number each row's label as it is spelled, adding new spellings to ``places``."""
    codes, spellings = cells.distinct(find(target, cells.names))
    numbers = [
        places.setdefault(each, len(places)) if len(places) < _MOST_LABELS else 0
        for each in (*spellings, "")
    ]
    return np.array(numbers)[codes]


def _thinned(held: _Held, rates: Floats) -> _Held:
    rows = np.flatnonzero(held.lots <= rates[held.labels])
    if len(rows) == len(held.lots):
        return held
    columns = {name: column.take(rows) for name, column in held.cells.columns.items()}
    cells = replace(held.cells, columns=columns, lines=held.cells.lines[rows])
    return _Held(cells, held.labels[rows], held.lots[rows])
