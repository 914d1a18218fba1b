"""What the search maximises. docs/methods.md gives both formulas."""

import math
from fractions import Fraction
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from bdra.arrays import Floats, Ints
from bdra.methods.adrs.levels import NO_LEVEL, Levels
from bdra.methods.adrs.moves import MERGE, RECUT, SPLIT
from bdra.methods.adrs.scoring import EVIDENCE_SCALE, CriterionTerms, ScoredMoves, table_credit

ALPHA = 0.25
"""The Dirichlet prior's count of each class in each cell."""
SEARCH_PENALTY = 0.5
"""The share of a table's description length that the search charges."""
KEEPING_PENALTY = 0.8
"""The share that the table found must pay to be preferred to no feature at all."""
DOUBT = 3.0
"""How hard log-odds are drawn back when a table is hardly shorter than its gain."""

TABULATED_ROWS = 4096

Merit = Fraction | float


class Criterion(Protocol):
    terms: CriterionTerms
    winding: tuple[int, ...]
    """The kinds of move that a winding search makes, in the order that breaks ties."""
    tie: float
    """Values that differ by no more than this are equal."""

    def value(self, levels: Levels, totals: Ints) -> Merit:
        """Return how good a table is: higher is better."""

    def best(self, levels: Levels, scored: ScoredMoves) -> tuple[Ints, Merit]:
        """Return the first of the moves with the highest value, and that value."""

    def trust(self, levels: Levels, totals: Ints) -> float:
        """Return the share of the cells' log-odds that is expected to hold on new rows."""


