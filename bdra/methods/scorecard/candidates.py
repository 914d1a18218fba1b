"""Find the rows that might be added to a card next.

A row is a slope or a *box*: conditions on up to three features, each of which is a `Side`. A new
box is a *parent*, made from a row of the card, with one condition more.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Bools, Floats
from bdra.methods.scorecard import scanning
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.terms import Conditions, Term

SPREAD = 0.7
"""A slope's standard deviation while it is fitted, which sets how hard the ridge pulls on it."""
_SLOPES_PER_FEATURE = 3
_KEPT_VALUES = 1_000_000

MAX_FEATURES = 3
_LISTED = 20
_PER_PARENT = 4
_RESCANNED = 4
_WORTH_RECUTTING = 20.0
"""In G²/H."""
_PAIR_WORK = 2e8
_PAIR_ROWS = 4000


@dataclass(frozen=True, order=True)
class Side:
    """Some of a feature's slots."""

    feature: int
    inside: bytes
    """A Boolean per slot."""
    length: float = field(compare=False)
    """The logarithm of the number of sides that it was chosen from."""

    @property
    def mask(self) -> Bools:
        return np.frombuffer(self.inside, np.bool_)


Box = tuple[Side, ...]
"""The rows that are on all of these sides. No two are of one feature."""


@dataclass(frozen=True)
class Product:
    """A slope within a box."""

    slope: int
    box: Box
    falls: bool = False


Key = Box | int | Product
"""A number is that of a slope."""


@dataclass(frozen=True)
class CandidateRow:
    key: Key
    values: Floats | Bools
    """In each training row. A slope's are centred and scaled."""
    length: float
    """The nats that it takes to name it."""


