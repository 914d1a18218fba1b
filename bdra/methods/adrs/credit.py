"""What one cell adds to a criterion.

Both criteria are sums over the occupied cells, so a move is scored from the cells that it changes.
A credit is a vector of integers: sums are then exact, whatever their order.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.compiled import compiled, inner

EVIDENCE_SCALE = 2.0**28
"""The credit for one nat of evidence."""


class Terms(NamedTuple):
    """The constants of a criterion, for compiled code."""

    by_evidence: bool
    unit: int
    class_rows: NDArray[np.float64]
    """N(k)."""
    priors: NDArray[np.float64]
    """Whole numbers in proportion to P(k)."""
    fallback: int
    """The class that wins an empty cell. It is the same for every M."""
    alpha: float
    log_gammas: NDArray[np.float64]
    """``log_rising(x, alpha)`` and ``log_rising(x, K alpha)`` for small whole x."""


@inner
def credit_size(terms: Terms) -> int:
    return 1 if terms.by_evidence else len(terms.priors)


@inner
def add_credit(credit: Ints, sign: int, counts: Ints, n_cells: float, terms: Terms) -> None:
    """Add, or take away, the credit of a cell with these class counts in a table of M cells."""
    if terms.by_evidence:
        credit[0] += sign * int(_evidence(counts, terms) * EVIDENCE_SCALE)
        return
    # Against giving every cell to the fallback class, a cell moves x + 1 to the winner's A(k).
    winner = _winner(counts, n_cells, terms)
    credit[winner] += sign * (counts[winner] + terms.unit)
    credit[terms.fallback] -= sign * (counts[terms.fallback] + terms.unit)


@compiled
def table_credit(totals: Ints, n_cells: float, terms: Terms) -> Ints:
    credit = np.zeros(credit_size(terms), np.int64)
    for cell in range(len(totals)):
        add_credit(credit, 1, totals[cell], n_cells, terms)
    return credit


@inner
def _winner(counts: Ints, n_cells: float, terms: Terms) -> int:
    """The k with the largest P(k) (x + 1) / (N(k) + M), cross-multiplied so M cannot hide N(k)."""
    best = terms.fallback
    for k in range(len(counts)):
        if counts[k]:
            ours = terms.priors[k] * (counts[k] + terms.unit)
            theirs = terms.priors[best] * (counts[best] + terms.unit)
            by_rows = ours * terms.class_rows[best] - theirs * terms.class_rows[k]
            if (ours - theirs) * n_cells + by_rows > 0:
                best = k
    return best


@inner
def _evidence(counts: Ints, terms: Terms) -> float:
    evidence, n_rows = 0.0, 0
    tabulated = terms.log_gammas.shape[1] if terms.unit == 1 else 0
    for count in counts:
        n_rows += count
        if count < tabulated:
            evidence += terms.log_gammas[0, count]
        elif count:
            evidence += _log_rising(count / terms.unit, terms.alpha)
    if n_rows < tabulated:
        return float(evidence - terms.log_gammas[1, n_rows])
    return evidence - _log_rising(n_rows / terms.unit, terms.alpha * len(counts))


@inner
def _log_rising(rows: float, alpha: float) -> float:
    return math.lgamma(rows + alpha) - math.lgamma(alpha)
