"""From a card's chosen rows to its printed points: few, small and round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bdra.arrays import Bools, Floats
from bdra.methods.scorecard import loss
from bdra.methods.scorecard.cases import Cases
from bdra.methods.scorecard.draft import BASE_RIDGE
from bdra.methods.scorecard.search import Chosen
from bdra.methods.scorecard.slopes import SPREAD
from bdra.methods.scorecard.terms import Slope, SlopeWhere, Term

_WALD = 1.0
"""With many classes, points that are within so many variances of zero are set to it."""
_ZEROS = 0.52
"""With more than three classes, at least this share is."""
_CONFIRMED = 12.0
"""Wald's statistic, which the best of a few thousand useless rows would reach."""
_MOST_LUCK = 0.5
"""The largest share of its points that a row loses for having been chosen."""
_ENOUGH = 0.01
"""In nats over all rows."""


class Sums(NamedTuple):
    """The loss of some points and its derivatives, summed over cases. Shards' sums add up."""

    loss: float
    gradient: Floats
    blocks: Floats
    """Of the Hessian, if they were asked for."""

    @classmethod
    def of(cls, design: Floats, cases: Cases, points: Floats, with_blocks: bool) -> "Sums":
        fit = cases.loss(points @ design)
        blocks = loss.hessian_blocks(design, cases.curvatures(fit)) if with_blocks else np.zeros(0)
        return cls(fit.loss, fit.gradients @ design.T, blocks)


Summing = Callable[[Floats, bool], Sums]
"""The training rows, wherever they are: from points, and whether the blocks are wanted."""
Rounding = Callable[[int, Floats, Floats], Floats]
"""From a row's place, its points and their variances to the points that are printed."""


