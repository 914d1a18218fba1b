"""How sure an error, a difference or a ranking is. Arrays in, values out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import scipy  # Its parts load on first use.

from bdra.arrays import Floats

Interval = tuple[float, float]
LEVEL = 0.05
MIN_SPLITS = 5
"""With fewer, a variance is too uncertain to test by."""
RESAMPLES = 200
_NO_VARIANCE = 1e-12


def interval(values: Floats, overlap: float = 0.0, bounds: Interval = (0.0, 1.0)) -> Interval:
    """Return the mean's 95% interval, clipped to ``bounds``.

    ``overlap`` is test rows over training rows: Nadeau and Bengio's correction for splits that
    share rows. At 0 this is the plain interval, which takes the splits for independent.
    """
    if len(values) < 2:
        return bounds
    t = scipy.special.stdtrit(len(values) - 1, 1 - LEVEL / 2)
    mean = values.mean()
    reach = t * _standard_error(values, overlap)
    return max(float(mean - reach), bounds[0]), min(float(mean + reach), bounds[1])


def wilson(rate: float, n: float) -> Interval:
    """Return the 95% interval of a rate that was seen on ``n`` independent rows."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2)
    centre = rate + z * z / (2 * n)
    scale = 1 + z * z / n
    reach = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    low = (centre - reach) / scale
    high = (centre + reach) / scale
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def widest(one: Interval, other: Interval) -> Interval:
    return min(one[0], other[0]), max(one[1], other[1])


def _standard_error(values: Floats, overlap: float) -> float:
    return math.sqrt((1 / len(values) + overlap) * values.var(ddof=1))


@dataclass(frozen=True)
class PairedTest:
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
    largest: float = 1.0,
    if_constant: float = 0.0,
    size: float = 1.0,
) -> PairedTest:
    """Test a mean difference against 0, by the corrected two-sided t-test.

    Stratified splits can give one difference every time. ``if_constant`` is the most that its
    variance could be on other rows, if that is known. ``size`` is that of the values compared.
    """
    mean = float(differences.mean())
    n = len(differences)
    if n >= MIN_SPLITS and np.ptp(differences) < _NO_VARIANCE < min(abs(mean), if_constant):
        swings = np.arange(n) - (n - 1) / 2
        differences = mean + swings * np.sqrt(if_constant / swings.var(ddof=1))
    ci = interval(differences, overlap, (-largest, largest))
    if n < MIN_SPLITS:
        return PairedTest(mean, ci, 1.0, f"fewer than {MIN_SPLITS} {units}")
    if np.ptp(differences) <= _NO_VARIANCE * size:
        return PairedTest(mean, ci, 1.0, f"the same difference on all {units}")
    t = mean / _standard_error(differences, overlap)
    return PairedTest(mean, ci, float(2 * scipy.special.stdtr(n - 1, -abs(t))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false winner among them stays under the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return [float(p) for p in adjusted[np.argsort(order)]]


@dataclass(frozen=True)
class Friedman:
    chi_squared: float
    f: float
    """Iman and Davenport's less conservative form, which ``p`` is from."""
    p: float
    critical_difference: float
    """Nemenyi's: two mean ranks differ if they are further apart than this."""


def friedman(mean_ranks: Floats, n: int) -> Friedman:
    """Test whether methods' mean ranks over ``n`` data sets differ, as Demšar (2006) does."""
    k = len(mean_ranks)
    chi_squared = 12 * n / (k * (k + 1)) * float(((mean_ranks - (k + 1) / 2) ** 2).sum())
    room = n * (k - 1) - chi_squared
    f = (n - 1) * chi_squared / room if room > 1e-9 else math.inf
    # No p can be under the chance that all data sets agree, though F's approximation goes there.
    p = max(
        float(scipy.stats.f.sf(f, k - 1, (k - 1) * (n - 1))), math.exp((1 - n) * math.lgamma(k + 1))
    )
    q = float(scipy.stats.studentized_range.ppf(1 - LEVEL, k, math.inf)) / math.sqrt(2)
    return Friedman(chi_squared, f, p, q * math.sqrt(k * (k + 1) / (6 * n)))


def bootstrap(n: int, resamples: int, random: np.random.PCG64) -> Floats:
    """Return how often each resample draws each of ``n`` units. Every one leaves some unit out.

    The best of many estimates is too good, since some of its lead is luck. So a choice is made
    again on each resample, and is scored on the rows that were left out (Tsamardinos, Greasidou and
    Borboudakis, 2018).
    """
    drawn = (random.random_raw((resamples, n)) % np.uint64(n)).astype(np.int64)
    counts = np.array([np.bincount(each, minlength=n) for each in drawn], float).reshape(-1, n)
    return np.asarray(counts[~counts.all(axis=1)])
