"""The slopes that might be added to a card."""

import math

import numpy as np

from bdra.arrays import Floats
from bdra.methods.scorecard import scanning
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.rows import Candidate
from bdra.methods.scorecard.terms import Term

SPREAD = 0.7
"""A slope's standard deviation while it is fitted, which sets how hard the ridge pulls on it."""
_LISTED, _PER_FEATURE = 20, 3
_KEPT_VALUES = 1_000_000


class Slopes:
    """Every feature's slopes, numbered through."""

    def __init__(self, binned: Binned) -> None:
        self._columns = binned.columns
        self._all: list[tuple[int, float, float]] = []
        self._made: dict[int, Candidate] = {}
        values = [np.empty(0)]
        for feature, column in enumerate(binned.columns):
            if spans := column.spans:
                lows, highs = np.array(spans).T[:, :, None]
                held, shares = (
                    (column.means.clip(lows, highs) - lows) / (highs - lows),
                    column.rows[:-1] / column.rows[:-1].sum(),
                )
                held -= (held[:, :-1] @ shares)[:, None]
                held[:, -1] = 0
                spreads = np.sqrt(held**2 @ column.rows / column.rows.sum())
                varies = spreads > 1e-6
                values += list(held[varies] * (SPREAD / spreads[varies, None]))
                self._all += [
                    (feature, *span) for span, kept in zip(spans, varies, strict=True) if kept
                ]
        self._features = np.array([feature for feature, *_ in self._all], np.int64)
        self._firsts, self._starts = binned.starts[self._features], np.cumsum([*map(len, values)])
        self._values = np.concatenate(values)

    def best(self, sums: Floats, ridge: float, feature_length: float) -> list[Candidate]:
        merits = scanning.slope_merits(sums, self._firsts, self._starts, self._values, ridge)
        taken = [0] * len(self._columns)
        best: list[Candidate] = []
        for number in np.argsort(-merits.round(6), kind="stable")[: 10 * _LISTED].tolist():
            feature = self._all[number][0]
            taken[feature] += 1
            if taken[feature] <= _PER_FEATURE and len(best) < _LISTED:
                best.append(self._candidate(number, feature_length))
        return best

    def term(self, number: int) -> Term:
        feature, low, high = self._all[number]
        return self._columns[feature].slope(low, high)

    def _candidate(self, number: int, feature_length: float) -> Candidate:
        if number not in self._made:
            column = self._columns[self._all[number][0]]
            values = self._values[self._starts[number] : self._starts[number + 1]]
            length = feature_length + math.log(len(column.spans))
            if len(self._made) > min(4 * _LISTED, _KEPT_VALUES // len(column.slots)):
                del self._made[next(iter(self._made))]
            self._made[number] = Candidate(number, values.take(column.slots), length)
        return self._made[number]
