"""Choose a card's rows: add the best, refit, and delete those that have lost their worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bdra.arrays import Floats
from bdra.methods.scorecard import loss
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.candidates import Candidates
from bdra.methods.scorecard.loss import Cases, Fit
from bdra.methods.scorecard.rows import Candidate, Key
from bdra.methods.scorecard.terms import BASE, Term

BASE_RIDGE = 1e-3
SEARCH_PENALTY = 0.36
"""The share of its price that the search charges a row."""
KEEPING_PENALTY, KEEPING_MARGIN = 0.9, 1.5
"""The share, and the nats more, that some card must pay for any to be preferred to the base."""
PATIENCE = 5
"""The search ends after so many steps that gain less than `PROGRESS` nats."""
PROGRESS = 0.3
_REFIT_STEPS, _REFIT_NATS = 8, 0.02


def ridge_for(n_classes: int) -> float:
    return 1.5 if n_classes == 2 else 0.75


@dataclass(frozen=True)
class Draft:
    """Some rows with their best points, on the training cases."""

    cases: Cases
    rows: tuple[Candidate, ...]
    design: Floats
    points: Floats
    loss: float
    fit: Fit

    @classmethod
    def fitted(
        cls,
        cases: Cases,
        rows: tuple[Candidate, ...],
        design: Floats,
        start: Floats,
        inverses: Floats,
    ) -> "Draft":
        fits: list[Fit] = []

        def objective(points: Floats) -> tuple[float, Floats]:
            fits[:] = [cases.fit(points @ design)]
            return fits[0].loss, fits[0].pulls @ design.T

        ridged = loss.with_ridge(objective, _ridges(cases, len(rows)))
        points, value = loss.descend(ridged, start, inverses, _REFIT_STEPS, _REFIT_NATS)
        return cls(cases, rows, design, points, value, fits[0])

    @classmethod
    def of_base(cls, cases: Cases) -> "Draft":
        logs = np.log(np.bincount(cases.labels, cases.weights))
        start = (logs - logs.mean() if len(logs) > 2 else np.diff(logs))[:, None]
        base = Candidate((), np.ones(len(cases.labels)), 0.0)
        return cls.fitted(
            cases, (base,), np.array([base.values]), start, np.zeros((len(start), 1, 1))
        )

    @cached_property
    def curvatures(self) -> Floats:
        return self.cases.curvatures(self.fit)

    @cached_property
    def derivatives(self) -> Floats:
        """Shape (rows, 2 * logits): the first, and then the second."""
        return np.concatenate([self.fit.pulls, self.curvatures]).T.copy()

    @cached_property
    def inverses(self) -> Floats:
        return loss.inverted(
            loss.products(self.design, self.curvatures), _ridges(self.cases, len(self.rows))
        )

    @cached_property
    def precisions(self) -> Floats:
        """Shape (logits, rows): the curvature along each row's points, as the others adjust."""
        return np.asarray(1 / self.inverses.diagonal(axis1=1, axis2=2))

    @cached_property
    def prices(self) -> Floats:
        """Of each row but the base."""
        return _prices(self.cases, self.rows[1:], self.precisions[:, 1:])

    @property
    def worths(self) -> Floats:
        """What each row but the base takes off the loss, by Wald's test, less its charge."""
        gains = _gain_factor(self.cases) * (self.points**2 * self.precisions).sum(axis=0)
        return np.asarray(gains[1:] - SEARCH_PENALTY * self.prices)

    def cost(self, penalty: float) -> float:
        return self.loss + penalty * float(self.prices.sum())

    def with_best_of(self, candidates: list[Candidate]) -> "Draft":
        """A candidate is judged by the part of it that the present rows cannot stand in for."""
        values = np.array([each.values for each in candidates], np.float64)
        ridge, pulls = ridge_for(self.cases.n_classes), self.fit.pulls @ values.T
        crossed = np.array([(self.design * curvature) @ values.T for curvature in self.curvatures])
        through = self.inverses @ crossed
        precisions = self.curvatures @ np.square(values, out=values).T - (crossed * through).sum(
            axis=1
        )
        precisions = np.maximum(precisions, 0) + ridge
        gains = _gain_factor(self.cases) * (pulls**2 / precisions).sum(axis=0)
        worths = gains - SEARCH_PENALTY * _prices(self.cases, candidates, precisions)
        best = int(worths.round(6).argmax())

        logits, size = self.points.shape
        inverses = np.zeros((logits, size + 1, size + 1))
        inverses[:, :size, :size] = self.inverses
        border = np.concatenate([through[:, :, best], np.full((logits, 1), -1.0)], axis=1)
        inverses += border[:, :, None] * (border / precisions[:, best, None])[:, None, :]
        design = np.concatenate([self.design, [candidates[best].values]])
        start = np.concatenate([self.points, np.zeros((logits, 1))], axis=1)
        return Draft.fitted(self.cases, (*self.rows, candidates[best]), design, start, inverses)

    def without(self, row: int) -> "Draft":
        column, kept = self.inverses[:, :, row], np.arange(len(self.rows)) != row
        taken_over = column * self.precisions[:, row, None]
        inverses = self.inverses - column[:, :, None] * taken_over[:, None, :]
        start = self.points - taken_over * self.points[:, row, None]
        rows = self.rows[:row] + self.rows[row + 1 :]
        return Draft.fitted(
            self.cases, rows, self.design[kept], start[:, kept], inverses[:, kept][:, :, kept]
        )


