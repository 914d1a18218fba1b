"""Tell from a column's name and values whether it names the rows, or holds times or text."""

import re

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.reading import dates
from bdra.reading.numerals import are_whole
from bdra.reading.schema import text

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
AMOUNT_SO_FAR = re.compile(r"\b(to|till|per|by) date\b")
LASTING_NAME = re.compile(r"birth|\b(dob|born|hired?|hiring|founded|built)\b")
"""Of a date that says how old something is, and not when its row was made."""
PERSON_NAME = re.compile(
    r"^((full|first|last|given|family|customer|client|patient|passenger|user|employee|student|"
    r"contact|member|person) ?)?name$|surname|e ?mail address$|^(home |street )?address$"
)
KIND_NAME = re.compile(
    r"product|sku|item|brand|model|job|title|occupation|city|town|zip|post ?(al )?code|supplier|"
    r"vendor|merchant|diagnosis|category"
)
"""Of a column whose values are kinds of things, however many there are."""
CLOCK_NAME = re.compile(r"\b(time|ts|dt|epoch|unixtime)\b| at$")
MONTH_NAME = re.compile(r"\b(month|period|yyyymm|yearmonth)\b")
TIME_NAME = re.compile(
    r"^(?!.*\b(per|last|this|of)\b)"  # Not "pay per year", or "day of week".
    r".*\b(date|day|week|month|quarter|year|yr|period|season|time|timestamp|when|step|t|at|on)$"
)
YEAR_NAME = re.compile(
    r"((fiscal|financial|calendar|order|sales?|report|survey) )?(year|yr|fy|season)"
)
COUNTER_NAME = re.compile(r"(day|week|month|period|step|t|timestamp)( (no|number|index))?")
RISING_NAME = re.compile(r"\b(batch|lot|run|cycle|seq|sequence|odometer|elapsed|cumulative)\b")
AMOUNT_NAME = re.compile(r"salary|income|wage|pay|price|cost|amount|value|revenue|balance|mile|km")
PERIOD = re.compile(r"(?i)(19|20)\d\d[- ]?[qw]\d\d?|q[1-4][- ](19|20)\d\d")
SMALLEST_DATE = 20_000  # 1954 as a spreadsheet's day number; 20240131 and epoch times are larger
RECENT_DAYS = 36_526, 49_310  # 2000 to 2035
YEARS = 1950, 2100


def reason_to_leave_out(name: str, column: pd.Series, may_name_rows: bool = False) -> str | None:
    """Return what a column of numbers or categories holds, or None if it is a feature."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        if may_name_rows and len(column.dtype.categories) == len(column) >= 3:
            return IDENTIFIERS
        return IDENTIFIERS if _names_rows(name, column) else None
    numbers = column.to_numpy()
    if np.isnan(numbers).any():
        numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or np.isinf(numbers).any():
        return None
    return _id_reason(name, numbers, may_name_rows)


def is_free_text(column: pd.Series) -> bool:
    """Tell whether a column of categories is better read by its words."""
    distinct = len(column.cat.categories)
    if not _has_many_values(distinct, column.count()):
        return False
    sample = text.sample_of(column.cat.categories)
    return text.are_sentences(sample) or (2 * distinct > column.count() and text.has_words(sample))


def may_tell_time(name: str, column: pd.Series) -> bool:
    """Tell whether a column is dates, or may be days, months or years."""
    words = _words(name)
    if column.dtype.kind == "M":
        return dates.have_days(column)
    if text.is_text(column):
        return False
    if isinstance(column.dtype, pd.CategoricalDtype):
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
    return bool(TIME_NAME.search(words) or RISING_NAME.search(words)) and not is_lasting(name)


def is_lasting(name: str) -> bool:
    return bool(LASTING_NAME.search(_words(name)))


def is_named_as_personal(name: str) -> bool:
    return bool(PERSON_NAME.search(_words(name)))


def is_named_as_identifier(name: str) -> bool:
    return bool(IDENTIFIER_NAME.search(_words(name)))


def _are_recent_days(numbers: Floats) -> bool:
    if len(numbers) < 10 or numbers.min() < RECENT_DAYS[0] or numbers.max() > RECENT_DAYS[1]:
        return False
    return len(np.unique(numbers)) >= 10


def numbers_as_dates(name: str, numbers: Floats) -> dates.Parsed | None:
    """Read a spreadsheet's days, seconds since 1970, 20240131 or 202401, if the column is those."""
    if np.any(numbers[:100] <= SMALLEST_DATE) or not np.fmin.reduce(numbers) > SMALLEST_DATE:
        return None
    words = _words(name)
    if AMOUNT_SO_FAR.search(words):
        return None
    parsed = dates.of_numbers(numbers)
    if parsed is None:
        return None
    [unit] = parsed.spelling.formats
    present = numbers[~np.isnan(numbers)]
    if unit == dates.SPREADSHEET_DAYS:
        are_dates = bool(TIME_NAME.search(words)) and _are_recent_days(present)
    elif unit in dates.PER_SECOND:
        are_dates = bool(CLOCK_NAME.search(words))
    elif unit == "%Y%m":
        are_dates = bool(MONTH_NAME.search(words))
    else:
        are_dates = bool(np.ptp(present))
    return parsed if are_dates or DATE_NAME.search(words) else None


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


def _names_rows(name: str, column: pd.Series) -> bool:
    distinct = len(column.cat.categories)
    rows = column.count()
    words = _words(name)
    if is_named_as_identifier(name) and _rarely_repeats(distinct, rows):
        return True
    if not _has_many_values(distinct, rows):
        return False
    if is_named_as_personal(name):
        return True
    is_a_kind = KIND_NAME.search(words) and 2 * distinct <= rows
    sample = text.sample_of(column.cat.categories)
    return not (is_a_kind or text.are_sentences(sample) or text.has_words(sample))


def _has_many_values(distinct: int, rows: int) -> bool:
    return distinct == rows >= 10 or distinct > max(20, rows / 2) or distinct > max(100, rows / 5)


def _rarely_repeats(distinct: int, rows: int) -> bool:
    return distinct == rows >= 3 or distinct > max(10, rows / 5)


def _words(name: str) -> str:
    """Split a name into words: ``PassengerId`` and ``passenger_id`` give ``passenger id``."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
