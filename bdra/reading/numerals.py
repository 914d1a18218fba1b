"""Numbers as people write them. ``mark`` is the decimal mark, a point or a comma."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bdra.arrays import Floats

BLANK = ("", "?")
ABSENT = (*BLANK, "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N")
NO_NUMBER = frozenset(
    [word.lower() for word in ABSENT]
    + ["none", "missing", "n.a.", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"]
    + ["#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
)
OTHER_MARK = {".": ",", ",": "."}
MINUS = "\N{MINUS SIGN}"
GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
UNIT = re.compile(
    r"[$€£¥] ?|(?<=\d)(\s?[%°]\w?|\s?[$€£¥]|\s[^\W\d][^\d\s]*|(?!st|nd|rd|th)[a-z]{2,3})$"
)


def _numeral(mark: str) -> str:
    whole = rf"[1-9][0-9]{{0,2}}([{OTHER_MARK[mark]}{GAPS}][0-9]{{3}})+|[0-9]+"
    size = rf"(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)(e[-+]?[0-9]+)?"
    return rf"(?i)^([-+{MINUS}]?({size}|inf|infinity)|\({size}\)|{size}-)$"


NUMERAL = {mark: re.compile(_numeral(mark)) for mark in OTHER_MARK}


def is_numeral(cell: str) -> bool:
    return any(pattern.match(UNIT.sub("", cell)) for pattern in NUMERAL.values())


def is_bare_numeral(cell: str) -> bool:
    """Unlike ``5 kg``, which has the form of a title or name such as ``2024 sales``."""
    return is_numeral(cell) and not cell[-1].isalpha()


def has_comma(cell: str) -> bool:
    return "," in cell and is_numeral(cell)


def decimal_mark(cells: Sequence[str], usual: str) -> str:
    """The mark that most cells prove. ``1,234`` proves neither, so ``usual`` settles it."""
    if not any(map(has_comma, cells)):
        return "."
    bare = [UNIT.sub("", cell) for cell in cells]
    lead = sum(bool(NUMERAL["."].match(cell)) - bool(NUMERAL[","].match(cell)) for cell in bare)
    return usual if lead == 0 else "." if lead > 0 else ","


def parse(cells: pa.Array, mark: str) -> tuple[Floats, NDArray[np.bool_]]:
    """The cells as numbers, and which of them are words: neither a number nor missing."""
    if mark == "." and (numbers := _plain(cells)) is not None:
        return numbers, np.zeros(len(cells), dtype=bool)
    numeral = pc.match_substring_regex(cells, NUMERAL[mark].pattern)
    missing = pc.is_in(pc.utf8_lower(cells), pa.array(NO_NUMBER))
    digits = pc.if_else(numeral, cells, None)
    digits = pc.replace_substring_regex(digits, f"[{OTHER_MARK[mark]}{GAPS})]", "")
    digits = pc.replace_substring_regex(digits, f"^[({MINUS}](.*)|(.*)-$", r"-\1\2")
    numbers = _plain(pc.replace_substring(digits, mark, "."))
    assert numbers is not None
    return numbers, ~np.asarray(pc.or_(numeral, missing))


def unit_of(cells: pa.Array) -> str:
    """The unit or currency that the first number has, as it is written, or nothing."""
    found = UNIT.search(next(filter(is_numeral, cells[:100].to_pylist()), ""))
    return found[0] if found else ""


def _plain(cells: pa.Array) -> Floats | None:
    try:
        return np.array(cells.cast(pa.float64()), dtype=np.float64)
    except pa.ArrowInvalid:
        return None
