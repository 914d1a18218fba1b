"""Choose a card's rows: add the best, refit, and delete those that have lost their worth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bdra.arrays import Floats
from bdra.methods.scorecard import loss
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.candidates import CandidateRow, Key, Product, RowFinder
from bdra.methods.scorecard.cases import Cases, Loss, NumberCases
from bdra.methods.scorecard.products import ProductFinder
from bdra.methods.scorecard.terms import BASE, Term

BASE_RIDGE = 1e-3
KEEPING_MARGIN = 1.5
"""The base alone is kept unless some card beats it by so many nats."""
PROGRESS = 0.3
"""In nats."""
_REFIT_STEPS = 8
_REFIT_NATS = 0.02
_NEARLY_SPANNED = 0.1
"""The share of a row's variance that the others leave."""
_FIRST_ROWS = 6
_PRODUCT_SHARE = 0.7
"""Of its gain, among the first rows. Before its parts, it would stand in for them badly."""
_SUPPORT = 10.0
"""For a number: the score test of a new row, with the variance that its own cases' errors have.

It cannot pass the number of those cases, so `_FEW_CASES` will do where they plainly agree.
"""
_FEW_CASES = 4.0
_PLAINLY = 100.0


@dataclass(frozen=True)
class Draft:
    """Some rows with their best points, on the training cases."""

    cases: Cases
    rows: tuple[CandidateRow, ...]
    design: Floats
    points: Floats
    loss: float
    fit: Loss

    @classmethod
    def fitted(
        cls,
        cases: Cases,
        rows: tuple[CandidateRow, ...],
        design: Floats,
        start: Floats,
        inverses: Floats,
    ) -> "Draft":
        fits: list[Loss] = []

        def objective(points: Floats) -> tuple[float, Floats]:
            fits[:] = [cases.loss(points @ design)]
            return fits[0].loss, fits[0].gradients @ design.T

        ridged = loss.with_ridge(objective, _ridges(cases, len(rows)))
        points, value = loss.minimise(ridged, start, inverses, _REFIT_STEPS, _REFIT_NATS)
        return cls(cases, rows, design, points, value, fits[0])

    @classmethod
    def of_base(cls, cases: Cases) -> "Draft":
        start = cases.base()[:, None]
        base = CandidateRow((), np.ones(len(cases.labels)), 0.0)
        inverses = np.zeros((len(start), 1, 1))
        return cls.fitted(cases, (base,), np.array([base.values]), start, inverses)

    @cached_property
    def curvatures(self) -> Floats:
        return self.cases.curvatures(self.fit)

    @cached_property
    def derivatives(self) -> Floats:
        """Shape (rows, 2 * logits): the first, and then the second."""
        return np.concatenate([self.fit.gradients, self.curvatures]).T.copy()

    @cached_property
    def inverses(self) -> Floats:
        blocks = loss.hessian_blocks(self.design, self.curvatures)
        return loss.inverse_blocks(blocks, _ridges(self.cases, len(self.rows)))

    @cached_property
    def precisions(self) -> Floats:
        """Shape (logits, rows): the curvature along each row's points, as the others adjust."""
        return np.asarray(1 / self.inverses.diagonal(axis1=1, axis2=2))

    @cached_property
    def prices(self) -> Floats:
        """The price of each row but the base, in nats."""
        return _prices(self.cases, self.rows[1:], self.precisions[:, 1:])

    @property
    def net_gains(self) -> Floats:
        """What each row but the base takes off the loss, by Wald's test, less its charge."""
        gains = self.cases.gain_factor * (self.points**2 * self.precisions).sum(axis=0)
        return np.asarray(gains[1:] - self.cases.search_penalty * self.prices)

    def cost(self, penalty: float | None = None) -> float:
        return self.loss + (penalty or self.cases.search_penalty) * float(self.prices.sum())

    def with_best_of(
        self, candidates: list[CandidateRow], *, in_any_case: bool = False
    ) -> "Draft | None":
        """Add the best candidate, judged by what the present rows cannot stand in for.

        Returns None if none has the support.
        """
        values = np.array([each.values for each in candidates], np.float64)
        gradients = self.fit.gradients @ values.T
        crossed = np.array([(self.design * curvature) @ values.T for curvature in self.curvatures])
        through = self.inverses @ crossed
        alone = self.curvatures @ np.square(values, out=values).T
        precisions = np.maximum(alone - (crossed * through).sum(axis=1), 0) + self.cases.ridge
        gains = self.cases.gain_factor * (gradients**2 / precisions).sum(axis=0)
        if len(self.rows) < _FIRST_ROWS:
            gains *= [_PRODUCT_SHARE if isinstance(c.key, Product) else 1 for c in candidates]
        net_gains = gains - self.cases.search_penalty * _prices(self.cases, candidates, precisions)
        for best in np.argsort(-net_gains.round(6), kind="stable").tolist():
            if in_any_case or self._supports(candidates[best], through[0, :, best]):
                break
        else:
            return None

        logits, size = self.points.shape
        inverses = np.zeros((logits, size + 1, size + 1))
        inverses[:, :size, :size] = self.inverses
        border = np.concatenate([through[:, :, best], np.full((logits, 1), -1.0)], axis=1)
        inverses += border[:, :, None] * (border / precisions[:, best, None])[:, None, :]
        design = np.concatenate([self.design, [candidates[best].values]])
        start = np.concatenate([self.points, np.zeros((logits, 1))], axis=1)
        return Draft.fitted(self.cases, (*self.rows, candidates[best]), design, start, inverses)

    def nearly_spans(self, candidate: CandidateRow) -> bool:
        """Tell whether its rows can stand in for this one. It has one total."""
        weighted = candidate.values * self.curvatures[0]
        crossed = self.design @ weighted
        variance = weighted @ candidate.values - crossed[0] ** 2 / self.curvatures.sum()
        left = weighted @ candidate.values - crossed @ self.inverses[0] @ crossed
        return bool(left < _NEARLY_SPANNED * variance)

    def _supports(self, candidate: CandidateRow, through: Floats) -> bool:
        """Tell whether more than a few large errors speak for a row. A class's cannot be large."""
        if not isinstance(self.cases, NumberCases):
            return True
        weights = self.cases.weights
        own = candidate.values - through @ self.design
        pulls = own * self.fit.gradients[0]
        pull = pulls.sum()
        support = pull**2 / ((pulls**2 / weights).sum() or 1)
        if support >= min(_SUPPORT, weights.sum() / 8):
            return True
        if support < _FEW_CASES:
            return False
        stiffness = own**2 * self.curvatures[0]
        left = pulls - pull * stiffness / stiffness.sum()
        return bool(pull**2 >= _PLAINLY * (left**2 / weights).sum())

    def without(self, row: int) -> "Draft":
        """Delete a row, and refit from where the others best make up for it."""
        column = self.inverses[:, :, row]
        kept = np.arange(len(self.rows)) != row
        taken_over = column * self.precisions[:, row, None]
        inverses = self.inverses - column[:, :, None] * taken_over[:, None, :]
        start = self.points - taken_over * self.points[:, row, None]
        rows = self.rows[:row] + self.rows[row + 1 :]
        return Draft.fitted(
            self.cases, rows, self.design[kept], start[:, kept], inverses[:, kept][:, :, kept]
        )


