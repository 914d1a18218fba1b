"""Intervals for errors that were measured on overlapping splits."""

import math
from statistics import NormalDist

import scipy  # Its parts load on first use.

from bdra.arrays import Floats

Interval = tuple[float, float]

LEVEL = 0.05


def interval(values: Floats, overlap: float = 0.0, bounds: Interval = (0.0, 1.0)) -> Interval:
    """The mean's 95% interval, clipped to ``bounds``.

    ``overlap`` is test rows over training rows: Nadeau and Bengio's correction for splits that
    share rows. At 0 this is the plain interval, which takes the splits for independent.
    """
    if len(values) < 2:
        return bounds
    t = scipy.special.stdtrit(len(values) - 1, 1 - LEVEL / 2)
    mean, reach = values.mean(), t * standard_error(values, overlap)
    return max(float(mean - reach), bounds[0]), min(float(mean + reach), bounds[1])


def wilson(rate: float, n: float) -> Interval:
    """The 95% interval of a rate that was seen on ``n`` independent rows."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2)
    centre, scale = rate + z * z / (2 * n), 1 + z * z / n
    reach = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    low, high = (centre - reach) / scale, (centre + reach) / scale
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def standard_error(values: Floats, overlap: float) -> float:
    return math.sqrt((1 / len(values) + overlap) * values.var(ddof=1))
