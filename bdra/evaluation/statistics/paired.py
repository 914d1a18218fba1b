"""Tests of the differences between methods that had the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from bdra.arrays import Floats
from bdra.evaluation.statistics.intervals import Interval, interval, standard_error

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


def paired_test(
    differences: Floats,
    overlap: float,
    *,
    units: str = "splits",
    widest: float = 1.0,
    if_constant: float = 0.0,
) -> Test:
    """The corrected two-sided t-test of a mean difference against 0.

    Stratified splits can give one difference every time. ``if_constant`` is the most that its
    variance could be on other rows, if that is known.
    """
    mean, n = float(differences.mean()), len(differences)
    if n >= MIN_SPLITS and np.ptp(differences) < _NO_VARIANCE < min(abs(mean), if_constant):
        swings = np.arange(n) - (n - 1) / 2
        differences = mean + swings * np.sqrt(if_constant / swings.var(ddof=1))
    ci = interval(differences, overlap, (-widest, widest))
    if n < MIN_SPLITS:
        return Test(mean, ci, 1.0, f"fewer than {MIN_SPLITS} {units}")
    if np.ptp(differences) < _NO_VARIANCE:
        return Test(mean, ci, 1.0, f"the same difference on all {units}")
    t = mean / standard_error(differences, overlap)
    return Test(mean, ci, float(2 * special.stdtr(n - 1, -abs(t))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false winner among them stays under the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return [float(p) for p in adjusted[np.argsort(order)]]