class Slopes:
    """Every feature's possible slopes, in one numbering."""

    def __init__(self, binned: Binned) -> None:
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
        self._firsts = binned.starts[self._features]
        self._starts = np.cumsum([*map(len, values)])
        self._values = np.concatenate(values)
        self._rising = np.concatenate(rising)
        """The same from 0 to 1."""

    def best(self, sums: Floats, ridge: float, count: int) -> list[CandidateRow]:
        """Return the most promising slopes, given the histograms of all cases."""
        merits = scanning.slope_merits(sums, self._firsts, self._starts, self._values, ridge)
        taken = [0] * len(self._columns)
        best: list[CandidateRow] = []
        for number in np.argsort(-merits.round(6), kind="stable")[: 10 * count].tolist():
            feature = self._all[number][0]
            taken[feature] += 1
            if taken[feature] <= _SLOPES_PER_FEATURE and len(best) < count:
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
        return self._feature_length + math.log(len(self._columns[self.feature(number)].spans))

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
        others = np.flatnonzero(self._features == feature).tolist()
        return [n for n in others if (self._all[n][1] == low) != (self._all[n][2] == high)]

    def term(self, number: int) -> Term:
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
            if len(self._made) > min(4 * _LISTED, _KEPT_VALUES // len(column.slots)):
                del self._made[next(iter(self._made))]
            self._made[number] = CandidateRow(number, by_case, self.length(number))
        return self._made[number]


class _Scan(NamedTuple):
    """A parent, with each feature's best cut of its rows."""

    parent: Box
    members: Bools
    lengths: Floats
    left: Bools


class Child(NamedTuple):
    merit: float
    scan: _Scan
    feature: int


class RowFinder:
    further = 5.0
    """The nats that a row pays for each feature after its first."""
    n_listed = _LISTED
    """The cuts, and also the slopes, that a shortlist has."""

    def __init__(self, binned: Binned, weights: Floats, ridge: float, charge: float) -> None:
        """``charge`` turns a length into the sum of G²/H that would pay for it."""
        self._binned = binned
        self._weights = weights
        self._ridge = ridge
        self._charge = charge
        self._feature_length = math.log(len(binned.columns))
        self._slopes = Slopes(binned)
        self._last_merit: dict[Box, float] = {}
        """The merit of each parent's best child, when it was last scanned."""
        self._paired: list[Box] = []
        self._everyone = np.ones(len(weights), np.bool_)
        self._insides: dict[Side, Bools] = {}

    def shortlist(
        self, card: Sequence[Key], derivatives: Floats, *, thorough: bool
    ) -> list[CandidateRow]:
        """Return the best rows to add. Unless ``thorough``, scan only the new and best parents."""
        parents = dict.fromkeys([*self._paired, *(p for key in card for p in self._parents(key))])
        parents = {p: None for p in parents if p and self._reads_well(p)}
        known = sorted(
            (p for p in parents if p in self._last_merit), key=self._last_merit.__getitem__
        )
        scanned = [p for p in parents if p not in self._last_merit]
        scanned += known if thorough else known[-_RESCANNED:]
        root = self._histograms(self._everyone, derivatives)
        found = self._scan((), self._everyone, root)
        for parent in scanned:
            members = self._members(parent)
            found += self._scan(parent, members, self._histograms(members, derivatives))
        found.sort(key=lambda child: -child.merit)
        listed = {
            each.key: each for child in found[: self.n_listed] for each in self._both_sides(child)
        }
        return [*listed.values(), *self._slopes.best(root, self._ridge, self.n_listed)]

    def recut(self, key: Key, derivatives: Floats) -> CandidateRow | None:
        """Return the row with the one cut moved that gains most, or None if none gains enough."""
        if not isinstance(key, tuple):
            return None
        best = key
        most = _WORTH_RECUTTING
        binned = self._binned
        for place, side in enumerate(key):
            f = side.feature
            if binned.numeric[f]:
                rest = key[:place] + key[place + 1 :]
                starts = np.array([0, len(side.inside)])
                rows = np.flatnonzero(self._members(rest))
                sums = scanning.histograms(binned.slots[f : f + 1], starts, rows, derivatives)
                merit, inside = scanning.best_recut(sums, side.mask.copy(), self._ridge)
                if merit > most:
                    best = tuple(sorted([*rest, replace(side, inside=inside.tobytes())]))
                    most = merit
        return None if best is key else CandidateRow(best, self._members(best), self._length(best))

    def look_for_pairs(self, gradients: Floats) -> None:
        """Make parents of the coarse sides that tell most together, since an XOR's do not alone."""
        sides, centred, step = self._coarse
        if len({side.feature for side in sides}) < 2:
            return
        strongest = np.argsort(-np.abs(gradients).sum(axis=1), kind="stable")[:3]
        merits = sum(
            ((centred * gradients[k, ::step].astype(np.float32)) @ centred.T) ** 2
            for k in strongest
        )
        features = np.array([side.feature for side in sides])
        merits = np.where(features[:, None] < features, merits, -1)
        self._paired = []
        for _ in range(3):
            one, other = np.unravel_index(merits.argmax(), merits.shape)
            merits[np.ix_(features == features[one], features == features[other])] = -1
            self._paired += [
                (side,) for side in (sides[one], *self._opposite(sides[one]), sides[other])
            ]
        for parent in self._paired:
            self._last_merit.pop(parent, None)

    def term(self, key: Key) -> Term:
        if isinstance(key, int):
            return self._slopes.term(key)
        assert isinstance(key, tuple)
        columns = self._binned.columns
        return Conditions(all=[columns[side.feature].condition(side.mask) for side in key])

    def _parents(self, key: Key) -> Iterator[Box]:
        """Yield the row, the row less each condition, and the row with each one reversed."""
        if not isinstance(key, tuple):
            return
        yield key
        for place, side in enumerate(key):
            yield key[:place] + key[place + 1 :]
            for opposite in self._opposite(side):
                yield (*key[:place], opposite, *key[place + 1 :])

    def _scan(self, parent: Box, members: Bools, sums: Floats) -> list[Child]:
        """Return a parent's children, and remember how good they were."""
        children = self._children(parent, members, sums)
        self._last_merit[parent] = children[0].merit
        return [child for child in children if child.merit > -math.inf]

    def _children(self, parent: Box, members: Bools, sums: Floats) -> list[Child]:
        """Return the best cuts of a parent's cases, at most one for each feature."""
        binned = self._binned
        merits, lengths, left = scanning.best_cuts(
            sums, binned.starts, binned.numeric, self._ridge, self._charge
        )
        further = np.full(len(merits), self._feature_length + (self.further if parent else 0))
        if len(parent) == MAX_FEATURES:
            further[:] = np.inf
        further[[side.feature for side in parent]] = 0
        if any(binned.are_words[side.feature] for side in parent):
            further[binned.are_words] = np.inf
        merits -= self._charge * (further + self._length(parent))
        rounded = merits.round(6)
        scan = _Scan(parent, members, lengths, left)
        best = np.argsort(-rounded, kind="stable")[: _PER_PARENT if parent else _LISTED]
        found = zip(rounded[best].tolist(), best.tolist(), strict=True)
        return [Child(merit, scan, feature) for merit, feature in found]

    def _both_sides(self, child: Child) -> Iterator[CandidateRow]:
        """Yield a row for each side of a cut, or for the smaller side if there is no parent.

        With no parent, the two would differ only in the base.
        """
        _, (parent, members, lengths, lefts), f = child
        side = Side(f, lefts[slice(*self._binned.starts[f : f + 2])].tobytes(), float(lengths[f]))
        left = members & self._inside(side)
        both = [(side, left), *((each, members ^ left) for each in self._opposite(side))]
        if not parent and both[1:] and not self._binned.are_words[f]:
            left_is_larger = 2 * (self._weights @ left) > self._weights.sum()
            both = both[1:] if left_is_larger else both[:1]
        for new, values in both:
            others = [each for each in parent if each.feature != new.feature]
            for old in (each for each in parent if each.feature == new.feature):
                new = Side(new.feature, (old.mask & new.mask).tobytes(), old.length + new.length)
            box = tuple(sorted([*others, new]))
            if self._reads_well(box):
                yield CandidateRow(box, values, self._length(box))

    def _reads_well(self, box: Box) -> bool:
        """A row may ask that a text has one term, and never that it lacks one."""
        words = [side for side in box if self._binned.are_words[side.feature]]
        return len(words) <= 1 and not any(side.inside[0] for side in words)

    def _opposite(self, side: Side) -> list[Side]:
        """Return the other slots as a side, in a list that is empty if they are no one condition.

        It takes missing values only if training had some.
        """
        mask = ~side.mask
        in_the_middle = not (side.inside[0] or side.inside[-2])
        if self._binned.numeric[side.feature] and in_the_middle and any(side.inside[:-1]):
            return []
        mask[-1] &= self._binned.columns[side.feature].rows[-1] > 0
        return [Side(side.feature, mask.tobytes(), side.length)]

    def _length(self, box: Box) -> float:
        further = self.further * max(len(box) - 1, 0)
        return float(sum(self._feature_length + side.length for side in box) + further)

    def _members(self, box: Box) -> Bools:
        members = self._everyone
        for side in box:
            members = members & self._inside(side)
        return members

    def _inside(self, side: Side) -> Bools:
        if side not in self._insides:
            if len(self._insides) > 8 * _KEPT_VALUES // len(self._weights):
                self._insides.clear()
            self._insides[side] = side.mask.take(self._binned.slots[side.feature])
        return self._insides[side]

    def _histograms(self, members: Bools, derivatives: Floats) -> Floats:
        rows = np.flatnonzero(members)
        return scanning.histograms(self._binned.slots, self._binned.starts, rows, derivatives)

    @cached_property
    def _coarse(self) -> tuple[list[Side], NDArray[np.float32], int]:
        """Sides at quartiles and common categories, their values in every nth case, and n."""
        by_rank: list[list[Side]] = [[], [], []]
        for feature, column in enumerate(self._binned.columns):
            slots = np.arange(len(column.rows))
            n = np.count_nonzero(column.rows)
            if column.bins.numeric:
                below = np.cumsum(column.rows)[: max(len(slots) - 2, 1)] / column.rows.sum()
                cuts = dict.fromkeys(np.abs(below - share).argmin() for share in (0.5, 0.25, 0.75))
                masks = [slots <= cut for cut in cuts]
                if len(slots) == 4:  # The middle one of three values can stand alone.
                    masks.append(slots == 1)
            else:
                commonest = np.argsort(-column.rows, kind="stable")[: n if n > 2 else 1]
                masks = [slots == slot for slot in commonest]
            for sides, mask in zip(by_rank, masks, strict=False):
                sides.append(Side(feature, mask.tobytes(), math.log(n if n > 2 else 1)))
        step = -(-len(self._weights) // _PAIR_ROWS)
        weights = self._weights[::step]
        room = max(int(math.sqrt(_PAIR_WORK / len(weights))), min(len(by_rank[0]), 500))
        chosen = [side for sides in by_rank for side in sides][:room]
        inside = np.array(
            [side.mask.take(self._binned.slots[side.feature, ::step]) for side in chosen],
            np.float32,
        )
        shares = (inside @ weights / weights.sum())[:, None]
        standardised = (inside - shares) / np.sqrt(shares * (1 - shares) + 0.01)
        return chosen, standardised.astype(np.float32), step
