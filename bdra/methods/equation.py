"""Logistic or linear regression, restated in the columns' own units so that it can be read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, softmax
from bdra.data.encoding import Encoding, Indicators, NumericColumns
from bdra.data.target import Values
from bdra.methods.method import Inputs
from bdra.methods.scorecard.card import CardOfTerms
from bdra.methods.scorecard.number_card import AT_LEAST, AT_MOST
from bdra.methods.scorecard.terms import BASE, Among, AnyTerm, Conditions, PerUnit, Range

NO_LIMIT = 1e30
"""As a limit of an encoded column."""
_REASON_DIGITS = 4

_Row = tuple[AnyTerm, Floats]


@dataclass(frozen=True, eq=False)
class Equation(CardOfTerms):
    """A case's total is the sum of each term's value times its coefficient."""

    rows: Sequence[AnyTerm]
    points: Floats
    """The coefficients, of shape (terms, scores). The first class has none."""
    least: float | None = None
    most: float | None = None
    """Of a number."""
    scored: int = -1
    """Of two classes: the one that has the coefficients."""

    noun: ClassVar[str] = "equation"
    doubling: ClassVar[float] = math.log(2)
    """What a total must gain to double the odds."""

    @classmethod
    def of(cls, encoding: Encoding, layer: Floats, limits: Floats | None = None) -> Self:
        """``layer`` has a row per score, with a weight per encoded column and the bias last."""
        weights = (layer - layer[0] if len(layer) > 1 else layer).T
        numbers = encoding.numbers
        if limits is None:
            limits = np.outer([-NO_LIMIT, NO_LIMIT], np.ones(len(weights) - 1))
        base = weights[-1].copy()
        by_column: dict[str, list[_Row]] = {}
        sizes = {}
        for place, (term, slopes) in enumerate(_of_numbers(numbers, weights, limits)):
            by_column[term.column] = [(term, slopes)]
            sizes[term.column] = np.abs(weights[place]).max()
            base -= slopes * term.fill
        start = len(numbers.names)
        for place in numbers.flagged:
            name = numbers.names[place]
            is_missing = Conditions(all=[Range(column=name, span=None, missing=True)])
            by_column[name].append((is_missing, weights[start]))
            start += 1
        for each in encoding.categories:
            own = weights[start : start + each.width]
            start += each.width
            if each.categories:
                by_column[each.name] = [*_of_categories(each, own)]
                sizes[each.name] = own.std(axis=0).max()
            base += own[:1].sum(axis=0)
        ranked = sorted(by_column, key=lambda name: -sizes[name])
        rows = [row for name in ranked for row in by_column[name] if row[1].any()]
        terms, points = zip((BASE, base), *rows, strict=True)
        return cls(terms, np.array(points))

    def about(self, label: int) -> Self:
        """Return it with the coefficients of this one of two classes."""
        return replace(self, points=self.points - self.points[:, [1 - label]], scored=label)

    @property
    def terms(self) -> Sequence[AnyTerm]:
        return self.rows

    @property
    def is_of_a_number(self) -> bool:
        return len(self.points[0]) == 1

    @property
    def effects(self) -> Floats | None:
        return self.points[1:, self.scored] if self.points.shape[1] <= 2 else None

    @property
    def shown(self) -> list[int]:
        """The scores that have coefficients."""
        return [*range(1, self.points.shape[1])] if self.effects is None else [self.scored]

    @property
    def limits(self) -> dict[str, float]:
        both = {AT_LEAST: self.least, AT_MOST: self.most}
        return {words: limit for words, limit in both.items() if limit is not None}

    def totals(self, features: pd.DataFrame) -> Floats:
        return np.concatenate([each.T @ self.points for each in self._designs(features)])

    def predict(self, inputs: Inputs) -> Floats:
        totals = self.totals(inputs.features)
        return np.clip(totals, self.least, self.most) if self.is_of_a_number else softmax(totals)

    def reasons(self, features: pd.DataFrame, predicted: Values) -> pd.Categorical:
        """Return what each term gives each case: of many classes, for the predicted one."""
        points = self.points[:, predicted if self.effects is None else [self.scored]]
        given = np.hstack([*self._designs(features)]) * points
        return self._reasons(given, lambda _, amount: f"{amount:+.{_REASON_DIGITS}g}")

    def printed(self, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame:
        """Return ``rule``, the coefficients and, of two classes, one unit's ``odds_ratio``."""
        if self.is_of_a_number:
            rules = [*map(str, self.terms), *self.limits]
            coefficients = [*self.points[:, 0], *self.limits.values()]
            return pd.DataFrame({"rule": rules, "coefficient": coefficients})
        frame = pd.DataFrame(
            self.points[:, self.shown], columns=[f"coefficient_{k}" for k in labels[self.shown]]
        )
        frame.insert(0, "rule", [*map(str, self.terms)])
        if len(labels) == 2:
            frame["odds_ratio"] = np.exp(self.points[:, self.scored].clip(-700, 700))
        return frame


def _of_numbers(
    numbers: NumericColumns, weights: Floats, limits: Floats
) -> Iterator[tuple[PerUnit, Floats]]:
    assert numbers.spread is not None
    for place, (name, mean, spread) in enumerate(
        zip(numbers.names, numbers.mean, numbers.spread, strict=True)
    ):
        least, most = (
            mean + each * spread if abs(each) < NO_LIMIT / 10 else None for each in limits[:, place]
        )
        low, high = numbers.low[place], numbers.high[place]
        step = 10.0 ** math.floor(math.log10(spread))
        term = PerUnit(
            column=name,
            fill=mean,
            least=least,
            most=most,
            for_infinity=(low, high),
            step=max(step, 1) if low.is_integer() and high.is_integer() else step,
        )
        yield term, weights[place] / spread


def _of_categories(indicators: Indicators, weights: Floats) -> Iterator[_Row]:
    """Each is set against the first category, whose weight goes to the base."""
    name = indicators.name
    for category, own in zip(indicators.categories[1:], weights[1:], strict=False):
        yield Conditions(all=[Among(column=name, categories=[category])]), own - weights[0]
    other = Among(column=name, categories=indicators.categories, negated=True, every=True)
    own = weights[len(indicators.categories) :].sum(axis=0)
    yield Conditions(all=[other]), own - weights[0]
