"""Write a number in the user's own units, for people to read."""

import math
from collections.abc import Iterable

_PLAIN = 1e-6, 1e15
"""Outside these, a number has an exponent."""


def in_full(number: float) -> str:
    """Write all the digits that are no rounding error: ``41,000`` or ``0.0125``."""
    return rounded(number, 15, trim=True)


def rounded(number: float, digits: int = 3, *, trim: bool = False) -> str:
    """Write so many significant digits: ``18,400`` or ``0.250``. To ``trim`` gives ``0.25``."""
    if number == 0:
        return "0"
    if not _PLAIN[0] <= abs(number) < _PLAIN[1]:
        return f"{number:.{digits}g}"
    near = float(f"{number:.{digits}g}")
    decimals = max(digits - 1 - math.floor(math.log10(abs(near))), 0)
    text = f"{near:,.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if trim and decimals else text


def digits_for(number: float, doubt: float) -> int:
    """Return the significant digits that a number needs for two of them to be in doubt."""
    if not (number and 0 < doubt < math.inf):
        return 6
    coarser = math.floor(math.log10(abs(number))) - math.floor(math.log10(doubt))
    return min(max(coarser + 2, 2), 15)


def span(least: float, most: float) -> tuple[str, str]:
    """Write a range's ends with the digits that its width gives a meaning."""
    doubt = (most - least) / 1e4
    low, high = (among(end, (least, most), digits_for(end, doubt)) for end in (least, most))
    return low, high


def among(number: float, others: Iterable[float], digits: int) -> str:
    """Write one of a column's values. If all are under 10,000 they may be years, so: ``1950``."""
    text = rounded(number, digits, trim=True)
    return text.replace(",", "") if max(map(abs, others)) < 10_000 else text


def with_unit(text: str, unit: str) -> str:
    """Put a currency's sign in front of a written number, and any other unit behind."""
    if unit in ("$", "£", "¥", "€"):
        return f"-{unit}{text[1:]}" if text.startswith("-") else unit + text
    return f"{text} {unit}" if unit not in ("", "%") else text + unit
