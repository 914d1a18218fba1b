"""Find the rows that might be added to a card next.

A new box is a *parent*, made from a row of the card, with one condition more.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Bools, Floats
from bdra.methods.scorecard import scanning
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.cases import Cases
from bdra.methods.scorecard.rows import Box, CandidateRow, Key, Side, common_sign, is_one_side
from bdra.methods.scorecard.slopes import Slopes
from bdra.methods.scorecard.terms import Conditions, Term

MAX_FEATURES = 3
NARROW = 0.05
"""A range between two cuts is narrow if it has a smaller share of the cases."""
_NARROW_LENGTH = 20.0
"""The nats more that it then takes to name."""
_KEPT_VALUES = 8_000_000
_WORTH_RECUTTING = 20.0
"""In G²/H."""
_PAIR_WORK = 2e8
_PAIR_ROWS = 4000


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
    n_listed = 10
    """The cuts, and also the slopes, that a shortlist has."""
    breadth = 3
    """The children of a parent that may be listed, and the known parents that are scanned again."""

    def __init__(
        self, binned: Binned, cases: Cases, directions: Mapping[str, int], most_features: int
    ) -> None:
        self._binned = binned
        self._weights = cases.weights
        self._ridge = cases.ridge
        self._charge = cases.search_penalty / cases.gain_factor
        """Turns a length into the sum of G²/H that would pay for it."""
        self._most_features = most_features
        self._directions = np.array([directions.get(name, 0) for name in binned.places])
        self._feature_length = math.log(len(binned.columns))
        self._slopes = Slopes(binned, self._directions)
        self._last_merit: dict[Box, float] = {}
        """The merit of each parent's best child, when it was last scanned."""
        self._paired: list[Box] = []
        self._everyone = np.ones(len(cases.weights), np.bool_)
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
        scanned += known if thorough else known[-self.breadth :]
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

    def on_feature(self, feature: int, derivatives: Floats) -> list[CandidateRow]:
        """Return a feature's best cut and its slopes."""
        children = self._children(
            (),
            self._everyone,
            self._histograms(self._everyone, derivatives),
            count=len(self._directions),
        )
        cuts = (each for each in children if each.feature == feature and each.merit > -math.inf)
        slopes = map(self._slopes.candidate, self._slopes.of_feature(feature))
        return [*(row for child in cuts for row in self._both_sides(child)), *slopes]

    def for_codes(self, feature: int, card: Sequence[Key]) -> list[CandidateRow]:
        """Return the cuts that it takes to part a feature's special codes from their neighbours."""
        column = self._binned.columns[feature]
        slots = np.arange(len(column.rows))
        missing = slots[-1]
        low, high = column.codes
        masks = {edge: slots < edge for edge in range(1, low + 1)}
        masks |= {
            edge: (slots >= edge) & (slots < missing) for edge in range(missing - high, missing)
        }
        present = [key[0].inside for key in card if is_one_side(key) and key[0].feature == feature]
        boxes = [
            (Side(feature, mask.tobytes(), 0.0),)
            for edge, mask in masks.items()
            if all(inside[edge] == inside[edge - 1] for inside in present)
        ]
        return [*map(self._row, boxes)]

    def union(self, one: int, other: int) -> CandidateRow | None:
        return self._slopes.union(one, other)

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
        return None if best is key else self._row(best)

    def look_for_pairs(self, gradients: Floats) -> None:
        """Make parents of the coarse sides that tell most together, since an XOR's do not alone."""
        if self._most_features == 1:
            return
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
        # Two columns that must agree need a row for each value.
        first = self._paired[0][0].feature
        if not self._binned.columns[first].is_measured:
            self._paired += [(side,) for side in sides if side.feature == first]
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
        children = self._children(parent, members, sums, self.breadth if parent else self.n_listed)
        self._last_merit[parent] = children[0].merit
        return [child for child in children if child.merit > -math.inf]

    def _children(self, parent: Box, members: Bools, sums: Floats, count: int) -> list[Child]:
        """Return the best cuts of a parent's cases, at most one for each feature."""
        binned = self._binned
        merits, lengths, left = scanning.best_cuts(
            sums, binned.starts, binned.numeric, self._directions, self._ridge, self._charge
        )
        further = np.full(len(merits), self._feature_length + (self.further if parent else 0))
        if len(parent) == self._most_features:
            further[:] = np.inf
        further[[side.feature for side in parent]] = 0
        if any(binned.are_words[side.feature] for side in parent):
            further[binned.are_words] = np.inf
        merits -= self._charge * (further + self._length(parent))
        rounded = merits.round(6)
        scan = _Scan(parent, members, lengths, left)
        best = np.argsort(-rounded, kind="stable")[:count]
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
                yield self._row(box, values)

    def _row(self, box: Box, members: Bools | None = None) -> CandidateRow:
        members = self._members(box) if members is None else members
        features = tuple(side.feature for side in box)
        sign = common_sign(map(self._sign, box))
        return CandidateRow(box, members, self._length(box), features, sign)

    def _sign(self, side: Side) -> int | None:
        direction = int(self._directions[side.feature])
        if not direction:
            return 0
        return None if side.is_in_the_middle else direction * (side.inside[-2] - side.inside[0])

    def _narrowness(self, side: Side) -> float:
        column = self._binned.columns[side.feature]
        if not (side.is_in_the_middle and column.is_measured):
            return 0.0
        return _NARROW_LENGTH if column.rows @ side.mask < NARROW * column.rows.sum() else 0.0

    def _reads_well(self, box: Box) -> bool:
        """A row may ask that a text has one term, and never that it lacks one."""
        words = [side for side in box if self._binned.are_words[side.feature]]
        return len(words) <= 1 and not any(side.inside[0] for side in words)

    def _opposite(self, side: Side) -> list[Side]:
        """Return the other slots as a side, in a list that is empty if they are no one condition.

        It takes missing values only if training had some.
        """
        mask = ~side.mask
        if self._binned.numeric[side.feature] and side.is_in_the_middle:
            return []
        mask[-1] &= self._binned.columns[side.feature].rows[-1] > 0
        return [Side(side.feature, mask.tobytes(), side.length)]

    def _length(self, box: Box) -> float:
        further = self.further * max(len(box) - 1, 0)
        sides = sum(self._feature_length + side.length + self._narrowness(side) for side in box)
        return float(sides + further)

    def _members(self, box: Box) -> Bools:
        members = self._everyone
        for side in box:
            members = members & self._inside(side)
        return members

    def _inside(self, side: Side) -> Bools:
        if side not in self._insides:
            if len(self._insides) > _KEPT_VALUES // len(self._weights):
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