def choose(binned: Binned, cases: Cases, max_rows: int) -> tuple[list[Term], Draft]:
    """The best rows that were met, the base first."""
    best = draft = base = Draft.of_base(cases)
    if not binned.columns or max_rows == 1:
        return [BASE], base
    charge = SEARCH_PENALTY / _gain_factor(cases)
    candidates = Candidates(binned, cases.weights, ridge_for(cases.n_classes), charge)
    deleted: set[Key] = set()
    stalled, proven = 0, False
    for step in range(3 * max_rows):
        thorough = stalled == 1
        if thorough or step % 10 == 0:
            candidates.look_for_pairs(draft.fit.pulls)
        present = [row.key for row in draft.rows]
        listed = candidates.shortlist(present, draft.derivatives, thorough=thorough)
        barred = deleted.union(present)
        if not (listed := [each for each in listed if each.key not in barred]):
            break
        draft = _recut(draft.with_best_of(listed), candidates)
        draft = _pruned(draft, max_rows, deleted)
        proven |= draft.cost(KEEPING_PENALTY) + KEEPING_MARGIN < base.loss
        stalled += 1
        if draft.cost(SEARCH_PENALTY) < best.cost(SEARCH_PENALTY) - PROGRESS:
            best, stalled = draft, 0
            deleted.clear()
        if stalled == PATIENCE:
            break
    if not proven:
        best = base
    return [candidates.term(row.key) for row in best.rows], best


def _recut(draft: Draft, candidates: Candidates) -> Draft:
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
    """Without the rows that no longer pay, which are added to ``deleted``. The newest stays."""
    while len(draft.rows) > 2:
        weakest, too_long = int(draft.worths[:-1].argmin()), len(draft.rows) > max_rows
        if draft.worths[weakest] >= 0 and not too_long:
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
    """From a sum of G²/H to nats. Many classes' logits gain less together than each would alone."""
    return 0.5 if cases.n_classes == 2 else 0.3


def _prices(cases: Cases, rows: Sequence[Candidate], precisions: Floats) -> Floats:
    """The nats that it takes to name each row, and its points as exactly as they are known."""
    share = (cases.n_classes - 1) / cases.n_logits
    exactness = np.log(precisions / ridge_for(cases.n_classes)).sum(axis=0) * share / 2
    return np.asarray(np.array([row.length for row in rows]) + exactness)