@dataclass(frozen=True)
class Unrounded:
    """A card with its points as they are fitted, of the shape (totals, terms)."""

    rows: Sequence[Chosen]
    points: Floats
    ridges: Floats
    free: Bools
    """The points that are not held at zero."""

    @classmethod
    def of(
        cls, rows: Sequence[Chosen], design: Floats, cases: Cases, totals: Floats
    ) -> "Unrounded":
        """Start from the search's ``totals``, with the ridge that each row had there."""
        terms = [row.term for row in rows]
        means = design @ cases.weights / cases.weights.sum()
        spreads = np.sqrt((design - means[:, None]) ** 2 @ cases.weights / cases.weights.sum())
        sloped = np.array([isinstance(term, Slope) for term in terms])
        scales = np.where(sloped, np.maximum(spreads, 1e-6) / SPREAD, 1)
        scales *= [term.largest if isinstance(term, SlopeWhere) else 1 for term in terms]
        ridges = cases.ridge * scales**2
        ridges[0] = BASE_RIDGE
        weighted = design * cases.weights
        points = np.linalg.solve(
            weighted @ design.T + np.diag(1e-6 * ridges), weighted @ totals.T
        ).T
        return cls(rows, points, ridges, np.ones(points.shape, np.bool_))

    @property
    def terms(self) -> list[Term]:
        return [row.term for row in self.rows]

    def without_luck(self, blocks: Floats, cases: Cases) -> "Unrounded":
        """Raise each row's ridge to take off the share of its gain that its choice explains."""
        precisions = 1 / loss.inverse_blocks(blocks, self.ridges).diagonal(axis1=1, axis2=2)
        spread = self.points - self.points.mean(axis=0) if len(self.points) > 1 else self.points
        gains = cases.gain_factor * (spread**2 * precisions).sum(axis=0)
        luck = cases.luck * np.array([row.length for row in self.rows])
        shares = np.minimum(luck / np.maximum(gains, 1e-9), _MOST_LUCK)
        typical = np.exp(np.log(precisions).mean(axis=0))
        return replace(self, ridges=self.ridges + typical * shares / (1 - shares))

    def refitted(self, summing: Summing, steps: int = 30, enough: float = _ENOUGH) -> "Unrounded":
        """A row whose points go the wrong way is held at zero."""
        start = summing(self.points, True)
        inverses = loss.inverse_blocks(start.blocks, self.ridges, self.free)
        unused = [start]  # The first call is at the start, and a pass over the rows is costly.

        def objective(points: Floats) -> tuple[float, Floats]:
            sums = unused.pop() if unused else summing(points, False)
            return sums.loss, sums.gradient

        ridged = loss.with_ridge(objective, self.ridges)
        points, _ = loss.minimise(ridged, self.points, inverses, steps, enough)
        agreements = points[0] * [row.sign for row in self.rows] * np.sqrt(self.ridges)
        if agreements.min() >= 0:
            return replace(self, points=points)
        held = self.free & (np.arange(len(self.rows)) == agreements.argmin())
        card = replace(self, points=_held(points, held, inverses), free=self.free & ~held)
        return card.refitted(summing, steps, enough)

    def thinned(self, summing: Summing) -> "Unrounded":
        """With many classes, hold at zero the points that tell little, some at a time."""
        if len(self.points) == 1 or len(self.terms) == 1:
            return self
        card = self
        for share in (0.3, 0.6, 0.85, 1.0):
            inverses = loss.inverse_blocks(
                summing(card.points, True).blocks, card.ridges, card.free
            )
            variances = inverses.diagonal(axis1=1, axis2=2)
            precisions = card.free / np.where(card.free, variances, 1)
            points = card.points
            if card is self:  # The class that most others are like is the one to get none.
                gaps = (points[:, None] - points) ** 2 * precisions
                typical = np.minimum(gaps, 4 * _WALD).sum(axis=1).argmin(axis=0)
                points = points - points[typical, np.arange(len(card.terms))]
            evidence = (points**2 * precisions)[:, 1:]
            zeros = _ZEROS if len(points) > 3 else 0
            bar = max(share * _WALD, np.quantile(evidence, share * zeros))
            free = np.c_[np.ones(len(points), np.bool_), evidence > bar]
            points = _held(points, card.free & ~free, inverses)
            card = replace(card, points=points, free=free).refitted(summing, 10, 0.1)
        return card

    def confirmed(self, blocks: Floats) -> "Unrounded":
        """Zero the rows that only a sample spoke for, given the ``blocks`` of all cases."""
        card = self
        while card.free[:, 1:].any():
            inverses = loss.inverse_blocks(blocks, card.ridges, card.free)
            variances = np.where(card.free, inverses.diagonal(axis1=1, axis2=2), 1)
            wald = (card.points**2 / variances).sum(axis=0)
            may_go = card.free.any(axis=0) & ~np.array([row.is_demanded for row in card.rows])
            evidence = np.where(may_go, wald, np.inf)
            weakest = 1 + evidence[1:].argmin()
            if evidence[weakest] > _CONFIRMED:
                break
            held = card.free & (np.arange(len(evidence)) == weakest)
            card = replace(card, points=_held(card.points, held, inverses), free=card.free & ~held)
        return card

    def rounded_by(self, nearest: Rounding, points: Floats, blocks: Floats) -> Floats:
        """Round each row in turn, the base last. The rows that are left make up for each."""
        inverses = loss.inverse_blocks(blocks, self.ridges, self.free)
        for row in reversed(range(len(self.terms))):
            if row == 0 and len(points) > 1:
                points[:, 0] -= np.sort(points[:, 0])[len(points) // 2]
            column = inverses[:, :, row]
            taken_over = column / np.where(self.free[:, row], column[:, row], 1)[:, None]
            rounded = nearest(row, points[:, row], column[:, row])
            if rounded[0] * self.rows[row].sign < 0:
                rounded = np.zeros(1)
            change = rounded - points[:, row]
            points = points + taken_over * change[:, None]
            inverses = inverses - column[:, :, None] * taken_over[:, None, :]
        return points


def _held(points: Floats, held: Bools, inverses: Floats) -> Floats:
    """Set the ``held`` points to zero, and move the others to make up for that."""
    both = held[:, :, None] & held[:, None, :]
    among = np.where(both, inverses, np.eye(held.shape[1]))
    moves = inverses @ np.linalg.solve(among, (points * held)[:, :, None])
    return np.asarray(np.where(held, 0, points - moves[:, :, 0]))
