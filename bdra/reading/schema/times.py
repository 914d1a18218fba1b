"""Read a column as dates, and put a column of dates, periods or numbers in order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Bools, Ints
from bdra.errors import InputError
from bdra.reading import dates, numerals
from bdra.reading.cells import Cells, place
from bdra.reading.dates import Parsed, Spelling

MOSTLY = 0.8
"""The share of a column's different values that must be dates."""
_MOST_WORDS = 3
"""Different ones, such as "never" and "unknown". They do not count against that share."""
_SAMPLE = 200
_CLOCK_CATEGORIES = 12
"""So few times of day are more likely the names of shifts or ratios."""
_WRITE_ISO = "Write dates as 2024-01-31."


class Dates(NamedTuple):
    values: pd.Series
    spelling: Spelling
    word: str | None = None
    """The first that was taken as a missing date."""


def look_like_dates(cells: Cells, name: str) -> bool:
    """Judge a column of text by some of its different values."""
    column = cells.columns[name]
    if not pa.types.is_string(getattr(column.type, "value_type", column.type)):
        return False
    if not _may_have_dates(column[:_SAMPLE].cast(pa.string())):
        return False
    distinct = cells.coded(name).dictionary
    sample = _tidy(distinct[:: max(len(distinct) // _SAMPLE, 1)]).drop_null()
    [parsed, *_] = dates.readings(sample)
    n_dates = np.count_nonzero(~np.isnat(parsed.times))
    if parsed.spelling.formats == (dates.TIME_OF_DAY,):
        return bool(n_dates > _CLOCK_CATEGORIES and not parsed.faults.any())
    n_words = len(sample) - n_dates - parsed.faults.sum()
    return bool(n_dates and n_dates >= MOSTLY * (len(sample) - min(n_words, _MOST_WORDS)))


def _may_have_dates(first: Any) -> bool:
    """Spare a column of plain numbers the search for its different values."""
    parsed = numerals.parse_plain(first, ".")
    return parsed is None or bool(np.isnan(parsed.numbers).all())


def read(pieces: Sequence[Cells], name: str, usual: Spelling | None = None) -> Dates:
    """Read a column, and refuse a cell that is no date. ``usual`` is how training spelled it."""
    coded = [cells.coded(name) for cells in pieces]
    starts = np.cumsum([0, *(len(each.dictionary) for each in coded)])
    places = (np.asarray(each.indices.cast(pa.int64()).fill_null(-1)) for each in coded)
    rows = np.concatenate(
        [np.where(each < 0, -1, each + start) for each, start in zip(places, starts, strict=False)]
    )
    texts = pa.concat_arrays([*(_tidy(each.dictionary) for each in coded), pa.nulls(1, "string")])
    parsed, *others = _readings(texts, usual)
    faults = parsed.faults[rows]
    if faults.any():
        row = int(faults.argmax())
        raise InputError(
            f"{place([*pieces], row)} has {texts[rows[row]].as_py()[:40]!r} in column {name!r}, "
            "which is no date, or has its day and month in another order than the others. "
            + _WRITE_ISO
        )
    if others:
        raise _day_or_month(name, texts, parsed.times != others[0].times)
    words = texts.filter(np.isnat(parsed.times)).drop_null()
    has_no_end = parsed.times >= np.datetime64(str(dates.NO_END), "us")
    values = pd.Series(
        np.where(has_no_end, np.datetime64("NaT", "us"), parsed.times)[rows], copy=False
    )
    return Dates(values, parsed.spelling, words[0].as_py() if len(words) else None)


def _tidy(distinct: Any) -> Any:
    texts = pc.utf8_trim_whitespace(distinct.cast(pa.string()))
    return pc.if_else(pc.is_in(texts, pa.array(numerals.ABSENT)), None, texts)


def _readings(texts: Any, usual: Spelling | None = None) -> list[Parsed]:
    numbers = numerals.parse_plain(texts, ".")
    by_size = numbers and dates.of_numbers(numbers.numbers)
    return [by_size] if by_size else dates.readings(texts, usual)


def _day_or_month(name: object, texts: Any, differs: Bools) -> InputError:
    example = texts.filter(pc.and_(differs, pc.match_substring_regex(texts, "[1-9]")))[0].as_py()
    return InputError(
        f"{name!r} has dates such as {example!r}, and none shows whether the day or the month "
        f"comes first. {_WRITE_ISO}"
    )


def in_order(column: pd.Series) -> Ints:
    """Return each row's place among the distinct times, from 0."""
    name = column.name
    if column.isna().any():
        row = int(column.isna().to_numpy().argmax()) + 1
        raise InputError(f"{name!r} has no value in labelled row {row:,}. Every row needs a time.")
    if column.dtype.kind in "fM":
        return _places(column)
    codes, found = pd.factorize(column)
    texts = pa.array(found.tolist(), pa.string())
    periods = _periods(pd.Series(found.tolist(), dtype=object))
    if periods.notna().all():
        return np.asarray(_places(periods)[codes])
    first, *others = (each.times for each in dates.readings(texts))
    if np.isnat(first).any():
        word = texts.filter(np.isnat(first))[0].as_py()
        raise InputError(
            f"{name!r} has {word[:40]!r}, which is no date, or is spelled unlike the others. "
            + _WRITE_ISO
        )
    if others and (_places(first) != _places(others[0])).any():
        raise _day_or_month(name, texts, first != others[0])
    return np.asarray(_places(first)[codes])


def are_times(column: pd.Series) -> Bools:
    """Mark the cells that are filled in, and not with a word or zeros for "unknown"."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(column.notna())
    has_a_digit = column.cat.categories.astype(str).str.contains("[1-9]")
    return np.asarray(np.append(has_a_digit, False)[column.array.codes])


def _places(times: Any) -> Ints:
    return np.asarray(pd.factorize(times, sort=True)[0])


def _periods(texts: pd.Series) -> pd.Series:
    """Parse numbers that were declared categories, and weeks or quarters such as 2024-W05."""
    texts = texts.str.replace(r"(?i)^(q\d)[- ](\d{4})$", r"\2\1", regex=True)
    parts = texts.str.extract(r"(?i)^(\d+)(?:[- ]?[qw](\d\d?))?$").astype(float)
    return parts[0] * 100 + parts[1].fillna(0)
