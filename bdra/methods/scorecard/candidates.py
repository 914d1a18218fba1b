"""The rows that might be added to a card next: slopes, and a parent with one condition more."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.methods.scorecard import scanning
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.rows import Bools, Box, Candidate, Key, Side
from bdra.methods.scorecard.slopes import Slopes
from bdra.methods.scorecard.terms import Conditions, Term

MAX_FEATURES = 3
FURTHER = 5.0
"""The nats that a row pays for each feature after its first."""
_LISTED, _PER_PARENT, _RESCANNED = 20, 4, 4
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


class _Child(NamedTuple):
    merit: float
    scan: _Scan
    feature: int


class Candidates:
    def __init__(self, binned: Binned, weights: Floats, ridge: float, charge: float) -> None:
        """``charge`` turns a length into the sum of G²/H that would pay for it."""
        self._binned, self._weights, self._ridge, self._charge = binned, weights, ridge, charge
        self._feature_length = math.log(len(binned.columns))
        self._slopes = Slopes(binned)
        self._promise: dict[Box, float] = {}
        """Of each parent's best child, when it was last scanned."""
        self._paired: list[Box] = []

    def shortlist(
        self, card: Sequence[Key], derivatives: Floats, *, thorough: bool
    ) -> list[Candidate]:
        """Unless it is ``thorough``, only the new parents and the most promising are scanned."""
        parents = dict.fromkeys([*self._paired, *(p for key in card for p in self._parents(key))])
        parents.pop((), None)
        known = sorted((p for p in parents if p in self._promise), key=self._promise.__getitem__)
        scanned = [p for p in parents if p not in self._promise]
        scanned += known if thorough else known[-_RESCANNED:]
        root = self._histograms(everyone := self._members(()), derivatives)
        found = self._children((), everyone, root)
        for parent in scanned:
            members = self._members(parent)
            found += self._children(parent, members, self._histograms(members, derivatives))
        found.sort(key=lambda child: -child.merit)
        listed = {each.key: each for child in found[:_LISTED] for each in self._both_sides(child)}
        return [*listed.values(), *self._slopes.best(root, self._ridge, self._feature_length)]

    def recut(self, key: Key, derivatives: Floats) -> Candidate | None:
        """The row with the one cut moved that promises most, if any promises enough."""
        if isinstance(key, int):
            return None
        best, most, binned = key, _WORTH_RECUTTING, self._binned
        for place, side in enumerate(key):
            if binned.numeric[f := side.feature]:
                rest, starts = key[:place] + key[place + 1 :], np.array([0, len(side.inside)])
                rows = np.flatnonzero(self._members(rest))
                sums = scanning.histograms(binned.slots[f : f + 1], starts, rows, derivatives)
                merit, inside = scanning.best_recut(sums, side.mask.copy(), self._ridge)
                if merit > most:
                    best, most = (
                        tuple(sorted([*rest, replace(side, inside=inside.tobytes())])),
                        merit,
                    )
        return None if best is key else Candidate(best, self._members(best), self._length(best))

    def look_for_pairs(self, pulls: Floats) -> None:
        """Make parents of the coarse sides that tell most together, since an XOR's do not alone."""
        sides, centred, step = self._coarse
        if len({side.feature for side in sides}) < 2:
            return
        strongest = np.argsort(-np.abs(pulls).sum(axis=1), kind="stable")[:3]
        merits = sum(
            ((centred * pulls[k, ::step].astype(np.float32)) @ centred.T) ** 2 for k in strongest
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
            self._promise.pop(parent, None)

    def term(self, key: Key) -> Term:
        if isinstance(key, int):
            return self._slopes.term(key)
        columns = self._binned.columns
        return Conditions(all=[columns[side.feature].condition(side.mask) for side in key])

    def _parents(self, key: Key) -> Iterator[Box]:
        """The row, the row less each condition, and the row with each condition reversed."""
        if isinstance(key, int):
            return
        yield key
        for place, side in enumerate(key):
            yield key[:place] + key[place + 1 :]
            for opposite in self._opposite(side):
                yield (*key[:place], opposite, *key[place + 1 :])

    def _children(self, parent: Box, members: Bools, sums: Floats) -> list[_Child]:
        binned = self._binned
        merits, lengths, left = scanning.best_cuts(
            sums, binned.starts, binned.numeric, self._ridge, self._charge
        )
        further = np.full(len(merits), self._feature_length + FURTHER * bool(parent))
        if len(parent) == MAX_FEATURES:
            further[:] = np.inf
        further[[side.feature for side in parent]] = 0
        merits -= self._charge * (further + self._length(parent))
        rounded, scan = merits.round(6), _Scan(parent, members, lengths, left)
        best = np.argsort(-rounded, kind="stable")[: _PER_PARENT if parent else _LISTED]
        self._promise[parent] = merits[best[0]]
        found = zip(rounded[best].tolist(), best.tolist(), strict=True)
        return [_Child(merit, scan, feature) for merit, feature in found if merit > -math.inf]

    def _both_sides(self, child: _Child) -> Iterator[Candidate]:
        """Of the root's, which differ only in the base, the one with fewer rows."""
        _, (parent, members, lengths, lefts), f = child
        side = Side(f, lefts[slice(*self._binned.starts[f : f + 2])].tobytes(), float(lengths[f]))
        left = members & side.mask.take(self._binned.slots[f])
        both = [(side, left), *((each, members ^ left) for each in self._opposite(side))]
        if not parent and both[1:]:
            both = [both[bool(2 * (self._weights @ left) > self._weights.sum())]]
        for new, values in both:
            others = [each for each in parent if each.feature != new.feature]
            for old in (each for each in parent if each.feature == new.feature):
                new = Side(new.feature, (old.mask & new.mask).tobytes(), old.length + new.length)
            box = tuple(sorted([*others, new]))
            yield Candidate(box, values, self._length(box))

    def _opposite(self, side: Side) -> list[Side]:
        """None unless it reads as one condition. If training had no missing value, it has none."""
        mask, in_the_middle = ~side.mask, not (side.inside[0] or side.inside[-2])
        if self._binned.numeric[side.feature] and in_the_middle and any(side.inside[:-1]):
            return []
        mask[-1] &= self._binned.columns[side.feature].rows[-1] > 0
        return [Side(side.feature, mask.tobytes(), side.length)]

    def _length(self, box: Box) -> float:
        further = FURTHER * max(len(box) - 1, 0)
        return float(sum(self._feature_length + side.length for side in box) + further)

    def _members(self, box: Box) -> Bools:
        members = np.ones(len(self._weights), np.bool_)
        for side in box:
            members &= side.mask.take(self._binned.slots[side.feature])
        return members

    def _histograms(self, members: Bools, derivatives: Floats) -> Floats:
        binned = self._binned
        return scanning.histograms(
            binned.slots, binned.starts, np.flatnonzero(members), derivatives
        )

    @cached_property
    def _coarse(self) -> tuple[list[Side], NDArray[np.float32], int]:
        """Quartiles and common categories, standardised on every so many rows."""
        by_rank: list[list[Side]] = [[], [], []]
        for feature, column in enumerate(self._binned.columns):
            slots, n = np.arange(len(column.rows)), np.count_nonzero(column.rows)
            if column.bins.numeric:
                below = np.cumsum(column.rows)[: max(len(slots) - 2, 1)] / column.rows.sum()
                cuts = dict.fromkeys(np.abs(below - share).argmin() for share in (0.5, 0.25, 0.75))
                masks = [slots <= cut for cut in cuts] + [slots == 1] * (len(slots) == 4)
            else:
                masks = [
                    slots == slot
                    for slot in np.argsort(-column.rows, kind="stable")[: n if n > 2 else 1]
                ]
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
        return (
            chosen,
            ((inside - shares) / np.sqrt(shares * (1 - shares) + 0.01)).astype(np.float32),
            step,
        )
