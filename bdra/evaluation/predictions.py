"""What a model said of some rows. Whatever is scored anywhere is scored here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bdra import amounts
from bdra.arrays import Floats, Floats32, Ints
from bdra.data.target import Classes, Numbers, Target, Values
from bdra.evaluation.statistics import Interval, wilson

_SCORE_TYPE = "<f4"


@dataclass(frozen=True)
class Predictions:
    target: Target
    """That of the whole table, by which a metric knows the costs and the positive class."""
    truth: Values
    predicted: Values
    scores: Floats32
    """For each row, one per class of the whole table. A number has none."""
    weights: Floats
    splits: Ints | None = None
    """If several models made them: which one made each. Their scores are not on one scale."""
    orders: dict[int, tuple[Ints, Floats, Ints]] = field(
        default_factory=dict, repr=False, kw_only=True
    )
    """By class, the rows' order as a ranking metric found it. Other weights do not change that."""

    @classmethod
    def of(cls, target: Target, rows: Ints, predicted: Values, scores: Floats32) -> Self:
        weights = np.ones(len(rows)) if target.weights is None else target.weights[rows]
        return cls(target, target.values[rows], predicted, scores, weights)

    @classmethod
    def guessed(
        cls, target: Target, training: Ints | None = None, tested: Ints | None = None
    ) -> Self:
        """Return what a guess from some rows says of others. By default, both are all rows."""
        guess = (target if training is None else target.take(training)).guess()
        tested = np.arange(len(target)) if tested is None else tested
        scores = np.tile(guess, (len(tested), 1))
        return cls.of(target, tested, target.decide(scores), scores)  # type: ignore[arg-type]

    @classmethod
    def from_bytes(cls, target: Target, rows: Ints, predicted: bytes, scores: bytes) -> Self:
        """Read what `to_bytes` gave."""
        values = np.frombuffer(predicted, target.stored_as).astype(target.values.dtype)
        by_row = np.frombuffer(scores, _SCORE_TYPE)
        return cls.of(target, rows, values, by_row.reshape(len(rows), len(by_row) // len(rows)))

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> Self:
        columns = zip(*(part._columns for part in parts), strict=True)
        splits = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return replace(cls(parts[0].target, *map(np.concatenate, columns)), splits=splits)

    def __len__(self) -> int:
        return len(self.truth)

    def to_bytes(self) -> tuple[bytes, bytes]:
        """Return the predictions and the scores as a result stores them."""
        predicted = self.predicted.astype(self.target.stored_as)
        return predicted.tobytes(), self.scores.astype(_SCORE_TYPE).tobytes()

    def resampled(self, times: Floats) -> "Predictions":
        """Return the same with each row counted so many times, which may be 0."""
        rows = np.flatnonzero(times)
        drawn = Predictions(self.target, *(column[rows] for column in self._columns))
        splits = None if self.splits is None else self.splits[rows]
        return replace(drawn, weights=drawn.weights * times[rows], splits=splits)

    def reweighted(self, times: Floats) -> "Predictions":
        """Return what `resampled` does, but with all rows, so that they are not sorted again."""
        return replace(self, weights=self.weights * times)

    def score(self, metric: "Metric") -> float:
        """Return the metric's value, or NaN if it ranks and no split has the classes it needs."""
        if metric.of_all:
            return metric.of_all(self)
        return float(metric.of_mean(np.average(self.losses(metric), weights=self.weights), self))

    def losses(self, metric: "Metric") -> Floats:
        """Return each row's loss, for a metric that follows from their mean."""
        assert metric.by_row
        return metric.by_row(self)

    def confusion(self) -> "Confusion":
        names = self.target.classes.names
        counts = np.zeros((len(names), len(names)))
        np.add.at(counts, (self.truth, self.predicted), self.weights)
        return Confusion(list(names), counts)

    @property
    def _columns(self) -> tuple[NDArray[Any], ...]:
        return self.truth, self.predicted, self.scores, self.weights


@dataclass(frozen=True)
class Metric:
    """A way to score predictions. It has either ``by_row`` or ``of_all``."""

    name: str
    title: str
    by_row: Callable[[Predictions], Floats] | None = None
    """Gives each row's loss, where the metric follows from their mean."""
    of_mean: Callable[[Any, Predictions], Any] = lambda mean, _: mean
    """Gives the metric from one such mean of these rows, or from an array of them."""
    of_all: Callable[[Predictions], float] | None = None
    """Gives the metric otherwise."""
    target: type[Target] = Classes
    is_a_root: bool = False
    """Whether it is the root of that mean."""
    ranks: bool = False
    """Whether it compares rows' scores, which it may do only within one split."""
    lower_is_better: bool = True
    is_share: bool = True
    """Whether it runs from 0 to 1, and is shown as a percentage."""

    @property
    def sign(self) -> int:
        """The factor that turns its value into a loss."""
        return 1 if self.lower_is_better else -1

    def average(self, values: Floats) -> float:
        """Pool its values on parts of equal size. A plain mean of roots would be too low."""
        return math.sqrt(np.mean(values**2)) if self.is_a_root else float(values.mean())

    @property
    def bounds(self) -> Interval:
        if self.is_share:
            return 0.0, 1.0
        return (0.0, math.inf) if self.lower_is_better else (-math.inf, 1.0)

    @property
    def is_in_units(self) -> bool:
        """Whether it is in the target's own units."""
        return self.target is Numbers and self.lower_is_better

    @property
    def scale(self) -> int:
        return 100 if self.is_share else 1

    @property
    def heading(self) -> str:
        return f"{self.title} (%)" if self.is_share else self.title

    def number(self, value: float, digits: int = 1) -> str:
        if self.is_in_units:
            return amounts.rounded(value, digits + 2)
        return f"{100 * value:z.{digits}f}" if self.is_share else f"{value:z.{digits + 2}f}"

    def level(self, value: float) -> str:
        return f"{self.number(value)}%" if self.is_share else self.number(value)

    def gap(self, difference: float) -> str:
        """Write a difference. Bare "points" are a card's."""
        number = self.number(difference)
        return f"{number} percentage points" if self.is_share else number

    def span(self, interval: Interval | None) -> str:
        return " to ".join(map(self.number, interval or ()))


@dataclass(frozen=True)
class Confusion:
    """Rows by their true and their predicted class. It sums up more rows than memory holds."""

    classes: list[str]
    counts: NDArray[Any]
    """A row per true class, and a column per predicted one. Rows count by their weights."""

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def error(self) -> float:
        return float((self.counts.sum() - self.counts.trace()) / self.counts.sum())

    @property
    def ci(self) -> Interval:
        """The error's interval, if every row is another case."""
        return wilson(self.error, self.rows)

    @property
    def recalls(self) -> list[float | None]:
        return _shares_right(self.counts)

    @property
    def precisions(self) -> list[float | None]:
        return _shares_right(self.counts.T)


def _shares_right(counts: NDArray[Any]) -> list[float | None]:
    return [float(row[k] / row.sum()) if row.any() else None for k, row in enumerate(counts)]
