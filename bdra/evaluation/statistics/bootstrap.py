"""Resamples for the error of a choice (Tsamardinos, Greasidou and Borboudakis, 2018).

The best of many estimates is too good, since some of its lead is luck. So the choice is made again
on each resample of the tested rows, and is scored on the rows that the resample left out.
"""

from collections.abc import Iterator

import numpy as np

from bdra.arrays import Floats, Ints

RESAMPLES = 200


def resamples(units: Ints, random: np.random.PCG64) -> Iterator[Floats]:
    """How often each entry is drawn. Those of one unit, a row or a group, are drawn together."""
    places = np.unique(units, return_inverse=True)[1]
    n = int(places.max()) + 1
    for _ in range(RESAMPLES if n > 1 else 0):
        draws = np.bincount((random.random_raw(n) % np.uint64(n)).astype(np.int64), minlength=n)
        if not draws.all():
            yield draws[places].astype(float)
