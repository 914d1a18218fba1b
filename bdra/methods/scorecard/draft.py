"""A card while it is searched for: its points, what each row gains, and what each is charged."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bdra.arrays import Bools, Floats
from bdra.methods.scorecard import loss
from bdra.methods.scorecard.cases import Cases, ClassCases, Loss, NumberCases
from bdra.methods.scorecard.rows import CandidateRow, Product

BASE_RIDGE = 1e-3
_SLOPE_SHARE = 0.5
"""The share of its price that a slope pays, since a target more often follows a line than jumps."""
_USUAL_CHOICE = 10.0
_WIDE_CHARGE = 1.5
"""With more features than that for each one in use, a new one pays so much of the log of the ratio.

The best of a thousand useless features gains more than a row's usual charge.
"""
_SAME_FEATURES = 3.0
"""The nats that a row is let off if another is on the same two or three features."""
_REFIT_STEPS = 8
_REFIT_NATS = 0.25
_SLIGHT = 15.0
"""In nats."""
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


class _Uses:
    """The part of a card's cost that goes by which features its rows share."""

    def __init__(self, rows: Sequence[CandidateRow], n_features: int) -> None:
        self._n_features = n_features
        self.by_feature = Counter(feature for row in rows for feature in row.features)
        self._by_set = Counter(row.features for row in rows if len(row.features) > 1)

    @property
    def cost(self) -> float:
        again = self._by_set.total() - len(self._by_set)
        return self._charge(0, len(self.by_feature)) - _SAME_FEATURES * again

    def of_row(self, row: CandidateRow, *, is_present: bool) -> float:
        """Return what that cost is with the row, less what it is without."""
        is_again = self._by_set.get(row.features, 0) > is_present
        let_off = _SAME_FEATURES if is_again else 0
        if len(self.by_feature) > self._n_features / _USUAL_CHOICE + len(row.features):
            return -let_off
        own = sum(self.by_feature[feature] == is_present for feature in row.features)
        others = len(self.by_feature) - (own if is_present else 0)
        return self._charge(others, own) - let_off

    def _charge(self, used: int, more: int) -> float:
        last = min(used + more, int(self._n_features / _USUAL_CHOICE))
        choices = (self._n_features / n for n in range(used + 1, last + 1))
        return _WIDE_CHARGE * sum(math.log(each / _USUAL_CHOICE) for each in choices)


@dataclass(frozen=True)
class Draft:
    """Some rows with their best points, on the training cases."""

    cases: Cases
    n_features: int
    """Those that it could choose from."""
    rows: tuple[CandidateRow, ...]
    design: Floats
    points: Floats
    loss: float
    fit: Loss

    @classmethod
    def of_base(cls, cases: Cases, n_features: int) -> "Draft":
        points = cases.base()[:, None]
        base = CandidateRow((), np.ones(len(cases.labels)), 0.0)
        design = np.ones((1, len(cases.labels)))
        fit = cases.loss(points @ design)
        unfitted = cls(cases, n_features, (base,), design, points, fit.loss, fit)
        return unfitted._refitted((base,), design, points, np.zeros((len(points), 1, 1)))

    def _refitted(
        self, rows: tuple[CandidateRow, ...], design: Floats, start: Floats, inverses: Floats
    ) -> "Draft":
        cases = self.cases
        fits: list[Loss] = []

        def objective(points: Floats) -> tuple[float, Floats]:
            fits[:] = [cases.loss(points @ design)]
            return fits[0].loss, fits[0].gradients @ design.T

        ridged = loss.with_ridge(objective, _ridges(cases, len(rows)))
        points, value = loss.minimise(ridged, start, inverses, _REFIT_STEPS, _REFIT_NATS)
        return Draft(cases, self.n_features, rows, design, points, value, fits[0])

    @cached_property
    def uses(self) -> _Uses:
        return _Uses(self.rows, self.n_features)

    @property
    def have_wrong_sign(self) -> Bools:
        return np.asarray(self.points[0] * [row.sign for row in self.rows] < 0)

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
        shared = [self.uses.of_row(row, is_present=True) for row in self.rows[1:]]
        return np.asarray(gains[1:] - self.cases.search_penalty * self.prices - shared)

    def cost(self, penalty: float | None = None) -> float:
        charges = (penalty or self.cases.search_penalty) * float(self.prices.sum())
        return self.loss + charges + self.uses.cost

    def with_best_of(
        self, candidates: list[CandidateRow], *, in_any_case: bool = False
    ) -> "Draft | None":
        """Add the best candidate, judged by what the present rows cannot stand in for.

        Returns None if none has the support and the right sign.
        """
        candidates = [each for each in candidates if each.sign is not None]
        if not candidates:
            return None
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
        net_gains -= [self.uses.of_row(each, is_present=False) for each in candidates]
        for best in np.argsort(-net_gains.round(6), kind="stable").tolist():
            if candidates[best].sign * gradients[0, best] > 0:
                continue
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
        return self._refitted((*self.rows, candidates[best]), design, start, inverses)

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
        inverses = inverses[:, kept][:, :, kept]
        shorter = self._refitted(rows, self.design[kept], start[:, kept], inverses)
        if shorter.loss - self.loss < _SLIGHT and isinstance(self.cases, ClassCases):
            vars(shorter)["inverses"] = inverses  # The curvatures have hardly moved.
        return shorter


def _ridges(cases: Cases, n_rows: int) -> Floats:
    ridges = np.full(n_rows, cases.ridge)
    ridges[0] = BASE_RIDGE
    return ridges


def _prices(cases: Cases, rows: Sequence[CandidateRow], precisions: Floats) -> Floats:
    """Return the nats that it takes to name each row, and its points as well as they are known."""
    exactness = np.log(precisions / cases.ridge).sum(axis=0) * cases.free_share / 2
    shares = [_SLOPE_SHARE if isinstance(row.key, int) else 1.0 for row in rows]
    prices = (np.array([row.length for row in rows]) + exactness) * shares
    return np.asarray(prices + cases.least_gain)
