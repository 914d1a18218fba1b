"""Read a float32 as the number that was typed: 0.7, and not 0.699999988079071."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.compiled import compiled, empty, inner

_DECIMALS = 4 - np.floor((np.arange(256) - 127) * np.log10(2))
"""By binary exponent, the decimal places that give five digits or six."""
_SCALES = np.where((_DECIMALS >= 0) & (_DECIMALS <= 18), 10.0 ** _DECIMALS.clip(0, 18), np.nan)
_SCALES[[0, 255]] = 1  # Zero, infinity and NaN.


def as_typed(numbers: NDArray[np.float32]) -> Floats:
    """Return for each the number with the fewest digits that gives the same float32."""
    own = np.require(numbers, np.float32, ["C", "W"])
    found, extreme = _shortest(own, own.view(np.uint32), _SCALES)
    found[extreme] = pa.array(own[extreme]).cast(pa.string()).cast(pa.float64())
    return found


@compiled
def _shortest(
    numbers: NDArray[np.float32], bits: NDArray[np.uint32], scales: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return those numbers, and which are too large or small for an exact scale.

    The second loop has no branch and no loop inside it, so that it runs in vectors.
    """
    found = empty(len(numbers), np.float64)
    extreme = empty(len(numbers), np.bool_)
    for row in range(len(numbers)):
        found[row] = scales[(bits[row] >> 23) & 255]
        extreme[row] = np.isnan(found[row])
    for row in range(len(numbers)):
        number, scale = numbers[row], found[row]
        best = _shorter(number, 1e4 * scale, np.float64(number))  # Nine digits always suffice.
        best = _shorter(number, 1e3 * scale, best)
        best = _shorter(number, 1e2 * scale, best)
        best = _shorter(number, 1e1 * scale, best)
        found[row] = _shorter(number, scale, best)
    return found, extreme


@inner
def _shorter(number: np.float32, power: float, otherwise: float) -> float:
    rounded: float = np.rint(np.float64(number) * power) / power
    return rounded if np.float32(rounded) == number else otherwise
