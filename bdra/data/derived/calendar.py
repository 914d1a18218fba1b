"""Features of dates: their calendar parts, and the time between two. None needs the target."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from bdra.reading.dates import have_days
from bdra.reading.schema.leave_out import is_lasting
from bdra.stored import Stored

WEEKDAYS = "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"
MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
NAMES = {"weekday": WEEKDAYS, "month": MONTHS}
"""The parts that are categories."""
DAYS_IN_A_YEAR = 366
Part = Literal["weekday", "month", "day", "hour", "year", "date"]
_TITLES: dict[Part, str] = {
    "weekday": "weekday of {}",
    "month": "month of {}",
    "day": "day of the month of {}",
    "hour": "hour of {}",
    "year": "year of {}",
    "date": "{} in years",
}
_MOST_PAIRED = 8
_SECONDS_IN = {"days": 86_400, "hours": 3600}
_FEWEST_DAYS = 3
"""Gaps that never come to so many days are counted in hours."""


class DatePart(Stored):
    """A weekday or a month is a category of three letters. The other parts are numbers."""

    kind: Literal["date-part"] = "date-part"
    name: str
    column: str
    part: Part
    latest: float | None = None
    """Of a year or a date: the most that it counts as, so that no trend is followed past it."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def meaning(self) -> str:
        """What a reader of the model needs to know, beyond its name."""
        if self.latest is None:
            return ""
        if self.part == "year":
            return f"A later {self.name} counts as {self.latest:g}."
        return (
            f"{self.name} is its year + (its day of the year - 1) / {DAYS_IN_A_YEAR}, and at most "
            f"{self.latest:g}."
        )

    def values(self, rows: pd.DataFrame) -> pd.Series:
        times = rows[self.column].dt
        if self.part in NAMES:
            places = times.day_of_week if self.part == "weekday" else times.month - 1
            codes = places.fillna(-1).to_numpy(np.int8)
            return pd.Series(pd.Categorical.from_codes(codes, NAMES[self.part]), rows.index)
        if self.part == "date":
            numbers = times.year + (times.day_of_year - 1) / DAYS_IN_A_YEAR
        else:
            numbers = getattr(times, self.part)
        return numbers.astype(np.float64).clip(upper=self.latest)

    def of_one(self, case: Mapping[str, Any]) -> float | str | None:
        time: datetime | None = case[self.column]
        if time is None:
            return None
        if self.part in NAMES:
            return NAMES[self.part][time.weekday() if self.part == "weekday" else time.month - 1]
        if self.part == "date":
            number = time.year + (time.timetuple().tm_yday - 1) / DAYS_IN_A_YEAR
        else:
            number = getattr(time, self.part)
        return float(number if self.latest is None else min(number, self.latest))


class Gap(Stored):
    """The time from one date to another, with any part of a day or hour."""

    kind: Literal["gap"] = "gap"
    name: str
    start: str
    end: str
    unit: Literal["days", "hours"]

    @property
    def columns(self) -> tuple[str, ...]:
        return self.start, self.end

    @property
    def meaning(self) -> str:
        return ""

    @property
    def seconds(self) -> int:
        return _SECONDS_IN[self.unit]

    def values(self, rows: pd.DataFrame) -> pd.Series:
        return (rows[self.end] - rows[self.start]) / np.timedelta64(self.seconds, "s")

    def of_one(self, case: Mapping[str, Any]) -> float | None:
        if case[self.start] is None or case[self.end] is None:
            return None
        return float((case[self.end] - case[self.start]) / timedelta(seconds=self.seconds))


def features_of(dates: pd.DataFrame, *, are_all: bool = True) -> list[DatePart | Gap]:
    """Return those that vary in these rows or, if there are more rows, that may."""
    found: list[DatePart | Gap] = [part for name in dates for part in _parts(dates, name, are_all)]
    for pair in combinations(dates.columns[:_MOST_PAIRED], 2):
        if have_days(dates[pair[0]]) == have_days(dates[pair[1]]):
            found.append(_gap(dates, *pair))
    return [each for each in found if not are_all or _varies(each, dates)]


def _parts(dates: pd.DataFrame, name: str, are_all: bool) -> Iterator[DatePart]:
    parts: list[Part] = ["weekday", "month", "day", "hour", "year"]
    if is_lasting(name):
        parts = ["date"]
    for part in parts:
        feature = DatePart(name=_TITLES[part].format(name), column=name, part=part)
        if part in ("year", "date") and are_all and dates[name].notna().any():
            latest = np.ceil(feature.values(dates).max())
            feature = feature.model_copy(update={"latest": float(latest)})
        yield feature


def _gap(dates: pd.DataFrame, start: str, end: str) -> Gap:
    """Start from the date that is usually the earlier."""
    days = (dates[end] - dates[start]) / np.timedelta64(1, "D")
    if (days < 0).sum() > (days > 0).sum():
        start, end = end, start
    unit = "hours" if days.abs().max() < _FEWEST_DAYS and (days % 1 > 0).any() else "days"
    return Gap(name=f"{unit} from {start} to {end}", start=start, end=end, unit=unit)


def _varies(feature: DatePart | Gap, dates: pd.DataFrame) -> bool:
    """The weekday also tells whether a date is filled in. Monthly dates have none to speak of."""
    values = feature.values(dates)
    if isinstance(feature, DatePart) and feature.part == "weekday":
        times = dates[feature.column]
        is_monthly = times.dt.day.nunique() == 1
        return bool(times.hasnans and times.count()) or (values.nunique() > 1 and not is_monthly)
    return bool(values.nunique() > 1)
