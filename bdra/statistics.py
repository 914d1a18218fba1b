"""Intervals and tests for errors that were measured on overlapping splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Interval = tuple[float, float]

LEVEL = 0.05
MIN_SPLITS = 5
"""With fewer, a variance is too uncertain to test by."""
_NO_VARIANCE = 1e-12


@dataclass(frozen=True)
class Test:
    difference: float
    ci: Interval
    p: float
    untested: str | None = None
    """Why there was no test, in which case ``p`` is 1."""


def interval(values: Floats, overlap: float = 0.0, bounds: Interval = (0.0, 1.0)) -> Interval:
    """The mean's 95% interval, clipped to ``bounds``.

    ``overlap`` is test rows over training rows: Nadeau and Bengio's correction for splits that
    share rows. At 0 this is the plain interval, which takes the splits for independent.
    """
    if len(values) < 2:
        return bounds
    reach = special.stdtrit(len(values) - 1, 1 - LEVEL / 2) * _standard_error(values, overlap)
    mean = values.mean()
    return max(float(mean - reach), bounds[0]), min(float(mean + reach), bounds[1])


def paired_test(differences: Floats, overlap: float, *, units: str = "splits") -> Test:
    """The corrected two-sided t-test of a mean difference against 0."""
    mean, ci = float(differences.mean()), interval(differences, overlap, (-1.0, 1.0))
    if len(differences) < MIN_SPLITS:
        return Test(mean, ci, 1.0, f"fewer than {MIN_SPLITS} {units}")
    if np.ptp(differences) < _NO_VARIANCE:
        return Test(mean, ci, 1.0, f"the same difference on all {units}")
    t = mean / _standard_error(differences, overlap)
    return Test(mean, ci, float(2 * special.stdtr(len(differences) - 1, -abs(t))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false winner among them stays under the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return [float(p) for p in adjusted[np.argsort(order)]]


def wilson(rate: float, n: int) -> Interval:
    """The 95% interval of a rate that was seen on ``n`` independent rows."""
    z = float(special.ndtri(1 - LEVEL / 2))
    centre, scale = rate + z * z / (2 * n), 1 + z * z / n
    reach = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    low, high = (centre - reach) / scale, (centre + reach) / scale
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def _standard_error(values: Floats, overlap: float) -> float:
    return math.sqrt((1 / len(values) + overlap) * values.var(ddof=1))
