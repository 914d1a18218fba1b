"""The fitted card for classes. It holds nothing that is not printed."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from bdra.arrays import Floats, Ints
from bdra.methods.method import Inputs, Readable
from bdra.methods.scorecard.terms import BASE, Case, Term, design
from bdra.stored import Stored, require

DOUBLING = 10
"""The points that double the odds."""
MAX_ROWS = 1000
MAX_POINTS = 10_000
_DIGITS = 9
TIE = 10.0**-_DIGITS
"""Totals are rounded to this, so that those that are equal on paper are equal."""
_ROWS_AT_ONCE = 50_000


class CardOfTerms(Readable):
    """What the cards for classes and for a number share. The first term is the base."""

    noun: ClassVar[str] = "card"

    @property
    @abstractmethod
    def terms(self) -> list[Term]: ...

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.terms for name in term.names))

    @property
    def kept(self) -> list[str]:
        return self.names

    def conditions(self) -> dict[str, list[str]]:
        terms = self.terms
        return {name: [str(term) for term in terms if name in term.names] for name in self.names}

    def _designs(self, rows: pd.DataFrame) -> Iterator[Floats]:
        for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
            yield design(self.terms, rows.iloc[start : start + _ROWS_AT_ONCE])

    def _reasons(self, given: Floats, written: Callable[[int, float], str]) -> pd.Categorical:
        """List for each case the rows that gave it something. ``written`` takes a row's place."""
        bases, codes = np.unique(given[0], return_inverse=True)
        texts = np.array([f"base: {written(0, each)}" for each in bases], object)
        for place, term in enumerate(self.terms[1:], 1):
            amounts, places = np.unique(given[place], return_inverse=True)
            rule = str(term)
            more = np.array(
                [f"; {rule}: {written(place, n)}" if n else "" for n in amounts], object
            )
            codes, pairs = pd.factorize(codes * len(more) + places)
            texts = texts[pairs // len(more)] + more[pairs % len(more)]
        return pd.Categorical(texts).take(codes)


class Row(Stored):
    term: Term
    points: tuple[Annotated[int, Field(ge=-MAX_POINTS, le=MAX_POINTS)], ...]
    """One per class. With two classes there is one, which is the second's."""


class Card(Stored, CardOfTerms):
    kind: Literal["scorecard"] = "scorecard"
    rows: tuple[Row, ...] = Field(min_length=1, max_length=MAX_ROWS)

    @property
    def terms(self) -> list[Term]:
        return [row.term for row in self.rows]

    @property
    def points(self) -> Floats:
        """Shape (rows of the card, classes). The first of two classes has none."""
        points = np.array([row.points for row in self.rows], float)
        return np.c_[np.zeros(len(points)), points] if points.shape[1] == 1 else points

    def predict(self, inputs: Inputs) -> Floats:
        totals = np.concatenate([each.T @ self.points for each in self._designs(inputs.features)])
        odds = np.exp2((totals - totals.max(axis=1, keepdims=True)).round(_DIGITS) / DOUBLING)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predict_one(self, case: Case) -> list[float]:
        """Return what `predict` would for one row, in microseconds."""
        totals = [0.0] * len(self.rows[0].points)
        for row in self.rows:
            if value := row.term.value(case):
                for at, points in enumerate(row.points):
                    totals[at] += value * points
        totals = [0.0, *totals] if len(totals) == 1 else totals
        highest = max(totals)
        odds = [2 ** (round(total - highest, _DIGITS) / DOUBLING) for total in totals]
        return [each / sum(odds) for each in odds]

    def given(self, rows: pd.DataFrame, predicted: Ints) -> Floats:
        """Return the points of the predicted class, in the shape (rows of the card, cases).

        With two classes they are the printed points, whichever is predicted.
        """
        is_single = len(self.rows[0].points) == 1
        points = self.points[:, 1:] if is_single else self.points[:, predicted]
        return np.asarray(np.hstack([*self._designs(rows)]) * points)

    def reasons(self, features: pd.DataFrame, predicted: Ints) -> pd.Categorical:
        """Return for each case the rows of the card that gave it points."""
        return self._reasons(self.given(features, predicted).round(1), lambda _, n: f"{n:+g}")

    def printed(self, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame:
        """Return ``rule``, and then a column of points for each class that has any."""
        scored = labels[-len(self.rows[0].points) :]
        frame = pd.DataFrame(
            [row.points for row in self.rows], columns=[f"points_{k}" for k in scored]
        )
        frame.insert(0, "rule", [*map(str, self.terms)])
        return frame

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.rows[0].term == BASE, "the first row must be the base")
        sizes = {len(row.points) for row in self.rows}
        require(len(sizes) == 1 and not sizes & {0, 2}, "the rows' points do not match")
        return self
