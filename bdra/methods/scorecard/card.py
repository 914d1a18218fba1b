"""The fitted card for classes. It holds nothing that is not printed."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from bdra.arrays import Floats, Ints
from bdra.methods.method import Adjustment, Inputs, Readable
from bdra.methods.scorecard.terms import BASE, AnyTerm, Case, Term, design
from bdra.stored import Stored, require

DOUBLING = 10
"""The points that double the odds."""
MAX_ROWS = 1000
MAX_POINTS = 1_000_000
_DIGITS = 9
TIE = 10.0**-_DIGITS
"""Totals are rounded to this, so that those that are equal on paper are equal."""
_ROWS_AT_ONCE = 50_000
_CELLS_AT_ONCE = 5_000_000


class CardOfTerms(Readable):
    """What the cards and an equation share. The first term is the base."""

    noun: ClassVar[str] = "card"

    @property
    @abstractmethod
    def terms(self) -> Sequence[AnyTerm]: ...

    @property
    @abstractmethod
    def effects(self) -> Floats | None:
        """If it has one total: what each row but the base adds to that for a step."""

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
        size = min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(self.terms))
        for start in range(0, max(len(rows), 1), size):
            yield design(self.terms, rows.iloc[start : start + size])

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
    """One per class. With two classes there is one."""
    share: float | None = None
    """Of the training cases, those that it is about."""
    rate: float | None = None
    """Of two classes: the positive one's share among those cases."""


class PointScale(Stored):
    """``base_score`` points are odds of ``base_odds`` to 1, and ``pdo`` more double them."""

    base_score: float = 600.0
    base_odds: float = Field(50.0, gt=0)
    pdo: float = Field(20.0, gt=0)

    @property
    def even(self) -> float:
        """The points of an even chance."""
        return self.base_score - self.pdo * math.log2(self.base_odds)


class Card(Stored, CardOfTerms):
    kind: Literal["scorecard"] = "scorecard"
    rows: tuple[Row, ...] = Field(min_length=1, max_length=MAX_ROWS)
    positive: Literal[0, 1] = 1
    """Of two classes."""
    scale: PointScale | None = None
    """With one, the points are against the positive class. Without, they are for the second."""

    @property
    def terms(self) -> list[Term]:
        return [row.term for row in self.rows]

    @property
    def has_one_total(self) -> bool:
        return len(self.rows[0].points) == 1

    @property
    def scored(self) -> int:
        """Of two classes: the one that more points make likelier."""
        return 1 - self.positive if self.scale else 1

    @property
    def doubling(self) -> float:
        return self.scale.pdo if self.scale else DOUBLING

    @property
    def even(self) -> float:
        return self.scale.even if self.scale else 0.0

    @property
    def points(self) -> Floats:
        """Shape (rows of the card, classes). One of two has only those of an even chance."""
        points = np.array([row.points for row in self.rows], float)
        if not self.has_one_total:
            return points
        both = np.zeros((len(points), 2))
        both[0] = self.even
        both[:, self.scored] = points[:, 0]
        return both

    @property
    def effects(self) -> Floats | None:
        return self.points[1:, self.scored] if self.has_one_total else None

    def cut_off(self, costs: Sequence[float]) -> float:
        """Return the total above which the `scored` one of two classes is predicted."""
        ratio = costs[1 - self.scored] / costs[self.scored] if costs else 1
        return self.even + self.doubling * math.log2(ratio)

    def totals(self, features: pd.DataFrame) -> Floats:
        """Return each case's points, of shape (cases, classes)."""
        return np.concatenate([each.T @ self.points for each in self._designs(features)])

    def predict(self, inputs: Inputs) -> Floats:
        totals = self.totals(inputs.features)
        odds = np.exp2((totals - totals.max(axis=1, keepdims=True)).round(_DIGITS) / self.doubling)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def adjusted(self, change: Adjustment, sample: Inputs) -> Self:
        """Its shares and rates were of the training rows, so they go."""
        wanted = change.slope * self.totals(sample.features).mean(axis=0)
        wanted += change.intercepts * self.doubling / math.log(2)
        points = [(change.slope * np.array(row.points)).round() for row in self.rows]
        shortfalls = wanted - self._with_points(points).totals(sample.features).mean(axis=0)
        if self.has_one_total:
            shortfalls = shortfalls[[self.scored]] - shortfalls[1 - self.scored]
        return self._with_points([points[0] + shortfalls.round(), *points[1:]])

    def _with_points(self, points: Sequence[Floats]) -> Self:
        rows = (
            Row(term=row.term, points=own.clip(-MAX_POINTS, MAX_POINTS).astype(int).tolist())
            for row, own in zip(self.rows, points, strict=True)
        )
        return self.model_copy(update={"rows": tuple(rows)})

    def totals_of_one(self, case: Case) -> list[float]:
        totals = [0.0] * len(self.rows[0].points)
        for row in self.rows:
            if value := row.term.value(case):
                for at, points in enumerate(row.points):
                    totals[at] += value * points
        if len(totals) == 1:
            totals.insert(1 - self.scored, self.even)
        return totals

    def predict_one(self, case: Case) -> list[float]:
        """Return what `predict` would for one row, in microseconds."""
        totals = self.totals_of_one(case)
        highest = max(totals)
        odds = [2 ** (round(total - highest, _DIGITS) / self.doubling) for total in totals]
        return [each / sum(odds) for each in odds]

    def given(self, rows: pd.DataFrame, predicted: Ints) -> Floats:
        """Return the points of the predicted class, in the shape (rows of the card, cases).

        With two classes they are the printed points, whichever is predicted.
        """
        points = self.points[:, [self.scored] if self.has_one_total else predicted]
        return np.asarray(np.hstack([*self._designs(rows)]) * points)

    def reasons(self, features: pd.DataFrame, predicted: Ints) -> pd.Categorical:
        """Return for each case the rows of the card that gave it points."""
        return self._reasons(self.given(features, predicted).round(1), lambda _, n: f"{n:+g}")

    def printed(self, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame:
        """Return ``rule``, the points of each class that has any, ``share`` and ``rate``."""
        scored = labels[[self.scored]] if self.has_one_total else labels
        frame = pd.DataFrame(
            [row.points for row in self.rows], columns=[f"points_{k}" for k in scored]
        )
        frame.insert(0, "rule", [*map(str, self.terms)])
        frame["share"] = np.array([row.share for row in self.rows], float)
        if self.has_one_total:
            frame[f"rate_{labels[self.positive]}"] = np.array(
                [row.rate for row in self.rows], float
            )
        return frame.dropna(axis=1, how="all")

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.rows[0].term == BASE, "the first row must be the base")
        sizes = {len(row.points) for row in self.rows}
        require(len(sizes) == 1 and not sizes & {0, 2}, "the rows' points do not match")
        require(self.has_one_total or not self.scale, "a scale is for two classes")
        return self
