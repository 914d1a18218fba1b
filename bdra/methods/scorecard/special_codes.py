"""Numbers that stand for "unknown" or "does not apply", such as -999 or 98."""

import re

import numpy as np

from bdra.arrays import Floats

_LOW = re.compile(r"-(9*[1-9]|7+|8+)")
_HIGH = re.compile(r"9+[5-9]|77+|88+")
_MOST = 3
"""At each end."""
_FEWEST_CASES = 5
_NEIGHBOURS = 8
_APART = 4.0
"""Times the neighbours' widest gap, or their greatest count."""


def count_codes(values: Floats, counts: Floats) -> tuple[int, int]:
    """Return how many of the least and of the greatest distinct ``values`` are codes."""
    low = _leading(values, counts, _LOW)
    return low, _leading(values[low:][::-1], counts[low:][::-1], _HIGH)


def _leading(values: Floats, counts: Floats, spelling: re.Pattern[str]) -> int:
    """A code is spelled like one, and lies far from the next values or is far commoner."""
    found = 0
    for n in range(1, min(_MOST, len(values) - _NEIGHBOURS) + 1):
        if not spelling.fullmatch(f"{values[n - 1]:.15g}"):
            break
        following = slice(n, n + _NEIGHBOURS)
        gap, *others = np.abs(np.diff(values[n - 1 : following.stop]))
        is_heaped = counts[n - 1] > _APART * counts[following].max() and values[n] >= 0
        if counts[:n].sum() >= _FEWEST_CASES and (gap > _APART * max(others) or is_heaped):
            found = n
    return found
