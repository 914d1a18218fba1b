"""The columns that tell rows apart rather than describe them."""

import re

import numpy as np
import pandas as pd

IDENTIFIER_NAME = re.compile(
    r"^id\b|\b(id|uuid|guid|key|no|nr)$|^(index|index level \d+|unnamed \d+|)$|"
    r"^(row|record|case|serial|ticket|order|invoice|account|customer|patient|sample|phone)"
    r" ?(id|no|num|number|code( number)?)$|^(row|serial|ticket|invoice|phone)$"
)
DATE_NAME = re.compile(r"\b(date|datetime|timestamp)\b")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d[.\d]*)? ?([ap]m)? ?(z|utc|[-+][\d:]+)?"
DATE = re.compile(
    r"(?i)([a-z]{3,9},? )?("
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d|"
    r"(19|20)\d\d-(0\d|1[012])|"
    rf"\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} (\d\d?(st|nd|rd|th)?,? )?\d{{4}}"
    rf")([t, ]+{_TIME})?"
)
SMALLEST_DATE = 20_000  # 1954 as a spreadsheet's day number; 20240131 and epoch times are larger


def reason_to_leave_out(name: str, column: pd.Series) -> str | None:
    """What the column holds, if that is not a feature."""
    present = column.dropna()
    if present.empty:
        return None
    if column.dtype == "category":
        return _text_reason(name, present)
    return _number_reason(name, present.to_numpy())


def is_named_as_identifier(name: str) -> bool:
    return bool(IDENTIFIER_NAME.search(_words(name)))


def _number_reason(name: str, numbers: np.ndarray) -> str | None:
    """Values alone cannot tell an identifier from a measurement, unless they count the rows."""
    if DATE_NAME.search(_words(name)) and numbers.min() > SMALLEST_DATE:
        return "dates"
    if not np.isfinite(numbers).all() or (numbers != np.round(numbers)).any():
        return None
    if len(numbers) >= (10 if numbers[0] in (0, 1) else 200) and (np.diff(numbers) == 1).all():
        return "row numbers"
    named = is_named_as_identifier(name)
    return "identifiers" if named and _rarely_repeats(len(set(numbers)), len(numbers)) else None


def _text_reason(name: str, cells: pd.Series) -> str | None:
    distinct, rows = len(cells.cat.categories), len(cells)
    sample = list(cells.iloc[:: max(1, rows // 200)])
    if sum(bool(DATE.fullmatch(cell)) for cell in sample) >= 0.8 * len(sample):
        return "dates"
    if is_named_as_identifier(name) and _rarely_repeats(distinct, rows):
        return "identifiers"
    if distinct == rows >= 10 or distinct > max(20, rows / 2) or distinct > max(100, rows / 5):
        wordy = np.mean([len(cell.split()) for cell in sample]) >= 5
        return "free text" if wordy else "identifiers"
    return None


def _rarely_repeats(distinct: int, rows: int) -> bool:
    return distinct == rows >= 3 or distinct > max(10, rows / 5)


def _words(name: str) -> str:
    """``PassengerId`` and ``passenger_id`` are both ``passenger id``."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
