"""The fitted card for a number. It holds nothing that is not printed."""

import math
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from bdra.amounts import digits_for, in_full
from bdra.arrays import Floats
from bdra.data.target import Values
from bdra.methods.method import Adjustment, Inputs
from bdra.methods.scorecard.card import MAX_ROWS, CardOfTerms
from bdra.methods.scorecard.terms import BASE, Case, Term
from bdra.stored import Stored, require

AT_LEAST = "at least"
AT_MOST = "at most"
_REASON_DIGITS = 4
_SMALLEST_FACTOR = 1e-6


class Amount(Stored):
    term: Term
    points: float
    """In the target's units. In a card that multiplies, all but the base's are in percent."""
    share: float | None = None
    """Of the training cases, those that it is about."""
    mean: float | None = None
    """Of their target."""


class NumberCard(Stored, CardOfTerms):
    kind: Literal["number-card"] = "number-card"
    rows: tuple[Amount, ...] = Field(min_length=1, max_length=MAX_ROWS)
    multiplies: bool = False
    least: float | None = None
    most: float | None = None
    """A result beyond these counts as they do."""

    @property
    def terms(self) -> list[Term]:
        return [row.term for row in self.rows]

    @property
    def base(self) -> float:
        return self.rows[0].points

    @property
    def effects(self) -> Floats:
        """What each row but the base adds for a step: an amount, or a factor's logarithm."""
        points = np.array([row.points for row in self.rows[1:]])
        return np.log1p(points / 100) if self.multiplies else points

    @property
    def limits(self) -> dict[str, float]:
        both = {AT_LEAST: self.least, AT_MOST: self.most}
        return {words: limit for words, limit in both.items() if limit is not None}

    def predict(self, inputs: Inputs) -> Floats:
        effects = self.effects
        totals = np.concatenate([effects @ each[1:] for each in self._designs(inputs.features)])
        results = self.base * np.exp(totals) if self.multiplies else self.base + totals
        return np.asarray(results.clip(*self._range)[:, None])

    def adjusted(self, change: Adjustment, sample: Inputs) -> Self:
        """A card that multiplies gets only a new base. The shares and means of training go."""
        unlimited = self.model_copy(update={"least": None, "most": None})
        before = unlimited.predict(sample)
        wanted = change(before)
        others = [Amount(term=row.term, points=row.points) for row in self.rows[1:]]
        if self.multiplies:
            factor = max(float(wanted.mean() / before.mean()), _SMALLEST_FACTOR)
            change = Adjustment(intercepts=[0], slope=factor)
            base = _to_digits(factor * self.base, 4)
        else:
            if change.slope != 1:
                others = [
                    Amount(term=r.term, points=_to_digits(change.slope * r.points, 3))
                    for r in others
                ]
            rest = NumberCard(rows=[Amount(term=BASE, points=0), *others]).predict(sample)
            base = float((wanted - rest).mean())
            base = _to_digits(base, digits_for(base, float(wanted.std()) / 10))
        ends = {"least": self.least, "most": self.most}
        limits = {
            name: _to_digits(change(np.array(end)).item(), 6)
            for name, end in ends.items()
            if end is not None
        }
        return self.model_copy(update={"rows": (Amount(term=BASE, points=base), *others)} | limits)

    def predict_one(self, case: Case) -> float:
        """Return what `predict` would for one row, in microseconds."""
        result = self.base
        for row in self.rows[1:]:
            if self.multiplies:
                result *= (1 + row.points / 100) ** row.term.value(case)
            else:
                result += row.points * row.term.value(case)
        least, most = self._range
        return min(max(result, least), most)

    def given(self, rows: pd.DataFrame, predicted: Values | None = None) -> Floats:
        """Return what each row of the card gives, as it is printed. Shape (its rows, cases)."""
        given = np.hstack([*self._designs(rows)])
        given[0] = self.base
        given[1:] *= self.effects[:, None]
        if self.multiplies:
            given[1:] = 100 * np.expm1(given[1:])
        for amounts, row in zip(given[1:], self.rows[1:], strict=True):
            digits = _REASON_DIGITS - math.floor(math.log10(abs(row.points)))
            amounts.round(digits, out=amounts)
        return np.asarray(given)

    def reasons(self, features: pd.DataFrame, predicted: Values) -> pd.Categorical:
        """Return for each case the rows of the card that gave it something."""
        return self._reasons(self.given(features), self.written)

    def written(self, place: int, points: float) -> str:
        """Write what the row in this place gives, such as ``+9,500`` or ``-12%``."""
        if place == 0:
            return in_full(points)
        return f"{'+' if points > 0 else ''}{in_full(points)}{'%' if self.multiplies else ''}"

    def printed(self, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame:
        """Return ``rule``, ``points``, ``percent`` if it multiplies, ``share`` and ``mean``."""
        rules = [*map(str, self.terms), *self.limits]
        frame = pd.DataFrame({"rule": rules})
        frame["points"] = [*(row.points for row in self.rows), *self.limits.values()]
        if self.multiplies:
            frame["percent"] = frame["points"][1 : len(self.rows)]
            frame["points"] = frame["points"].where(frame["percent"].isna())
        if self.rows[0].share is not None:
            frame["share"] = pd.Series([row.share for row in self.rows], dtype=float)
            frame["mean"] = pd.Series([row.mean for row in self.rows], dtype=float)
        return frame

    @property
    def _range(self) -> tuple[float, float]:
        least = -math.inf if self.least is None else self.least
        return least, math.inf if self.most is None else self.most

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.rows[0].term == BASE, "the first row must be the base")
        require(all(row.points for row in self.rows[1:]), "a row gives nothing")
        are_factors = all(row.points > -100 for row in self.rows[1:])
        require(are_factors or not self.multiplies, "no row can take away 100%")
        require(self._range[0] <= self._range[1], "the limits must rise")
        return self


def _to_digits(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
