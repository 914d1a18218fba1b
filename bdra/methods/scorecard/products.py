"""Find the rows of a card for a number: those of `candidates`, and slopes within a box."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bdra.arrays import Bools, Floats
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.candidates import Child, RowFinder
from bdra.methods.scorecard.cases import Cases
from bdra.methods.scorecard.rows import Box, CandidateRow, Key, Product, common_sign
from bdra.methods.scorecard.terms import SlopeWhere, Term

_LISTED = 6
_PER_PARENT = 3
_RESCANNED = 2


class ProductFinder(RowFinder):
    """A product is a box of the card with a slope added, or a slope with a condition added."""

    further = 2.5
    n_listed = 12
    breadth = 4

    def __init__(
        self, binned: Binned, cases: Cases, directions: Mapping[str, int], most_features: int
    ) -> None:
        super().__init__(binned, cases, directions, most_features)
        self._within_boxes: list[tuple[float, Product]] = []
        """The best slopes in the boxes that the present shortlist has scanned, with merits."""
        self._last_product_merit: dict[Product, float] = {}

    def shortlist(
        self, card: Sequence[Key], derivatives: Floats, *, thorough: bool
    ) -> list[CandidateRow]:
        self._within_boxes = []
        listed = super().shortlist(card, derivatives, thorough=thorough)
        rising = [each for _, each in sorted(self._within_boxes, key=_by_merit)[:_LISTED]]
        products = [*rising, *(replace(each, falls=True) for each in rising)]
        if self._most_features > 1:
            products += self._narrowed(card, derivatives, thorough)
        listed += map(self._candidate, dict.fromkeys(products))
        return listed + self._simpler(card if thorough else card[-1:])

    def recut(self, key: Key, derivatives: Floats) -> CandidateRow | None:
        if not isinstance(key, Product):
            return super().recut(key, derivatives)
        moved = super().recut(key.box, self._by_points(key, derivatives))
        if moved is None:
            return None
        assert isinstance(moved.key, tuple)
        return self._candidate(replace(key, box=moved.key))

    def term(self, key: Key) -> Term:
        if not isinstance(key, Product):
            return super().term(key)
        where = super().term(key.box)
        return SlopeWhere(where=where, slope=self._slopes.term(key.slope), falls=key.falls)

    def parts(self, key: Key) -> list[CandidateRow]:
        """Return a row on several features without each of them in turn, or from its other end."""
        if isinstance(key, int):
            return []
        box = key.box if isinstance(key, Product) else key
        boxes = [box[:place] + box[place + 1 :] for place in range(len(box))]
        found = []
        if isinstance(key, Product):
            found.append(self._candidate(replace(key, falls=not key.falls)))
            found += [self._candidate(replace(key, box=each)) for each in boxes if each]
            if len(box) == 1:
                found.append(self._slopes.candidate(key.slope))
            boxes = [box]
        return found + [self._row(each) for each in boxes if each]

    def _parents(self, key: Key) -> Iterator[Box]:
        return super()._parents(key.box if isinstance(key, Product) else key)

    def _scan(self, parent: Box, members: Bools, sums: Floats) -> list[Child]:
        if 0 < len(parent) < self._most_features:
            taken = [side.feature for side in parent]
            charge = self._charge * self._length(parent)
            for number, merit in self._slopes.best_within(sums, self._ridge, taken, _PER_PARENT):
                self._within_boxes.append((merit - charge, Product(number, parent)))
        return super()._scan(parent, members, sums)

    def _simpler(self, keys: Sequence[Key]) -> list[CandidateRow]:
        """Return rows that may replace these: a row's parts, and a slope with other ends.

        Histograms would not list them, since the present rows say nearly the same.
        """
        found = {each.key: each for key in keys for each in self.parts(key)}
        for number in (key for key in keys if isinstance(key, int)):
            found |= {each: self._slopes.candidate(each) for each in self._slopes.beside(number)}
        return list(found.values())

    def _narrowed(self, card: Sequence[Key], derivatives: Floats, thorough: bool) -> list[Product]:
        """Return the card's slopes, each with one of the best conditions added."""
        parents = [key for key in card if isinstance(key, Product) and len(key.box) == 1]
        for number in (key for key in card if isinstance(key, int)):
            parents += [Product(number, ()), Product(number, (), falls=True)]
        merits = self._last_product_merit
        known = sorted((each for each in parents if each in merits), key=merits.__getitem__)
        scanned = [each for each in parents if each not in merits]
        scanned += known if thorough else known[-_RESCANNED:]
        found = []
        for parent in scanned:
            children = self._conditions_for(parent, derivatives)
            merits[parent] = children[0].merit if children else -math.inf
            found += [(child.merit, child, parent) for child in children]
        return [
            replace(parent, box=row.key)
            for _, child, parent in sorted(found, key=_by_merit)[:_LISTED]
            for row in self._both_sides(child)
            if isinstance(row.key, tuple)
        ]

    def _conditions_for(self, parent: Product, derivatives: Floats) -> list[Child]:
        members = self._members(parent.box)
        by_points = self._by_points(parent, derivatives)
        sums = self._histograms(members & (by_points[:, 1] > 0), by_points)
        own = self._slopes.feature(parent.slope)
        children = self._children(parent.box, members, sums, _PER_PARENT)
        return [child for child in children if child.feature != own and child.merit > -math.inf]

    def _by_points(self, product: Product, derivatives: Floats) -> Floats:
        """Turn the derivatives by a box's points into those by a slope's within it."""
        steps = self._slopes.shares(product.slope, falls=product.falls)
        by_points = derivatives * steps[:, None]
        by_points[:, 1] *= steps
        return np.asarray(by_points)

    def _candidate(self, product: Product) -> CandidateRow:
        box = self._row(product.box)
        values = self._slopes.shares(product.slope, falls=product.falls) * box.values
        length = self._slopes.length(product.slope) + box.length + self.further
        features = tuple(sorted([self._slopes.feature(product.slope), *box.features]))
        direction = int(self._slopes.directions[product.slope])
        sign = common_sign([box.sign, -direction if product.falls else direction])
        return CandidateRow(product, values, length, features, sign)


def _by_merit(found: tuple[float, *tuple[object, ...]]) -> float:
    return -round(found[0], 6)
