"""Recognise the columns that are no features: row numbers, identifiers, dates and free text."""

import re

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.reading.numerals import are_whole

DATES = "dates"
IDENTIFIERS = "identifiers"
DROPPED = "dropped"
"""Some of the reasons for which a column is no feature."""

IDENTIFIER_NAME = re.compile(
    r"^id\b|\b(id|uuid|guid|key|no|nr)$|^(index|index level \d+|unnamed \d+|)$|"
    r"^(row|record|case|serial|ticket|order|invoice|account|customer|patient|sample|phone)"
    r" ?(id|no|num|number|code( number)?)$|^(row|serial|ticket|invoice|phone)$"
)
DATE_NAME = re.compile(
    r"\b((birth|start|end|due|order|ship|hire|sale)?date|datetime|timestamp|dob|birthday)\b|"
    r"^(created|updated|modified)( at| on)?$"
)
CLOCK_NAME = re.compile(r"\b(time|ts|dt|epoch|unixtime)\b| at$")
MONTH_NAME = re.compile(r"\b(month|period|yyyymm|yearmonth)\b")
TIME_NAME = re.compile(
    r"^(?!.*\b(per|last|this|of)\b)"  # Not "pay per year", or "day of week".
    r".*\b(date|day|week|month|quarter|year|yr|period|season|time|timestamp|when|step|t|at|on)$"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_NAME = re.compile(
    r"((fiscal|financial|calendar|order|sales?|report|survey) )?(year|yr|fy|season)"
)
COUNTER_NAME = re.compile(r"(day|week|month|period|step|t|timestamp)( (no|number|index))?")
RISING_NAME = re.compile(r"\b(batch|lot|run|cycle|seq|sequence|odometer|elapsed|cumulative)\b")
AMOUNT_NAME = re.compile(r"salary|income|wage|pay|price|cost|amount|value|revenue|balance|mile|km")
PERIOD = re.compile(rf"(?i){_MONTH}[- ]\d\d|(19|20)\d\d[- ]?[qw]\d\d?|q[1-4][- ](19|20)\d\d")
_TIME = r"\d\d?:\d\d(:\d\d[.\d]*)? ?([ap]m)? ?(z|utc|[-+][\d:]+)?"
DATE = re.compile(
    r"(?i)([a-z]{3,9},? )?("
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d|"
    r"(19|20)\d\d[-/](0\d|1[012])|\d\d?/(19|20)\d\d|"
    rf"\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} (\d\d?(st|nd|rd|th)?,? )?\d{{4}}|"
    rf"(\d\d?/?)?{_MONTH}[-/]?\d{{4}}"
    rf")([t:, ]+{_TIME})?"
)
SMALLEST_DATE = 20_000  # 1954 as a spreadsheet's day number; 20240131 and epoch times are larger
RECENT_DAYS = 36_526, 49_310  # 2000 to 2035
YEARS = 1950, 2100
SMALLEST_EPOCH = 6e8  # 1989, in seconds


def reason_to_leave_out(name: str, column: pd.Series, may_name_rows: bool = False) -> str | None:
    """Return what the column holds, such as "dates", or None if it is a feature."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        if may_name_rows and len(column.dtype.categories) == len(column) >= 3:
            return IDENTIFIERS
        return _text_reason(name, column.dropna()) if len(column.dtype.categories) else None
    numbers = column.to_numpy()
    if np.isnan(numbers).any():
        numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or np.isinf(numbers).any():
        return None
    return DATES if _are_dates(name, numbers) else _id_reason(name, numbers, may_name_rows)


def may_tell_time(name: str, column: pd.Series) -> bool:
    """Tell whether a column that was not taken for dates may be days, months or years."""
    words = _words(name)
    if column.dtype != np.float64:
        first = column.cat.categories[:20]
        return bool(len(first)) and all(PERIOD.fullmatch(each) for each in first)
    numbers = column.to_numpy()
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return False
    if YEAR_NAME.fullmatch(words):
        return bool(YEARS[0] <= numbers.min() and numbers.max() <= YEARS[1])
    if COUNTER_NAME.fullmatch(words):  # With fewer values, it goes round in a month or a year.
        return len(np.unique(numbers)) > 53
    if not _are_recent_days(numbers) or AMOUNT_NAME.search(words) or not are_whole(numbers):
        return False
    return bool(len(np.unique(numbers)) >= np.ptp(numbers) / 3)  # Amounts lie further apart.


def follows_time(name: str) -> bool:
    """Tell whether rows that are sorted by a column of this name are likely in time order."""
    words = _words(name)
    return bool(TIME_NAME.search(words) or RISING_NAME.search(words)) and not is_named_as_birth(
        name
    )


def is_named_as_birth(name: str) -> bool:
    return bool(re.search(r"birth|\b(dob|born)\b", _words(name)))


def is_named_as_identifier(name: str) -> bool:
    return bool(IDENTIFIER_NAME.search(_words(name)))


def _are_recent_days(numbers: Floats) -> bool:
    if len(numbers) < 10 or numbers.min() < RECENT_DAYS[0] or numbers.max() > RECENT_DAYS[1]:
        return False
    return len(np.unique(numbers)) >= 10


def _are_dates(name: str, numbers: Floats) -> bool:
    """Tell whether numbers are a spreadsheet's days, seconds since 1970, 20240131 or 202401."""
    least = numbers.min()
    if least <= SMALLEST_DATE:
        return False
    words = _words(name)
    if DATE_NAME.search(words) or (CLOCK_NAME.search(words) and least > SMALLEST_EPOCH):
        return True
    if TIME_NAME.search(words) and _are_recent_days(numbers):
        return True
    if not are_whole(numbers):
        return False
    days = numbers * 100 + 1 if MONTH_NAME.search(words) and least < 10**6 else numbers
    days = days // 10**6 if least > 10**13 else days
    year = days // 10_000
    month = days // 100 % 100
    day = days % 100
    valid = (abs(year - 2000) <= 100) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return bool(valid.all()) and len(np.unique(numbers)) >= 2


def _id_reason(name: str, numbers: Floats, may_name_rows: bool) -> str | None:
    """Recognise numbers that count the rows, or that rarely repeat under an identifier's name."""
    if not are_whole(numbers):
        return None
    rows = len(numbers)
    low = numbers.min()
    high = numbers.max()
    # In any order, and with up to one in ten gone.
    from_the_start = rows >= 10 and low >= 0 and rows - 1 <= high <= 1.1 * rows + 1
    counts_rows = from_the_start or (rows >= 200 and rows - 1 <= high - low <= 1.1 * rows)
    named = is_named_as_identifier(name)
    if not (counts_rows or named or may_name_rows):
        return None
    distinct = len(np.unique(numbers))
    if (counts_rows or may_name_rows) and distinct == rows >= 3:
        return "row numbers"
    if may_name_rows and np.mean(np.diff(numbers, prepend=low) == 1) >= 0.8:  # Joined tables.
        return "row numbers"
    return IDENTIFIERS if named and _rarely_repeats(distinct, rows) else None


def _text_reason(name: str, cells: pd.Series) -> str | None:
    distinct = len(cells.cat.categories)
    rows = len(cells)
    sample = list(cells.iloc[:: max(1, rows // 200)])
    if sum(bool(DATE.fullmatch(cell[:100])) for cell in sample) >= 0.8 * len(sample):
        return DATES
    if is_named_as_identifier(name) and _rarely_repeats(distinct, rows):
        return IDENTIFIERS
    if distinct == rows >= 10 or distinct > max(20, rows / 2) or distinct > max(100, rows / 5):
        wordy = np.mean([len(cell.split()) for cell in sample]) >= 5
        return "free text" if wordy else IDENTIFIERS
    return None


def _rarely_repeats(distinct: int, rows: int) -> bool:
    return distinct == rows >= 3 or distinct > max(10, rows / 5)


def _words(name: str) -> str:
    """Split a name into words: ``PassengerId`` and ``passenger_id`` give ``passenger id``."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
