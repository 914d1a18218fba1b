"""Choose a card's rows: add the best, refit, and delete those that have lost their worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bdra.arrays import Floats
from bdra.methods.scorecard import loss
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.candidates import CandidateRow, Key, RowFinder
from bdra.methods.scorecard.loss import Cases, LogLoss
from bdra.methods.scorecard.terms import BASE, Term

BASE_RIDGE = 1e-3
SEARCH_PENALTY = 0.36
"""The share of its price that the search charges a row."""
KEEPING_PENALTY = 0.9
KEEPING_MARGIN = 1.5
"""The base alone is kept unless some card beats it at that share, and by so many nats."""
PATIENCE = 5
"""The search ends after so many steps that gain less than `PROGRESS` nats."""
PROGRESS = 0.3
_REFIT_STEPS = 8
_REFIT_NATS = 0.02


def ridge_for(n_classes: int) -> float:
    return 1.5 if n_classes == 2 else 0.75


@dataclass(frozen=True)
class Draft:
    """Some rows with their best points, on the training cases."""

    cases: Cases
    rows: tuple[CandidateRow, ...]
    design: Floats
    points: Floats
    loss: float
    fit: LogLoss

    @classmethod
    def fitted(
        cls,
        cases: Cases,
        rows: tuple[CandidateRow, ...],
        design: Floats,
        start: Floats,
        inverses: Floats,
    ) -> "Draft":
        fits: list[LogLoss] = []

        def objective(points: Floats) -> tuple[float, Floats]:
            fits[:] = [cases.log_loss(points @ design)]
            return fits[0].loss, fits[0].gradients @ design.T

        ridged = loss.with_ridge(objective, _ridges(cases, len(rows)))
        points, value = loss.minimise(ridged, start, inverses, _REFIT_STEPS, _REFIT_NATS)
        return cls(cases, rows, design, points, value, fits[0])

    @classmethod
    def of_base(cls, cases: Cases) -> "Draft":
        logs = np.log(np.bincount(cases.labels, cases.weights))
        start = (logs - logs.mean() if len(logs) > 2 else np.diff(logs))[:, None]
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
        gains = _gain_factor(self.cases) * (self.points**2 * self.precisions).sum(axis=0)
        return np.asarray(gains[1:] - SEARCH_PENALTY * self.prices)

    def cost(self, penalty: float) -> float:
        return self.loss + penalty * float(self.prices.sum())

    def with_best_of(self, candidates: list[CandidateRow]) -> "Draft":
        """Add the best candidate, judged by what the present rows cannot stand in for."""
        values = np.array([each.values for each in candidates], np.float64)
        ridge = ridge_for(self.cases.n_classes)
        gradients = self.fit.gradients @ values.T
        crossed = np.array([(self.design * curvature) @ values.T for curvature in self.curvatures])
        through = self.inverses @ crossed
        alone = self.curvatures @ np.square(values, out=values).T
        precisions = np.maximum(alone - (crossed * through).sum(axis=1), 0) + ridge
        gains = _gain_factor(self.cases) * (gradients**2 / precisions).sum(axis=0)
        net_gains = gains - SEARCH_PENALTY * _prices(self.cases, candidates, precisions)
        best = int(net_gains.round(6).argmax())

        logits, size = self.points.shape
        inverses = np.zeros((logits, size + 1, size + 1))
        inverses[:, :size, :size] = self.inverses
        border = np.concatenate([through[:, :, best], np.full((logits, 1), -1.0)], axis=1)
        inverses += border[:, :, None] * (border / precisions[:, best, None])[:, None, :]
        design = np.concatenate([self.design, [candidates[best].values]])
        start = np.concatenate([self.points, np.zeros((logits, 1))], axis=1)
        return Draft.fitted(self.cases, (*self.rows, candidates[best]), design, start, inverses)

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


def choose(binned: Binned, cases: Cases, max_rows: int) -> tuple[list[Term], Draft]:
    """Return the terms of the best draft that the search meets, base first, and that draft."""
    best = draft = base = Draft.of_base(cases)
    if not binned.columns or max_rows == 1:
        return [BASE], base
    charge = SEARCH_PENALTY / _gain_factor(cases)
    candidates = RowFinder(binned, cases.weights, ridge_for(cases.n_classes), charge)
    deleted: set[Key] = set()
    stalled = 0
    beats_base = False
    for step in range(3 * max_rows):
        thorough = stalled == 1
        if thorough or step % 10 == 0:
            candidates.look_for_pairs(draft.fit.gradients)
        present = [row.key for row in draft.rows]
        listed = candidates.shortlist(present, draft.derivatives, thorough=thorough)
        barred = deleted.union(present)
        listed = [each for each in listed if each.key not in barred]
        if not listed:
            break
        draft = _recut(draft.with_best_of(listed), candidates)
        draft = _pruned(draft, max_rows, deleted)
        beats_base |= draft.cost(KEEPING_PENALTY) + KEEPING_MARGIN < base.loss
        stalled += 1
        if draft.cost(SEARCH_PENALTY) < best.cost(SEARCH_PENALTY) - PROGRESS:
            best = draft
            stalled = 0
            deleted.clear()
        if stalled == PATIENCE:
            break
    if not beats_base:
        best = base
    return [candidates.term(row.key) for row in best.rows], best


def _recut(draft: Draft, candidates: RowFinder) -> Draft:
    """Move the newest row's cuts while that pays. Its parent's were chosen for other rows."""
    while moved := candidates.recut(draft.rows[-1].key, draft.derivatives):
        if any(row.key == moved.key for row in draft.rows):
            break
        after = draft.with_best_of([moved]).without(len(draft.rows) - 1)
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
        if shorter.cost(SEARCH_PENALTY) > draft.cost(SEARCH_PENALTY) and not too_long:
            break
        deleted.add(draft.rows[weakest + 1].key)
        draft = shorter
    return draft


def _ridges(cases: Cases, n_rows: int) -> Floats:
    ridges = np.full(n_rows, ridge_for(cases.n_classes))
    ridges[0] = BASE_RIDGE
    return ridges


def _gain_factor(cases: Cases) -> float:
    """Return the nats per unit of G²/H. Many logits gain less together than each would alone."""
    return 0.5 if cases.n_classes == 2 else 0.3


def _prices(cases: Cases, rows: Sequence[CandidateRow], precisions: Floats) -> Floats:
    """Return the nats that it takes to name each row, and its points as well as they are known."""
    share = (cases.n_classes - 1) / cases.n_logits
    exactness = np.log(precisions / ridge_for(cases.n_classes)).sum(axis=0) * share / 2
    return np.asarray(np.array([row.length for row in rows]) + exactness)
