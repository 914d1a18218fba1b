"""Rows' weights, as the numbers of cases that the rows stand for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.errors import InputError

LARGEST_TYPICAL_COUNT = 100
_MOST_CASES = 10**9


def checked(given: Any, n_rows: int) -> Floats:
    """Return an estimator's ``sample_weight`` as an array, or refuse it."""
    try:
        weights = np.array(given, np.float64)
    except (TypeError, ValueError):
        raise InputError("sample_weight must be numbers.") from None
    if not weights.ndim:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight must have the shape ({n_rows},), not {weights.shape}.")
    faults = np.flatnonzero(~is_weight(weights))
    if len(faults):
        raise InputError(
            f"sample_weight must be finite and not negative, but it has {weights[faults[0]]}."
        )
    if not weights.any():
        raise InputError("Every weight is zero, so there is nothing to learn from.")
    return weights


def is_weight(numbers: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(numbers) & (numbers >= 0))


def look_like_counts(weights: Floats) -> bool:
    """Large whole numbers are more often amounts or a survey's weights than repeated rows."""
    small = np.median(weights) <= LARGEST_TYPICAL_COUNT and weights.sum() <= _MOST_CASES
    return bool(small and (weights == weights.round()).all())


def as_evidence(weights: Floats) -> Floats:
    """Scale relative weights to add up to the number of equal rows that would tell as much."""
    relative = np.maximum(weights / weights.max(), 1e-100)
    return np.asarray(relative * effective_rows(relative) / relative.sum())


def effective_rows(weights: Floats) -> float:
    """Return Kish's number of rows of equal weight whose mean would be as certain."""
    relative = weights / weights.max()
    return float(relative.sum() ** 2 / (relative @ relative))
