"""A float32 as the number that was typed: 0.7, and not 0.699999988079071."""

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.compiled import compiled

_POWERS = np.array([float(f"1e{power}") for power in range(60)])
_DECIMALS = 8 - np.floor((np.arange(256) - 127) * np.log10(2)).astype(np.int64)
"""By binary exponent, the decimal places that give nine digits or ten, which always suffice."""


def as_typed(numbers: NDArray[np.float32]) -> Floats:
    """Each number with the fewest digits that gives the same float32, as text would hold it."""
    own = np.array(numbers, np.float32)
    return _shortest(own, own.view(np.uint32), _DECIMALS, _POWERS)


@compiled
def _shortest(
    numbers: NDArray[np.float32],
    bits: NDArray[np.uint32],
    decimals: NDArray[np.int64],
    powers: Floats,
) -> Floats:
    found = np.empty(len(numbers))
    for row in range(len(numbers)):
        best = exact = np.float64(numbers[row])
        most = decimals[(bits[row] >> 23) & 255]
        for fewer in range(5):  # Six digits survive float32, so fewer would find nothing new.
            power = powers[abs(most - fewer)]
            if most >= fewer:
                rounded = np.rint(exact * power) / power
            else:
                rounded = np.rint(exact / power) * power
            best = rounded if np.float32(rounded) == numbers[row] else best
        found[row] = best
    return found
