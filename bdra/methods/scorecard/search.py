"""Choose a card's rows: add the best, refit, and delete those that have lost their worth."""

import math
from itertools import combinations, pairwise
from typing import NamedTuple, Self

import numpy as np

from bdra.arrays import Floats
from bdra.methods.scorecard import by_column
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.by_column import Sample
from bdra.methods.scorecard.candidates import MAX_FEATURES, RowFinder
from bdra.methods.scorecard.cases import Cases, NumberCases
from bdra.methods.scorecard.draft import Draft
from bdra.methods.scorecard.products import ProductFinder
from bdra.methods.scorecard.rows import CandidateRow, Demands, Key
from bdra.methods.scorecard.spikes import find_spikes
from bdra.methods.scorecard.terms import BASE, Slope, Term

KEEPING_MARGIN = 1.5
"""The base alone is kept unless some card beats it by so many nats."""
PROGRESS = 0.3
"""In nats."""
_WORTH_ANOTHER_TRY = 15.0
"""If its spikes were worth so many, other rows may say better what they said."""


class Chosen(NamedTuple):
    """A row that the search has settled on."""

    term: Term
    length: float
    sign: int
    is_demanded: bool
    """Whether it stays whatever it gains."""


class Search:
    """It can be run a few steps at a time, to see which of two is worth going on with."""

    def __init__(
        self, binned: Binned, cases: Cases, max_rows: int, demands: Demands, *, interactions: bool
    ) -> None:
        self._binned = binned
        self._cases = cases
        self._max_rows = max_rows
        self._base = Draft.of_base(cases, len(binned.columns))
        self._deleted: set[Key] = set()
        self._spiked: set[int] = set()
        self._required: set[int] = set()
        self._for_codes: set[Key] = set()
        self._stalled = 0
        self._beats_base = False
        self._steps = 0
        if binned.columns:
            finder = ProductFinder if isinstance(cases, NumberCases) else RowFinder
            most_features = MAX_FEATURES if interactions else 1
            self._candidates = finder(binned, cases, demands.directions, most_features)
        for names in demands.required:
            self._require([binned.places[name] for name in names if name in binned.places])
        self._best = self._draft = self._base
        self._is_over = not binned.columns or len(self._base.rows) == max_rows

    @property
    def best(self) -> Draft:
        """The best draft that it has met."""
        return self._best if self._beats_base else self._base

    def run(self, steps: int | None = None) -> Self:
        while not self._is_over and self._steps < min(steps or math.inf, 3 * self._max_rows):
            self._step()
            self._steps += 1
        return self

    def simplify(self) -> Self:
        """Move each row's cut, or replace it by a part, where that pays or lets other rows go."""
        if not self._beats_base or not isinstance(self._candidates, ProductFinder):
            return self
        for key in [row.key for row in self._best.rows[1:]]:
            moved = self._candidates.recut(key, self._best.derivatives)
            for part in filter(None, [moved, *self._candidates.parts(key)]):
                draft = self._best
                keys = [row.key for row in draft.rows]
                if key not in keys or part.key in keys or not draft.nearly_spans(part):
                    continue
                if with_both := draft.with_best_of([part], in_any_case=True):
                    after = self._pruned(with_both.without(keys.index(key)), set())
                    if after.cost() < draft.cost() and self._required <= {*after.uses.by_feature}:
                        self._best = after
        return self

    def result(self, sample: Sample) -> tuple[list[Chosen], Floats]:
        """Return the rows, base first, and the totals that they give the cases.

        No spike is left, special codes are cut off, and printed by column it keeps to its bound.
        """
        draft = self._without_spikes(self.best)
        if self.best.cost() + _WORTH_ANOTHER_TRY < draft.cost():
            draft = min(draft, self._without_spikes(self._tried_again(draft)), key=Draft.cost)
        while joined := self._with_slopes_joined(draft):
            draft = joined
        for feature in draft.uses.by_feature:
            for row in self._candidates.for_codes(feature, [row.key for row in draft.rows]):
                draft = draft.with_best_of([row], in_any_case=True) or draft
                self._for_codes.add(row.key)
        while True:
            chosen = self._chosen(draft)
            terms = [each.term for each in chosen]
            if by_column.count(terms, sample) <= self._max_rows:
                return chosen, draft.points @ draft.design
            draft = draft.without(1 + int(self._net_gains(draft).argmin()))

    def _require(self, features: list[int]) -> None:
        """Start from the best row on one of these features."""
        base = self._base
        rows = [row for f in features for row in self._candidates.on_feature(f, base.derivatives)]
        if len(base.rows) < self._max_rows and (
            longer := base.with_best_of(rows, in_any_case=True)
        ):
            self._base = longer
            self._required.update(longer.rows[-1].features)

    def _step(self) -> None:
        draft = self._draft
        candidates = self._candidates
        thorough = self._stalled == 1
        if thorough or self._steps % 10 == 1:
            candidates.look_for_pairs(draft.fit.gradients)
        present = [row.key for row in draft.rows]
        listed = candidates.shortlist(present, draft.derivatives, thorough=thorough)
        barred = self._deleted.union(present)
        longer = draft.with_best_of(
            [row for row in listed if row.key not in barred and not self._is_barred(row)]
        )
        if longer is None:
            self._is_over = True
            return
        self._draft = draft = self._pruned(self._recut(longer), self._deleted)
        keeping = self._cases.keeping_penalty
        if draft.cost(keeping) + KEEPING_MARGIN < self._base.cost(keeping):
            self._beats_base = True
        self._stalled += 1
        if draft.cost() < self._best.cost() - max(PROGRESS, self._cases.least_gain):
            self._best = draft
            self._stalled = 0
            self._deleted.clear()
        self._is_over = self._stalled == self._cases.patience

    def _recut(self, draft: Draft) -> Draft:
        """Move the newest row's cuts while that pays. Its parent's were chosen for other rows."""
        while moved := self._candidates.recut(draft.rows[-1].key, draft.derivatives):
            if any(row.key == moved.key for row in draft.rows):
                break
            with_both = draft.with_best_of([moved])
            if with_both is None:
                break
            after = with_both.without(len(draft.rows) - 1)
            if after.loss > draft.loss - PROGRESS:
                break
            draft = after
        return draft

    def _pruned(self, draft: Draft, deleted: set[Key], *, spares_newest: bool = True) -> Draft:
        """Delete the rows that go the wrong way or no longer pay, and add them to ``deleted``."""
        while len(draft.rows) > 1 + spares_newest:
            net_gains = self._net_gains(draft)[: -1 if spares_newest else None]
            net_gains[draft.have_wrong_sign[1 : 1 + len(net_gains)]] = -np.inf
            weakest = int(net_gains.argmin())
            must_go = len(draft.rows) > self._max_rows or net_gains[weakest] == -np.inf
            if net_gains[weakest] >= 0 and not must_go:
                break
            shorter = draft.without(weakest + 1)
            # Wald's test misjudges a row that all but decides the class, so the refit decides.
            if shorter.cost() > draft.cost() and not must_go:
                break
            deleted.add(draft.rows[weakest + 1].key)
            draft = shorter
        return draft

    def _net_gains(self, draft: Draft) -> Floats:
        if not self._required:
            return draft.net_gains
        are_demanded = [self._is_demanded(row, draft) for row in draft.rows[1:]]
        return np.where(are_demanded, np.inf, draft.net_gains)

    def _is_demanded(self, row: CandidateRow, draft: Draft) -> bool:
        required = self._required.intersection(row.features)
        return any(draft.uses.by_feature[feature] == 1 for feature in required)

    def _without_spikes(self, draft: Draft) -> Draft:
        while spikes := [*find_spikes(draft, self._binned)]:
            _, place = min(spikes)
            self._spiked.update(draft.rows[place].features)
            draft = self._pruned(draft.without(place), set(), spares_newest=False)
        return draft

    def _tried_again(self, draft: Draft) -> Draft:
        """Search on with steps alone for the features that had spikes, where slopes may misfit."""
        for place in reversed(range(1, len(draft.rows))):
            if self._is_barred(draft.rows[place]) and not self._is_demanded(
                draft.rows[place], draft
            ):
                draft = draft.without(place)
        self._best = self._draft = draft
        self._is_over = False
        self._stalled = 0
        self._deleted.clear()
        return self.run().best

    def _is_barred(self, row: CandidateRow) -> bool:
        return isinstance(row.key, int) and row.features[0] in self._spiked

    def _with_slopes_joined(self, draft: Draft) -> Draft | None:
        """Return it with one slope in the place of two on a feature, if any such pays."""
        keys = [row.key for row in draft.rows]
        slopes = [(place, key) for place, key in enumerate(keys) if isinstance(key, int)]
        for (first, one), (second, other) in combinations(slopes, 2):
            union = self._candidates.union(one, other)
            if (
                union
                and union.key not in keys
                and (both := draft.with_best_of([union], in_any_case=True))
            ):
                after = both.without(second).without(first)
                if after.cost() < draft.cost() and not after.have_wrong_sign.any():
                    return after
        return None

    def _chosen(self, draft: Draft) -> list[Chosen]:
        """Slopes that overlap are cut into pieces that do not, which can say all that they did."""
        chosen = [Chosen(BASE, 0.0, 0, is_demanded=True)]
        slopes: dict[int, list[Chosen]] = {}
        for row in draft.rows[1:]:
            is_demanded = row.key in self._for_codes or self._is_demanded(row, draft)
            each = Chosen(self._candidates.term(row.key), row.length, row.sign or 0, is_demanded)
            is_slope = isinstance(each.term, Slope)
            (slopes.setdefault(row.features[0], []) if is_slope else chosen).append(each)
        for feature, some in slopes.items():
            spans = [
                (each.term.low, each.term.high) for each in some if isinstance(each.term, Slope)
            ]
            for start, end in pairwise(sorted({end for span in spans for end in span})):
                if any(low <= start and end <= high for low, high in spans):
                    piece = self._binned.columns[feature].slope(start, end)
                    chosen.append(some[0]._replace(term=piece))
        return chosen
