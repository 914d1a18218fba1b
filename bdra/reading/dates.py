"""Parse dates and times as people write them. This is the only grammar for them.

A cell is a day, a time of day, or both. pandas finds the day's format, once the day is tidied into
the few spellings that it knows. Numbers are dates by their size: a spreadsheet's days, seconds
since 1970, or 20240131.
"""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format
from pydantic import BaseModel

from bdra.arrays import Bools, Floats

Times = NDArray[np.datetime64]
DTYPE = "datetime64[us]"
ISO = "ISO8601"
TIME_OF_DAY = "%H:%M"
"""The format of a column with no days. Its times lie on 1 January 1970."""
LAST_SHORT_YEAR = 39
"""A year of two digits is in this century up to here."""
NO_END = 9999
"""Databases write this year for "no end yet", so it is a missing date."""
SPREADSHEET_DAYS = "days"
SPREADSHEET_1970 = 25_569
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_BY_SIZE = {
    SPREADSHEET_DAYS: (2200, 73_051),
    "%Y%m": (1900e2, 2101e2),
    "%Y%m%d": (1900e4, 2101e4),
    "%Y%m%d%H%M%S": (1900e10, 2101e10),
    **{unit: (6e8 * each, 4.2e9 * each) for unit, each in PER_SECOND.items()},
}
"""The ranges of the numbers in each format. All end in about 2100."""
_CELL = (
    r"(?i)^(?P<day>.*?)(?:(?:^|[t:, ]+|,? at )(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))?\p{Zs}?(?:(?P<half>[ap])\.?m\.?)? ?"
    r"(?:(?P<utc>z|utc|gmt)|[a-z]{2,3}t)?(?:(?P<hours>[-+]\d\d):?(?P<minutes>\d\d)?)?)?$"
)
_ISO_CELL = r"^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?)?$"
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: name[:3].title() for name in _MONTHS.split() for n in (3, 4, 9)}
_IDLE = re.compile(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(st|nd|rd|th)\b( of\b)?")
_SHAPES = re.compile(
    r"\d{4}(\W+|年)\d\d?(\W+|月)\d\d?日?|\d\d?([-/])\d\d?\3\d\d|\d\d\.\d\d\.\d\d|"
    r"\d\d?([-/]|\. ?)\d\d?\4\d{4}|(19|20)\d\d[-/]\d\d|\d\d?/(19|20)\d\d|"
    r"(\d+\W*)?[A-Za-z]{3,9}\W*(\d\d?\W+)?(\d\d|\d{4})"
)
"""What is tried as a day. A version such as 1.2.10 is not."""
_LONGEST = 60
_MICROSECONDS_A_DAY = 86_400e6


class Spelling(BaseModel, frozen=True):
    """How a column writes its dates."""

    formats: tuple[str, ...]
    """Those of the tidied days, such as ``%d-%m-%Y``, or one of this module's own."""
    utc_offset: int | None = None
    """In minutes, if the times have a zone. All are then read as a clock in this zone shows."""

    @property
    def day_first(self) -> bool | None:
        """None unless the day and the month are both numbers before the year."""
        orders = (each[:5] for each in self.formats)
        return next((each == "%d-%m" for each in orders if each in ("%d-%m", "%m-%d")), None)


class Parsed(NamedTuple):
    times: Times
    faults: Bools
    """The cells that have digits, and are no date. A word such as "never" is a missing one."""
    spelling: Spelling


def readings(texts: Any, usual: Spelling | None = None) -> list[Parsed]:
    """Return the readings with the fewest faults: two, if either the day or month may be first.

    ``usual`` settles that, and the zone.
    """
    with suppress(pa.ArrowInvalid):
        texts[:20].cast(pa.timestamp("us"))  # A cast is slow to fail.
        times = texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
        return [Parsed(times, np.zeros(len(texts), np.bool_), Spelling(formats=(ISO,)))]
    texts = texts.fill_null("")
    parts = pc.extract_regex(pc.utf8_slice_codeunits(texts, 0, _LONGEST), _CELL)
    days = pc.struct_field(parts, "day").fill_null("?").dictionary_encode()
    written = days.dictionary.to_pylist()
    has_clock = ~np.isnan(_field(parts, "hour"))
    clock, offset = _clock(parts, usual)
    has_digits = np.asarray(pc.match_substring_regex(texts, "[1-9]")) | has_clock
    is_iso = pc.all(pc.match_substring_regex(texts.filter(has_digits), _ISO_CELL)).as_py()
    is_clock = has_clock & np.asarray(pc.equal(days, ""))
    only_clocks = is_clock.any() and np.array_equal(has_digits, is_clock)
    found = []
    for day_first in (True, False):
        midnights, formats = _days(written, day_first=day_first)
        times = midnights[days.indices] + clock
        if only_clocks:
            times = np.where(has_clock, np.datetime64(0, "us") + clock, times)
            formats = (TIME_OF_DAY,)
        spelling = Spelling(formats=(ISO,) if is_iso else formats, utc_offset=offset)
        found.append(Parsed(times, np.isnat(times) & has_digits, spelling))
    return _likeliest(found[0], found[1], usual)


def _likeliest(day_first: Parsed, month_first: Parsed, usual: Spelling | None) -> list[Parsed]:
    both = [day_first, month_first]
    if day_first.faults.sum() != month_first.faults.sum():
        return [min(both, key=lambda each: each.faults.sum())]
    if usual and usual.day_first is not None:
        return [day_first if usual.day_first else month_first]
    are_same = np.array_equal(day_first.times, month_first.times, equal_nan=True)
    if are_same:
        return [day_first]
    # The first of each month is far likelier than the first days of each January.
    monthly = [each for each in both if _are_months_of_several_years(each.times)]
    return monthly or both


def _are_months_of_several_years(times: Times) -> bool:
    present = pd.DatetimeIndex(times).dropna()
    return bool((present.day == 1).all() and present.year.nunique() > 1)


def _field(parts: Any, name: str) -> Floats:
    texts = pc.struct_field(parts, name)
    numbers = pc.if_else(pc.equal(texts, ""), None, pc.utf8_ltrim(texts, "+")).cast(pa.float64())
    return np.asarray(numbers.to_numpy(zero_copy_only=False))


def _clock(parts: Any, usual: Spelling | None) -> tuple[NDArray[np.timedelta64], int | None]:
    """Return the time since midnight, and the offset of the zone that it is in."""
    hour, minute, second, zone_minutes = (
        np.nan_to_num(_field(parts, name)) for name in ("hour", "minute", "second", "minutes")
    )
    half = np.asarray(pc.utf8_lower(pc.struct_field(parts, "half")).fill_null(""))
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    zone_hours = _field(parts, "hours")
    is_utc = np.asarray(pc.not_equal(pc.struct_field(parts, "utc"), "").fill_null(False))
    zone_hours = np.where(np.isnan(zone_hours) & is_utc, 0, zone_hours)
    offsets = 60 * zone_hours + np.copysign(zone_minutes, zone_hours)
    offset = None
    if not np.isnan(offsets).all():
        offset = usual.utc_offset if usual else int(pd.Series(offsets).mode()[0])
    if offset is not None:
        minute += np.nan_to_num(offset - offsets)
    microseconds = np.round(1e6 * (3600 * hour + 60 * minute + second))
    return microseconds.astype("timedelta64[us]"), offset


def _days(written: Sequence[str], *, day_first: bool) -> tuple[Times, tuple[str, ...]]:
    """Return each day's midnight, and the formats that were needed."""
    fields = [_tidied(each) for each in written]
    if _start_with_a_short_year(fields):
        fields = [each and [f"20{each[0]}", *each[1:]] for each in fields]
    midnights = np.full(len(written), "NaT", DTYPE)
    formats = set()
    for place, each in enumerate(fields):
        is_dotted = "." in written[place]  # No country puts the month before a dot.
        found = each and _format(tuple(map(_shape, each)), day_first=day_first or is_dotted)
        if found:
            with suppress(ValueError):
                day = datetime.strptime("-".join(each), found)
                if "%y" in found and day.year > 2000 + LAST_SHORT_YEAR:
                    day = day.replace(year=day.year - 100)
                midnights[place] = day
                formats.add(found)
    return midnights, tuple(sorted(formats))


def _tidied(day: str) -> list[str]:
    """Return a day's numbers and its month's short name, or nothing if it is no day."""
    day = _IDLE.sub("", day)
    if not _SHAPES.fullmatch(day):
        return []
    fields = re.findall(r"[0-9]+|[A-Za-z]+", day)
    tidy = [each if each.isdecimal() else _MONTH.get(each.lower(), "") for each in fields]
    return tidy if all(tidy) else []


def _start_with_a_short_year(fields: Sequence[list[str]]) -> bool:
    """Tell 24-01-31 from 31-01-24: the day goes through the whole month, and the year does not."""
    days = [each for each in fields if each]
    if not all(len(each) == 3 and all(len(field) == 2 for field in each) for each in days):
        return False
    first, last = ({int(each[at]) for each in days} for at in (0, 2))
    return len(first) <= 10 and len(last) >= 25 and last <= set(range(1, 32))


def _shape(field: str) -> str:
    """Return a field that stands for all of its kind."""
    return "Jan" if field.isalpha() else "2003" if len(field) == 4 else "01"


@lru_cache
def _format(shape: tuple[str, ...], *, day_first: bool) -> str | None:
    """pandas knows neither a short year nor a month without a day, so it is shown whole dates."""
    fields = list(shape)
    is_short = "2003" not in fields
    if is_short:
        fields[-1] = "2003"
    starts_with_year = fields[0] == "2003"
    has_no_day = len(fields) == 2
    if has_no_day:
        fields.insert(2 if starts_with_year else 0, "28")
    with warnings.catch_warnings(action="ignore"):  # That it found another order than was asked.
        found = guess_datetime_format("-".join(fields), dayfirst=day_first and not starts_with_year)
    if found is None:
        return None
    if has_no_day:
        found = found.replace("%d-", "").replace("-%d", "")
    return str(found.replace("%Y", "%y") if is_short else found)


def have_days(times: pd.Series) -> bool:
    """Tell dates from mere times of day."""
    return not times.dropna().between("1970-01-01", "1970-01-02", inclusive="left").all()


def of_numbers(numbers: Floats) -> Parsed | None:
    """Read numbers in the format that their size shows, if they all fit one."""
    present = ~np.isnan(numbers)
    if not present.any():
        return None
    least = numbers[present].min()
    most = numbers[present].max()
    unit = next((name for name, ends in _BY_SIZE.items() if ends[0] <= least <= most < ends[1]), "")
    if not unit:
        return None
    times = np.full(len(numbers), "NaT", DTYPE)
    if unit == SPREADSHEET_DAYS:
        days = numbers[present] - SPREADSHEET_1970
        times[present] = np.round(days * _MICROSECONDS_A_DAY, -3).astype(np.int64)
    elif unit in PER_SECOND:
        times[present] = np.round(numbers[present] / PER_SECOND[unit] * 1e6).astype(np.int64)
    else:
        codes, distinct = pd.factorize(numbers[present])
        digits = [f"{each:.15g}" for each in distinct]
        times[present] = pd.to_datetime(digits, format=unit, errors="coerce").to_numpy(DTYPE)[codes]
    faults = np.isnat(times) & present
    return None if faults.any() else Parsed(times, faults, Spelling(formats=(unit,)))
