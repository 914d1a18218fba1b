"""What a row of a card asks of a case, in the data's own terms."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from bdra.arrays import Bools, Floats
from bdra.data import columns
from bdra.methods.adrs.feature import Condition, in_calendar_order, short, unmistakable
from bdra.stored import Stored, require

Case = Mapping[str, Any]
"""One row, with None for a gap. Arrays of one row would take a hundred times as long."""
_FARTHEST = 1e200


class Range(Stored):
    kind: Literal["range"] = "range"
    column: str
    span: tuple[float | None, float | None] | None
    """``low <= value < high``, where None is no bound. With no span, no number will do."""
    missing: bool = False
    """Whether a missing value meets it."""

    def holds(self, column: pd.Series) -> Bools:
        numbers = columns.as_numbers(column)
        gaps = np.isnan(numbers)
        inside = ~gaps & (self.span is not None)
        for bound, compare in zip(self.span or (), (np.greater_equal, np.less), strict=False):
            if bound is not None:
                inside &= compare(numbers, bound)
        return np.asarray(inside | (gaps & self.missing))

    def holds_for(self, number: float | None) -> bool:
        if number is None or self.span is None:
            return number is None and self.missing
        low, high = self.span
        return (low is None or number >= low) and (high is None or number < high)

    def __str__(self) -> str:
        return str(Condition(self.column, self.span, (), self.missing))


class Among(Stored):
    """A missing value, or a category that is new, is not among any."""

    kind: Literal["among"] = "among"
    column: str
    categories: tuple[str, ...] = Field(min_length=1)
    negated: bool = False
    every: bool = False
    """Whether these are all of training's categories."""

    def holds(self, column: pd.Series) -> Bools:
        size = len(self.categories)
        return np.asarray(
            (columns.as_codes(column, self.categories, unseen=size) < size) != self.negated
        )

    def holds_for(self, category: str | None) -> bool:
        return (category in self.categories) != self.negated

    def __str__(self) -> str:
        if self.every:
            return f"{self.column} is {'missing or new' if self.negated else 'present'}"
        texts = [*map(unmistakable, in_calendar_order(self.categories))]
        if len(texts) == 1:
            return f"{self.column} {'is not' if self.negated else '='} {texts[0]}"
        return f"{self.column} {'not in' if self.negated else 'in'} {{{', '.join(texts)}}}"


class Conditions(Stored):
    """Its value is 1 where all of them hold, and otherwise 0. The base row has none."""

    kind: Literal["conditions"] = "conditions"
    all: tuple[Annotated[Range | Among, Field(discriminator="kind")], ...] = ()

    @property
    def names(self) -> list[str]:
        return [condition.column for condition in self.all]

    @property
    def largest(self) -> float:
        return 1.0

    def values(self, rows: pd.DataFrame) -> Bools:
        met = np.ones(len(rows), np.bool_)
        for condition in self.all:
            met &= condition.holds(rows[condition.column])
        return met

    def value(self, case: Case) -> float:
        return all(condition.holds_for(case[condition.column]) for condition in self.all)

    def __str__(self) -> str:
        texts = [str(condition) for condition in self.all]
        if len(texts) > 1:
            texts = [f"({text})" if text.endswith(" or missing") else text for text in texts]
        return " and ".join(texts) or "base"


class Slope(Stored):
    """Its value is the steps of ``per`` from ``low`` to the number, which is held to the ends."""

    kind: Literal["slope"] = "slope"
    column: str
    low: float
    high: float
    per: float = Field(gt=0)
    fill: float
    """What a missing value counts as."""

    @property
    def names(self) -> list[str]:
        return [self.column]

    @property
    def largest(self) -> float:
        return (self.high - self.low) / self.per

    def values(self, rows: pd.DataFrame) -> Floats:
        return self.steps(columns.as_numbers(rows[self.column]))

    def value(self, case: Case) -> float:
        number = self.fill if case[self.column] is None else float(case[self.column])
        return (min(max(number, self.low), self.high) - self.low) / self.per

    def steps(self, numbers: Floats) -> Floats:
        held = np.clip(numbers, self.low, self.high)
        held[np.isnan(held)] = self.fill
        return (held - self.low) / self.per

    def __str__(self) -> str:
        return self.in_words(f"from {short(self.low)} to {short(self.high)}")

    def in_words(self, ends: str) -> str:
        return f"{self.column}, per {short(self.per)} {ends} ({short(self.fill)} if missing)"

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.low <= self.fill <= self.high, "a slope's ends must rise")
        require(self.largest <= 1000, "a slope has too many steps")
        return self


class SlopeWhere(Stored):
    """A slope that counts only where some conditions hold."""

    kind: Literal["slope-where"] = "slope-where"
    where: Conditions
    slope: Slope
    falls: bool = False
    """Whether its steps are counted down from the high end."""

    @property
    def names(self) -> list[str]:
        return [*self.where.names, *self.slope.names]

    @property
    def largest(self) -> float:
        return self.slope.largest

    def values(self, rows: pd.DataFrame) -> Floats:
        steps = self.slope.values(rows)
        return np.asarray((self.largest - steps if self.falls else steps) * self.where.values(rows))

    def value(self, case: Case) -> float:
        steps = self.slope.value(case)
        return (self.largest - steps if self.falls else steps) * self.where.value(case)

    def __str__(self) -> str:
        slope = self.slope
        if not self.falls:
            return f"{self.where}: {slope}"
        ends = f"from {short(slope.high)} down to {short(slope.low)}"
        return f"{self.where}: {slope.in_words(ends)}"


class PerUnit(Stored):
    """Its value is the number itself. Only an equation has these."""

    column: str
    fill: float
    least: float | None
    most: float | None
    """A number beyond these counts as they do."""
    for_infinity: tuple[float, float]
    step: float
    """A round change in the number that is of the usual size."""

    @property
    def names(self) -> list[str]:
        return [self.column]

    def values(self, rows: pd.DataFrame) -> Floats:
        low, high = self.for_infinity
        numbers = columns.as_numbers(rows[self.column])
        finite = np.nan_to_num(numbers, nan=self.fill, neginf=low, posinf=high)
        least = -_FARTHEST if self.least is None else self.least
        return finite.clip(least, _FARTHEST if self.most is None else self.most)

    def __str__(self) -> str:
        limits = {"at least": self.least, "at most": self.most}
        remarks = [f"{words} {each:.6g}" for words, each in limits.items() if each is not None]
        return f"{self.column} ({', '.join([*remarks, f'{self.fill:.6g} if missing'])})"


Term = Annotated[Conditions | Slope | SlopeWhere, Field(discriminator="kind")]
AnyTerm = Term | PerUnit
BASE = Conditions()


def design(terms: Sequence[AnyTerm], rows: pd.DataFrame) -> Floats:
    """Return each term's value in each row, of shape (terms, rows)."""
    values = np.empty((len(terms), len(rows)))
    for place, term in enumerate(terms):
        values[place] = term.values(rows)
    return values
