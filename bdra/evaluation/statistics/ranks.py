"""Whether methods' mean ranks over several data sets differ, as Demšar (2006) tests it."""

import math
from dataclasses import dataclass

import scipy  # Its parts load on first use.

from bdra.arrays import Floats
from bdra.evaluation.statistics.intervals import LEVEL


@dataclass(frozen=True)
class Friedman:
    chi_squared: float
    f: float
    """Iman and Davenport's less conservative form, which ``p`` is from."""
    p: float
    critical_difference: float
    """Nemenyi's: two mean ranks differ if they are further apart than this."""


def friedman(mean_ranks: Floats, n: int) -> Friedman:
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
