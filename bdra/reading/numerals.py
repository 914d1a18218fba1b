"""Parse numbers as people write them. The patterns mean the same to Python and to Arrow."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bdra.arrays import Floats

Mark = Literal[".", ","]
"""The decimal mark."""

BLANK = ("", "?")
ABSENT = (*BLANK, "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N")
NO_NUMBER = frozenset(
    [word.lower() for word in ABSENT]
    + ["none", "missing", "n.a.", ".", "-", "--", "~", "\N{EN DASH}", "\N{EM DASH}"]
    + ["#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#spill!", "#calc!"]
)
OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}
CURRENCIES = "$€£¥"
_MINUS = "\N{MINUS SIGN}"
_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_GAPS = f"{_SPACES}'\N{RIGHT SINGLE QUOTATION MARK}"
_LETTER = "[A-Za-z\u00aa-\u1fff\u2100-\u214f\u3000-\ud7ff]"
_UNIT = re.compile(
    rf"(?P<before>[{CURRENCIES}])[{_SPACES}]?|(?P<digit>[0-9])(?P<after>"
    rf"[{_SPACES}]?([%°]{_LETTER}?|[{CURRENCIES}])|[{_SPACES}]{_LETTER}[^0-9 ]*|[a-z]{{2,3}})$"
)
_ORDINAL = re.compile("[0-9](st|nd|rd|th)$")
_MAY_BE_A_NUMBER = "^([^A-Za-z]|[Ii][Nn][Ff])"
_LONGEST = 400
_ABSENT = pa.array(ABSENT)
_NO_NUMBER = pa.array(NO_NUMBER)


def _numeral(mark: Mark) -> str:
    whole = rf"[1-9][0-9]{{0,2}}([{OTHER_MARK[mark]}{_GAPS}][0-9]{{3}})+|[0-9]+"
    size = rf"(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)(e[-+]?[0-9]+)?"
    return rf"(?i)^([-+{_MINUS}]?({size}|inf|infinity)|\({size}\)|{size}-)$"


_NUMERAL = {mark: re.compile(_numeral(mark)) for mark in OTHER_MARK}


class Parsed(NamedTuple):
    numbers: Floats
    words: NDArray[np.bool_]
    """The cells that are neither a number nor missing."""
    units: NDArray[np.object_] | None = None
    """Each number's unit, or "". None if no cell has one."""


def largest(numbers: Floats) -> float:
    """Return the largest absolute value, or NaN if all are missing."""
    return float(max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers)))


def are_whole(numbers: Floats) -> bool:
    return all((each == np.round(each)).all() for each in (numbers[:100], numbers))


def is_numeral(cell: str) -> bool:
    """Tell whether a cell is a number with either decimal mark, and with or without a unit."""
    if len(cell) > _LONGEST or _ORDINAL.search(cell):
        return False
    return any(pattern.match(_UNIT.sub(r"\2", cell)) for pattern in _NUMERAL.values())


def is_bare_numeral(cell: str) -> bool:
    """Tell whether a cell is a number with no word after it: ``5 kg`` looks like ``2024 sales``."""
    return is_numeral(cell) and not cell[-1].isalpha()


def parse(column: Any, mark: Mark) -> Parsed:
    return parse_plain(column, mark) or parse_distinct(encoded(column), mark)


def parse_plain(column: Any, mark: Mark) -> Parsed | None:
    """Parse quickly if each cell is missing or a number as programs write it. Else return None."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return Parsed(np.require(column, np.float64, "W"), np.zeros(len(column), np.bool_))
    if not pa.types.is_string(column.type):
        return None
    for tidied in (_unchanged, _without_absent):
        # A cast is slow to fail, so it is tried on a few cells first.
        if _cast(tidied(column[:200]), mark) is None:
            continue
        numbers = _cast(tidied(column), mark)
        if numbers is not None:
            return Parsed(numbers, np.zeros(len(column), np.bool_))
    return None


def parse_distinct(coded: Any, mark: Mark) -> Parsed:
    """Parse any dictionary array, by parsing each distinct spelling once."""
    texts = pc.utf8_trim_whitespace(coded.dictionary.cast(pa.string())).fill_null("")
    numbers, words, units = _parse_texts(pa.concat_arrays([texts, pa.array([""])]), mark)
    rows = np.asarray(coded.indices.cast(pa.int64()).fill_null(-1))
    return Parsed(numbers[rows], words[rows], None if units is None else units[rows])


def encoded(column: Any) -> Any:
    """Return a column as one dictionary array: its distinct values, and each row's place."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return whole if pa.types.is_dictionary(whole.type) else whole.dictionary_encode()


