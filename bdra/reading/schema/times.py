"""Put a column of dates or numbers in order."""

import warnings

import numpy as np
import pandas as pd

from bdra.arrays import Bools, Ints
from bdra.errors import InputError


def in_order(column: pd.Series) -> Ints:
    """Return each row's place among the distinct times, from 0."""
    name = column.name
    if column.isna().any():
        row = int(column.isna().to_numpy().argmax()) + 1
        raise InputError(f"{name!r} has no value in labelled row {row:,}. Every row needs a time.")
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return _places(column)
    codes, found = pd.factorize(column)
    texts = pd.Series(found.tolist(), dtype=object)
    readings = [_dates(texts, dayfirst=each) for each in (False, True)]
    whole = [each for each in readings if each.notna().all()]
    if not whole:
        whole = [each for each in [_periods(texts)] if each.notna().all()]
    if not whole:
        word = texts[min(readings, key=lambda each: each.isna().sum()).isna()].iloc[0]
        raise InputError(
            f"{name!r} has {word[:40]!r}, which is no date, or is spelled unlike the others. Write "
            "dates as 2024-01-31."
        )
    first, *others = map(_places, whole)
    if others and (first != others[0]).any():
        raise InputError(
            f"{name!r} has dates such as {texts[first != others[0]].iloc[0]!r}, and none shows "
            "whether the day or the month comes first. Write them as 2024-01-31."
        )
    return np.asarray(first[codes])


def are_times(column: pd.Series) -> Bools:
    """Mark the cells that are filled in, and not with a word or zeros for "unknown"."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(column.notna())
    has_a_digit = column.cat.categories.astype(str).str.contains("[1-9]")
    return np.asarray(np.append(has_a_digit, False)[column.array.codes])


def _places(times: pd.Series) -> Ints:
    return np.asarray(pd.factorize(times, sort=True)[0])


def _dates(texts: pd.Series, *, dayfirst: bool) -> pd.Series:
    """Parse dates that share one format. If the year comes first, the month is taken to follow."""
    if texts.str.match(r"\d{4}-\d\d\b").all():
        return pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    if texts.str.fullmatch(r"[^\W\d]{3}[- ]\d\d").all():  # Jan-16 is a month of 2016.
        return pd.to_datetime(texts.str.replace(" ", "-"), format="%b-%y", errors="coerce")
    texts = texts.str.replace(r"(?<=\d{4}):(?=\d\d:)", " ", regex=True)  # As logs and SAS have it.
    dayfirst &= not texts.str.match(r"\d{4}").all()
    with warnings.catch_warnings(action="ignore"):  # That it found no format, or another order.
        return pd.to_datetime(texts, dayfirst=dayfirst, errors="coerce", utc=True)


def _periods(texts: pd.Series) -> pd.Series:
    """Parse numbers that were declared categories, and weeks or quarters such as 2024-W05."""
    texts = texts.str.replace(r"(?i)^(q\d)[- ](\d{4})$", r"\2\1", regex=True)
    parts = texts.str.extract(r"(?i)^(\d+)(?:[- ]?[qw](\d\d?))?$").astype(float)
    return parts[0] * 100 + parts[1].fillna(0)