class Search:
    """It can be run a few steps at a time, to see which of two is worth going on with."""

    def __init__(self, binned: Binned, cases: Cases, max_rows: int) -> None:
        self._cases = cases
        self._max_rows = max_rows
        self._best = self._draft = self._base = Draft.of_base(cases)
        self._deleted: set[Key] = set()
        self._stalled = 0
        self._beats_base = False
        self._steps = 0
        self._is_over = not binned.columns or max_rows == 1
        if not self._is_over:
            finder = ProductFinder if isinstance(cases, NumberCases) else RowFinder
            charge = cases.search_penalty / cases.gain_factor
            self._candidates = finder(binned, cases.weights, cases.ridge, charge)

    @property
    def best(self) -> Draft:
        """The best draft that it has met."""
        return self._best if self._beats_base else self._base

    @property
    def terms(self) -> list[Term]:
        """Those of the best draft, base first."""
        return [BASE, *(self._candidates.term(row.key) for row in self.best.rows[1:])]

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
                with_both = draft.with_best_of([part], in_any_case=True)
                assert with_both
                after = _pruned(with_both.without(keys.index(key)), self._max_rows, set())
                if after.cost() < draft.cost():
                    self._best = after
        return self

    def _step(self) -> None:
        draft = self._draft
        candidates = self._candidates
        thorough = self._stalled == 1
        if thorough or self._steps % 10 == 0:
            candidates.look_for_pairs(draft.fit.gradients)
        present = [row.key for row in draft.rows]
        listed = candidates.shortlist(present, draft.derivatives, thorough=thorough)
        barred = self._deleted.union(present)
        listed = [each for each in listed if each.key not in barred]
        longer = draft.with_best_of(listed) if listed else None
        if longer is None:
            self._is_over = True
            return
        self._draft = draft = _pruned(_recut(longer, candidates), self._max_rows, self._deleted)
        if draft.cost(self._cases.keeping_penalty) + KEEPING_MARGIN < self._base.loss:
            self._beats_base = True
        self._stalled += 1
        if draft.cost() < self._best.cost() - max(PROGRESS, self._cases.least_gain):
            self._best = draft
            self._stalled = 0
            self._deleted.clear()
        self._is_over = self._stalled == self._cases.patience


def _recut(draft: Draft, candidates: RowFinder) -> Draft:
    """Move the newest row's cuts while that pays. Its parent's were chosen for other rows."""
    while moved := candidates.recut(draft.rows[-1].key, draft.derivatives):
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


def _pruned(draft: Draft, max_rows: int, deleted: set[Key]) -> Draft:
    """Delete the rows that no longer pay, but for the newest, and add them to ``deleted``."""
    while len(draft.rows) > 2:
        weakest = int(draft.net_gains[:-1].argmin())
        too_long = len(draft.rows) > max_rows
        if draft.net_gains[weakest] >= 0 and not too_long:
            break
        shorter = draft.without(weakest + 1)
        # Wald's test misjudges a row that all but decides the class, so the refit decides.
        if shorter.cost() > draft.cost() and not too_long:
            break
        deleted.add(draft.rows[weakest + 1].key)
        draft = shorter
    return draft


def _ridges(cases: Cases, n_rows: int) -> Floats:
    ridges = np.full(n_rows, cases.ridge)
    ridges[0] = BASE_RIDGE
    return ridges


def _prices(cases: Cases, rows: Sequence[CandidateRow], precisions: Floats) -> Floats:
    """Return the nats that it takes to name each row, and its points as well as they are known."""
    exactness = np.log(precisions / cases.ridge).sum(axis=0) * cases.free_share / 2
    shares = [cases.slope_share if isinstance(row.key, int) else 1.0 for row in rows]
    prices = (np.array([row.length for row in rows]) + exactness) * shares
    return np.asarray(prices + cases.least_gain)