def points_less_commas(columns: Sequence[Any]) -> int:
    """Count the cells that only a decimal point explains, less those that only a comma does."""
    bare = _without_units(pc.utf8_trim_whitespace(pa.concat_arrays([pa.array([""]), *columns])))
    point, comma = (pc.sum(_numerals(bare, mark)).as_py() or 0 for mark in OTHER_MARK)
    return int(point - comma)


def first_with(sign: str, columns: Sequence[Any]) -> str | None:
    """Return the first number that is written with ``sign``, a point or a comma."""
    for column in columns:
        if holds(column, sign):
            cells = column.filter(pc.match_substring(column, sign)).unique()
            bare = _without_units(pc.utf8_trim_whitespace(cells))
            found = bare.filter(pc.or_(_numerals(bare, "."), _numerals(bare, ",")))
            if len(found):
                return str(found[0])
    return None


def holds(texts: Any, sign: str) -> bool:
    """Tell whether a cell may have this sign before a digit, by a quick look at the bytes."""
    content = _bytes(texts)
    signs = content[:-1] == ord(sign)
    return bool(signs.any() and (signs & (content[1:] - np.uint8(ord("0")) < 10)).any())


def _bytes(texts: Any) -> NDArray[np.uint8]:
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)


def _unchanged(texts: Any) -> Any:
    return texts


def _without_absent(texts: Any) -> Any:
    return pc.if_else(pc.is_in(texts, _ABSENT), None, texts)


def _cast(texts: Any, mark: Mark) -> Floats | None:
    """Return Arrow's own reading of the numbers, or None if it fails on any."""
    if mark == ",":  # Swap the two marks, whose bytes differ in one bit. No cast accepts a comma.
        whole = pa.concat_arrays(getattr(texts, "chunks", None) or [pa.array(texts)])
        content = _bytes(whole)
        swapped = content ^ ((content | 2) == ord(".")).view(np.uint8) * 2
        buffers = [*whole.buffers()[:2], pa.py_buffer(swapped)]
        texts = pa.Array.from_buffers(pa.string(), len(whole), buffers)
    try:
        return np.asarray(np.require(texts.cast(pa.float64()), requirements="W"))
    except pa.ArrowInvalid:
        return None


def _parse_texts(texts: Any, mark: Mark) -> Parsed:
    missing = pc.is_in(pc.utf8_lower(pc.utf8_trim(texts, f"{CURRENCIES} ")), _NO_NUMBER)
    is_too_narrow = pc.starts_with(texts, "###")  # What a spreadsheet shows in place of a number.
    missing = pc.or_(missing, is_too_narrow)
    if parsed := parse_plain(pc.if_else(missing, None, texts), mark):
        return parsed
    if not pc.any(pc.match_substring_regex(texts, _MAY_BE_A_NUMBER)).as_py():
        return Parsed(np.full(len(texts), np.nan), ~np.asarray(missing))
    bare = _without_units(texts)
    numeral = pc.and_not(_numerals(bare, mark), pc.match_substring_regex(texts, _ORDINAL.pattern))
    digits = pc.if_else(numeral, bare, None)
    digits = pc.replace_substring_regex(digits, f"[{OTHER_MARK[mark]}{_GAPS})+]", "")
    digits = pc.replace_substring_regex(digits, f"^[({_MINUS}](.*)|(.*)-$", r"-\1\2")
    numbers = np.array(pc.replace_substring(digits, mark, ".").cast(pa.float64()), np.float64)
    words = ~np.asarray(pc.or_(numeral, missing))
    units = None
    marked = np.asarray(pc.and_(numeral, pc.not_equal(bare, texts)))
    if marked.any():
        units = np.full(len(texts), "", object)
        found = map(_UNIT.search, texts.filter(pa.array(marked)).to_pylist())
        units[marked] = [(each["before"] or each["after"]).strip() for each in found if each]
    return Parsed(numbers, words, units)


def _without_units(texts: Any) -> Any:
    return pc.replace_substring_regex(texts, _UNIT.pattern, r"\2")


def _numerals(texts: Any, mark: Mark) -> Any:
    return pc.match_substring_regex(texts, _NUMERAL[mark].pattern)