class ErrorCriterion:
    """The paper's: 1 - P(e), less the prior of the class that wins empty cells.

    Without that constant the value is the sum of P(k) b(k) / (N(k) + M) over classes, where the
    credits b(k) are small integers however large M is.
    """

    winding: tuple[int, ...] = (MERGE, SPLIT)
    tie = 0.0

    def __init__(self, class_rows: Ints, unit: int, *, equal_priors: bool) -> None:
        priors = np.ones_like(class_rows) if equal_priors else class_rows
        fallback = int(class_rows.argmin() if equal_priors else class_rows.argmax())
        self.terms = CriterionTerms(
            by_evidence=False,
            unit=unit,
            class_rows=class_rows.astype(float),
            priors=priors.astype(float),
            fallback=fallback,
            alpha=0.0,
            log_gammas=np.eye(2),  # Unused, but compiled code needs an array of this type.
        )
        self._classes = list(zip(priors.tolist(), class_rows.tolist(), strict=True))
        self._total_prior = int(priors.sum())

    def error(self, levels: Levels, totals: Ints) -> float:
        """Return the table's probability of error, P(e)."""
        fallback_prior = Fraction(self._classes[self.terms.fallback][0], self._total_prior)
        return float(1 - fallback_prior - self.value(levels, totals))

    def value(self, levels: Levels, totals: Ints) -> Fraction:
        credit = table_credit(totals, levels.rough_n_cells, self.terms)
        return self._exact(credit.tolist(), levels.n_cells)

    def best(self, levels: Levels, scored: ScoredMoves) -> tuple[Ints, Fraction]:
        """Find the few moves that could be best with floats, and decide among them exactly."""
        sizes = levels.sizes[scored.moves[:, 1]]
        sizes_after = sizes + scored.moves[:, 0]
        rough_cells = (levels.rough_n_cells / sizes * sizes_after)[:, None]
        parts = scored.credits * self.terms.priors / (self.terms.class_rows + rough_cells)
        rough = parts.sum(axis=1)
        slack = 1e-12 * np.abs(parts).sum(axis=1)
        close = np.flatnonzero(rough + slack >= (rough - slack).max())

        outcomes = np.c_[sizes[close], sizes_after[close], scored.credits[close]].tolist()
        first_move: dict[tuple[int, ...], int] = {}
        for move, outcome in zip(close.tolist(), outcomes, strict=True):
            first_move.setdefault(tuple(outcome), move)
        n_cells = levels.n_cells
        values = {
            move: self._exact(credit, n_cells // size * size_after)
            for (size, size_after, *credit), move in first_move.items()
        }
        move = max(values, key=values.__getitem__)
        return scored.moves[move], values[move]

    def trust(self, levels: Levels, totals: Ints) -> float:
        """Return 1, since the paper takes the cells as they are."""
        return 1.0

    def _exact(self, credit: list[int], n_cells: int) -> Fraction:
        numerator = 0
        denominator = 1
        for won, (prior, rows) in zip(credit, self._classes, strict=True):
            if won:
                numerator = numerator * (rows + n_cells) + prior * won * denominator
                denominator *= rows + n_cells
        return Fraction(numerator, denominator * self._total_prior * self.terms.unit)


class EvidenceCriterion:
    """The log probability of the labels given the table, less part of the table's length."""

    winding: tuple[int, ...] = (MERGE, RECUT, SPLIT)
    tie = 1e-6

    def __init__(self, class_rows: Ints, unit: int, start: Levels) -> None:
        rows = class_rows.astype(float)
        self.terms = CriterionTerms(True, unit, rows, rows, 0, ALPHA, _log_gammas(len(rows), ALPHA))
        n_bins = np.add.reduceat(start.of_slot != NO_LEVEL, start.starts[:-1]).tolist()
        lengths = list(map(_grouping_lengths, n_bins, start.numeric.tolist()))
        self._grouping = np.concatenate(lengths)
        self._starts = np.cumsum([0, *map(len, lengths[:-1])])
        varying = max(sum(bins > 1 for bins in n_bins), 1)
        kept = np.arange(len(n_bins) + 1)
        self._selection = _gammaln(varying + kept) - _gammaln(kept + 1) - _gammaln(varying)

    def value(self, levels: Levels, totals: Ints, penalty: float | None = None) -> float:
        return self._evidence(totals) - (penalty or SEARCH_PENALTY) * self._length(levels)

    def trust(self, levels: Levels, totals: Ints) -> float:
        """Return less, the nearer the gain is to what so wide a search finds by chance."""
        gain = self._evidence(totals) - self._evidence(totals.sum(axis=0, keepdims=True))
        return 1 / (1 + DOUBT * (self._length(levels) / gain) ** 2) if gain > 0 else 1.0

    def best(self, levels: Levels, scored: ScoredMoves) -> tuple[Ints, float]:
        kinds = scored.moves[:, 0]
        features = scored.moves[:, 1]
        sizes = levels.sizes[features]
        groupings = self._groupings(levels)
        regrouped = self._grouping[self._starts[features] + sizes + kinds] - groupings[features]
        kept = len(levels.kept) + (sizes + kinds > 1) - (sizes > 1)
        lengths = self._selection[kept] + groupings.sum() + regrouped
        values = scored.credits[:, 0] / EVIDENCE_SCALE - SEARCH_PENALTY * lengths
        move = np.argmax(values >= values.max() - self.tie)
        return scored.moves[move], float(values[move])

    def pair_penalties(self, levels: Levels, features: Ints) -> Floats:
        """Return the penalty after splitting each two of these features."""
        groupings = self._groupings(levels)
        sizes = levels.sizes[features]
        regrouped = self._grouping[self._starts[features] + sizes + 1] - groupings[features]
        new = (sizes == 1).astype(np.int64)
        selection = self._selection.take(len(levels.kept) + new[:, None] + new, mode="clip")
        return np.asarray(
            SEARCH_PENALTY * (selection + groupings.sum() + regrouped[:, None] + regrouped)
        )

    def _evidence(self, totals: Ints) -> float:
        return float(table_credit(totals, 0.0, self.terms)[0] / EVIDENCE_SCALE)

    def _length(self, levels: Levels) -> float:
        """Return the nats that it takes to name the kept features and their groupings."""
        return float(self._selection[len(levels.kept)] + self._groupings(levels).sum())

    def _groupings(self, levels: Levels) -> Floats:
        return np.asarray(self._grouping[self._starts + levels.sizes])


def _gammaln(values: ArrayLike) -> Floats:
    from scipy.special import gammaln  # It is slow to load, and a saved table does without it.

    return np.asarray(gammaln(values))


@cache
def _log_gammas(n_classes: int, alpha: float) -> Floats:
    alphas = np.array([[alpha], [n_classes * alpha]])
    return np.asarray(_gammaln(np.arange(TABULATED_ROWS) + alphas) - _gammaln(alphas))


@cache
def _grouping_lengths(n_bins: int, numeric: bool) -> Floats:
    """Return ln W, the log of the ways to group the bins, for each number of levels.

    It never falls as the levels get more.
    """
    sizes = np.arange(n_bins + 1)
    ways = np.full(n_bins + 1, -math.inf)
    if numeric:
        ways[1:] = _gammaln(n_bins) - _gammaln(sizes[1:]) - _gammaln(n_bins - sizes[1:] + 1)
    else:
        ways[1] = 0.0
        log_sizes = np.log(sizes[1:])
        for n in range(2, n_bins + 1):  # Stirling's S(n, l) = l S(n - 1, l) + S(n - 1, l - 1)
            ways[1 : n + 1] = np.logaddexp(log_sizes[:n] + ways[1 : n + 1], ways[:n])
    return np.maximum.accumulate(ways)
