"""The slopes that a card can choose from."""

import math

import numpy as np

from bdra.arrays import Floats, Ints
from bdra.methods.scorecard import scanning
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.rows import CandidateRow
from bdra.methods.scorecard.terms import Slope

SPREAD = 0.7
"""A slope's standard deviation while it is fitted, which sets how hard the ridge pulls on it."""
_PER_FEATURE = 3
_KEPT = 80
_KEPT_VALUES = 1_000_000
_WHOLE_RANGE = 1.5
"""A slope over all of a feature's range is the likeliest, and so many nats shorter to name."""


class Slopes:
    """Every feature's possible slopes, in one numbering."""

    def __init__(self, binned: Binned, directions: Ints) -> None:
        self._columns = binned.columns
        self._feature_length = math.log(len(binned.columns))
        self._all: list[tuple[int, float, float]] = []
        self._made: dict[int, CandidateRow] = {}
        values = [np.empty(0)]
        rising = [np.empty(0)]
        for feature, column in enumerate(binned.columns):
            if spans := column.spans:
                lows, highs = np.array(spans).T[:, :, None]
                held = (column.means.clip(lows, highs) - lows) / (highs - lows)
                shares = column.rows[:-1] / column.rows[:-1].sum()
                held[:, -1] = held[:, :-1] @ shares
                centred = held - held[:, -1:]
                spreads = np.sqrt(centred**2 @ column.rows / column.rows.sum())
                varies = spreads > 1e-6
                values += list(centred[varies] * (SPREAD / spreads[varies, None]))
                rising.append(held[varies].ravel())
                self._all += [
                    (feature, *span) for span, kept in zip(spans, varies, strict=True) if kept
                ]
        self._features = np.array([feature for feature, *_ in self._all], np.int64)
        self.directions = directions[self._features]
        self._firsts = binned.starts[self._features]
        self._starts = np.cumsum([*map(len, values)])
        self._values = np.concatenate(values)
        self._rising = np.concatenate(rising)
        """The same from 0 to 1."""

    def best(self, sums: Floats, ridge: float, count: int) -> list[CandidateRow]:
        """Return the most promising slopes, given the histograms of all cases."""
        merits = scanning.slope_merits(
            sums, self._firsts, self._starts, self._values, self.directions, ridge
        )
        taken = [0] * len(self._columns)
        best: list[CandidateRow] = []
        for number in np.argsort(-merits.round(6), kind="stable")[: 10 * count].tolist():
            feature = self._all[number][0]
            taken[feature] += 1
            if taken[feature] <= _PER_FEATURE and len(best) < count:
                best.append(self.candidate(number))
        return best

    def best_within(
        self, sums: Floats, ridge: float, taken: list[int], count: int
    ) -> list[tuple[int, float]]:
        """Return the best slopes of other features with their merits, given a box's histograms."""
        merits = scanning.slope_merits_within(sums, self._firsts, self._starts, self._rising, ridge)
        for feature in taken:
            merits[self._features == feature] = 0
        best = np.argsort(-merits.round(6), kind="stable")[:count].tolist()
        return [(number, merits[number]) for number in best if merits[number] > 0]

    def feature(self, number: int) -> int:
        return self._all[number][0]

    def length(self, number: int) -> float:
        feature, *span = self._all[number]
        column = self._columns[feature]
        is_whole = span == [column.ends[0], column.ends[-1]]
        ends = max(math.log(len(column.spans)) - (_WHOLE_RANGE if is_whole else 0), 0)
        return self._feature_length + ends

    def of_feature(self, feature: int) -> list[int]:
        return [*map(int, np.flatnonzero(self._features == feature))]

    def shares(self, number: int, *, falls: bool) -> Floats:
        """Return how far each case is along a slope, from 0 to 1."""
        feature, low, high = self._all[number]
        numbers = self._columns[feature].numbers
        assert numbers is not None
        shares = (numbers.clip(low, high) - low) / (high - low)
        if self._columns[feature].rows[-1]:
            shares[np.isnan(shares)] = self._rising[self._starts[number + 1] - 1]
        return np.asarray(1 - shares if falls else shares)

    def beside(self, number: int) -> list[int]:
        """Return the slopes that differ from this one at one end."""
        feature, low, high = self._all[number]
        others = self.of_feature(feature)
        return [n for n in others if (self._all[n][1] == low) != (self._all[n][2] == high)]

    def union(self, one: int, other: int) -> CandidateRow | None:
        """Return the slope from the lower start of two on one feature to their higher end."""
        feature, low, high = self._all[one]
        other_feature, other_low, other_high = self._all[other]
        wanted = feature, min(low, other_low), max(high, other_high)
        if feature != other_feature or wanted not in self._all:
            return None
        return self.candidate(self._all.index(wanted))

    def term(self, number: int) -> Slope:
        feature, low, high = self._all[number]
        return self._columns[feature].slope(low, high)

    def candidate(self, number: int) -> CandidateRow:
        if number not in self._made:
            column = self._columns[self.feature(number)]
            values = self._values[self._starts[number] : self._starts[number + 1]]
            if column.numbers is None:
                by_case = values.take(column.slots)
            else:
                shares = self.shares(number, falls=False)
                rising = self._rising[self._starts[number] : self._starts[number + 1]]
                by_case = (shares - rising[-1]) * (np.ptp(values[:-1]) / np.ptp(rising[:-1]))
            if len(self._made) > min(_KEPT, _KEPT_VALUES // len(column.slots)):
                del self._made[next(iter(self._made))]
            self._made[number] = CandidateRow(
                number,
                by_case,
                self.length(number),
                (self.feature(number),),
                int(self.directions[number]),
            )
        return self._made[number]
