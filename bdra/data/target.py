"""What is to be predicted: a value for each row, with the rows' weights and the costs of errors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Bools, Floats, Floats32, Ints, log_losses
from bdra.data.rules import ColumnRules
from bdra.data.weights import as_evidence, look_like_counts
from bdra.data.wild import NO_LIMITS, tame_limits
from bdra.errors import InputError
from bdra.reading.names import listed, match
from bdra.reading.sampling import RARE_SHARE, is_rare
from bdra.reading.schema.categories import speller
from bdra.reading.schema.target import Task

MAX_CLASSES = 1000
LARGEST_COST = 1e9
_MOST_STRATA = 10
_ROWS_PER_STRATUM = 20

Values = NDArray[Any]
"""One for each row: the number of its class, or the number that is to be predicted."""


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """All that splitting, fitting, scoring and storing need to know of the column to predict.

    A model gives each row some *scores*, such as a probability per class. The target says what
    they mean: which scores a guess has, and which prediction follows from them.
    """

    values: Values
    weights: Floats | None = field(default=None, kw_only=True)
    """As they were given. All are above 0."""
    counted: bool | None = field(default=None, kw_only=True)
    """Whether the weights are numbers of cases, and not only relative.

    None where nobody said, as for an estimator's ``sample_weight``: small whole numbers then are.
    """
    row_worth: float = field(default=1.0, kw_only=True)
    """Below 1 where rows repeat each other, so that a fit takes them for less evidence."""
    rules: ColumnRules = field(default_factory=ColumnRules, kw_only=True)

    task: ClassVar[Task]
    noun: ClassVar[str]
    """What a model of it predicts, as a sentence has it."""
    stored_as: ClassVar[str]
    """The NumPy type in which a result stores its predictions."""
    error_metric: ClassVar[str]
    """The name of the metric that every result stores as its error."""

    @staticmethod
    def of(labels: pd.Series) -> "Target":
        """Make it from a column of categories, or of numbers."""
        if labels.dtype == np.float64:
            return Numbers(np.array(labels))
        return Classes(labels.cat.codes.to_numpy(np.int64), tuple(labels.cat.categories))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, values=self.values[rows], weights=weights)

    def standing_for(self, rows: Floats) -> Self:
        """Return it with each row counting for so many, as in a sample that left others out."""
        cases = rows if self.cases is None else rows * self.cases
        return replace(self, weights=cases, counted=True, row_worth=1.0)

    @cached_property
    def cases(self) -> Floats | None:
        """What each row counts for in a fit, if not one."""
        if self.weights is None:
            return None if self.row_worth == 1 else np.full(len(self), self.row_worth)
        counted = look_like_counts(self.weights) if self.counted is None else self.counted
        return self.row_worth * (self.weights if counted else as_evidence(self.weights))

    @property
    def all_cases(self) -> Floats:
        """The same, also where each row counts for one."""
        return np.ones(len(self)) if self.cases is None else self.cases

    @property
    def rows(self) -> dict[str, int]:
        """The number of rows in each class. A number has no classes."""
        return {}

    @property
    def varies(self) -> bool:
        return bool((self.values != self.values[0]).any())

    @property
    def directions(self) -> dict[str, int]:
        """By column: 1 if the last score may never fall as it rises, or -1 if it may never rise."""
        return {name: 1 if way == "up" else -1 for name, way in self.rules.monotone.items()}

    @property
    def default_metric(self) -> str:
        """The name of the metric that models are judged by, unless the user names another."""
        return self.error_metric

    @property
    def is_to_be_ranked(self) -> bool:
        """Whether the order of the rows says more than the mistakes do, as for a rare class."""
        return False

    @property
    def needs_probabilities(self) -> bool:
        """Whether `decide` goes wrong on scores that only rank."""
        return False

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """Each row's stratum. A stratified split keeps their shares."""

    @property
    def rare(self) -> Bools:
        """For each stratum, whether it has few of the rows."""
        return is_rare(np.bincount(self.strata))

    @property
    @abstractmethod
    def n_scores(self) -> int: ...

    @abstractmethod
    def ideal_scores(self) -> Floats:
        """Return the scores of a model that is never wrong, of shape (rows, scores)."""

    @abstractmethod
    def losses(self, scores: Floats) -> Floats:
        """Return each row's loss as a fit lowers it: the log-loss, or the squared error."""

    @abstractmethod
    def guess(self) -> Floats:
        """Return the scores for a row of which nothing is known."""

    @abstractmethod
    def decide(self, scores: Floats) -> Values:
        """Return the prediction that follows from each row's scores."""

    def with_cut_off(self, scores: Floats, weights: Floats | None) -> Self:
        """Return it ready to `decide`, where that goes by how some rows' scores are spread."""
        return self

    def narrowed(self) -> Self:
        """Return the target as a method is given it: with nothing that its rows lack."""
        return self

    def tamed(self) -> Self:
        """Return it with no value so wild that it would decide a fit."""
        return self

    @abstractmethod
    def widen(self, predicted: Values, scores: Floats) -> tuple[Values, Floats32]:
        """Restate what a model of `narrowed` said in this target's own terms, to be stored."""

    @property
    def classes(self) -> "Classes":
        """The target, for code that has a meaning only for classes."""
        assert isinstance(self, Classes)
        return self

    @property
    def numbers(self) -> "Numbers":
        assert isinstance(self, Numbers)
        return self


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """Each value is a place in ``names``, and a row has a score for each class."""

    names: tuple[str, ...]
    costs: tuple[float, ...] = ()
    """Of missing a row of each class, if they differ. They move decisions, never probabilities."""
    named_positive: str | None = None
    top: float | None = None
    """Of two classes: the share of rows that are to get the positive one."""

    task = "classification"
    noun = "classes"
    stored_as = "<u2"
    error_metric = "error"

    @classmethod
    def of_sizes(cls, sizes: Mapping[str, float], costs: Sequence[float] = ()) -> Self:
        """Stand in for rows that are not at hand, by one row per class that weighs as they do."""
        weights = np.array(list(sizes.values()), float)
        return cls(np.arange(len(sizes)), tuple(sizes), tuple(costs), weights=weights)

    @property
    def rows(self) -> dict[str, int]:
        counts = np.bincount(self.values, minlength=len(self.names))
        return dict(zip(self.names, counts.tolist(), strict=True))

    @cached_property
    def sizes(self) -> Floats:
        """The weight of each class."""
        return np.bincount(self.values, self.weights, len(self.names)).astype(float)

    @property
    def rarest(self) -> int:
        """Of classes that are equally rare, the last is taken: 1 rather than 0."""
        return len(self.names) - 1 - int(np.argmin(self.sizes[::-1]))

    @property
    def positive(self) -> int:
        """The class that rankings are about: the one that the user named, or else the rarest."""
        is_named = self.named_positive in self.names
        return self.names.index(self.named_positive) if is_named else self.rarest

    @property
    def directions(self) -> dict[str, int]:
        directions = super().directions
        is_last = not directions or self.positive == len(self.names) - 1
        return directions if is_last else {name: -sign for name, sign in directions.items()}

    def telling(self, most: int) -> list[int]:
        """Return the classes by which to judge a feature: the commonest, or the rarer of two."""
        if len(self.names) == 2:
            return [self.rarest]
        return sorted(np.argsort(-self.sizes, kind="stable")[:most].tolist())

    @property
    def is_to_be_ranked(self) -> bool:
        if len(self.names) != 2 or self.costs:
            return False
        return self.top is not None or self.majority_error < RARE_SHARE

    @property
    def majority_error(self) -> float:
        return float(1 - self.sizes.max() / self.sizes.sum())

    @property
    def default_metric(self) -> str:
        """Costs make a model accept more errors on purpose, so the error would misjudge it."""
        return "cost" if self.costs else self.error_metric

    @property
    def needs_probabilities(self) -> bool:
        return bool(self.costs or self.top)

    @property
    def strata(self) -> Ints:
        return self.values

    @property
    def n_scores(self) -> int:
        return len(self.names)

    def ideal_scores(self) -> Floats:
        return np.asarray(np.eye(self.values.max() + 1)[self.values])

    def losses(self, scores: Floats) -> Floats:
        return log_losses(scores, self.values)

    def guess(self) -> Floats:
        cases = np.bincount(self.values, self.cases, len(self.names))
        return np.asarray(cases / cases.sum())

    def decide(self, scores: Floats) -> Ints:
        return least_costly(scores, self.costs)

    def with_cut_off(self, scores: Floats, weights: Floats | None) -> Self:
        """Set the costs that give the positive class to about `top` of these rows.

        Rows with one score stay on one side, so a constant gets no cut-off.
        """
        if self.top is None or len(self.names) != 2:
            return self
        chances = scores[:, self.positive] / scores.sum(axis=1)
        levels, places = np.unique(chances.round(9), return_inverse=True)
        if len(levels) < 2:
            return self
        rows = np.bincount(places, weights)
        above = 1 - rows.cumsum()[:-1] / rows.sum()
        below = int(np.abs(above - self.top).argmin())
        cut = float(levels[below] + levels[below + 1]) / 2
        costs = tuple((1 - cut) / cut if k == self.positive else 1.0 for k in range(2))
        return replace(self, costs=costs)

    def narrowed(self) -> Self:
        names = tuple(self.names[k] for k in self._present)
        costs = tuple(self.costs[k] for k in self._present) if self.costs else ()
        values = self._present.searchsorted(self.values)
        return replace(self, values=values, names=names, costs=costs)

    def as_narrowed(self, values: Ints) -> Ints:
        """Number other rows' classes as `narrowed` does. One that it lacks is -1."""
        return np.where(np.isin(values, self._present), self._present.searchsorted(values), -1)

    def widen(self, predicted: Ints, scores: Floats) -> tuple[Ints, Floats32]:
        """A class that the rows lack gets the lowest score."""
        wide = np.full((len(scores), len(self.names)), min(0.0, scores.min()), np.float32)
        wide[:, self._present] = scores
        return self._present[predicted], wide

    @cached_property
    def _present(self) -> Ints:
        return np.flatnonzero(np.bincount(self.values))


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    """Each value is a finite number, and a row's one score is the prediction."""

    task = "regression"
    noun = "a number"
    stored_as = "<f8"
    error_metric = "rmse"

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.cases))

    @cached_property
    def spread(self) -> float:
        """The standard deviation, which is the mean's RMSE."""
        return math.sqrt(np.average((self.values - self.mean) ** 2, weights=self.cases))

    def standardised(self) -> Floats:
        return np.asarray((self.values - self.mean) / (self.spread or 1))

    def restored(self, standardised: Floats, digits: int, *, is_change: bool = False) -> Floats:
        """Undo `standardised`, keeping so many digits of the spread so that a file stays short."""
        values = standardised * self.spread + (0 if is_change else self.mean)
        return np.asarray(values.round(digits - math.floor(math.log10(self.spread or 1))))

    @cached_property
    def strata(self) -> Ints:
        """Ranges with even shares of the rows."""
        count = min(max(len(self) // _ROWS_PER_STRATUM, 2), _MOST_STRATA)
        cuts = np.quantile(self.values, np.arange(1, count) / count)
        return np.unique(cuts.searchsorted(self.values), return_inverse=True)[1]

    @property
    def rare(self) -> Bools:
        return np.zeros(self.strata.max() + 1, bool)

    @property
    def n_scores(self) -> int:
        return 1

    def ideal_scores(self) -> Floats:
        return self.standardised()[:, None]

    def losses(self, scores: Floats) -> Floats:
        return np.asarray((scores[:, 0] - self.values) ** 2)

    def guess(self) -> Floats:
        return np.array([self.mean])

    def decide(self, scores: Floats) -> Floats:
        return scores[:, 0]

    def tamed(self) -> Self:
        """A wild value counts as the nearest of the others."""
        limits = self._tame_limits
        return self if limits == NO_LIMITS else replace(self, values=self.values.clip(*limits))

    def widen(self, predicted: Floats, scores: Floats) -> tuple[Floats, Floats32]:
        """The prediction says all that the score does."""
        return predicted, np.empty((len(predicted), 0), np.float32)

    @cached_property
    def _tame_limits(self) -> tuple[float, float]:
        return tame_limits(self.values)


def least_costly(probabilities: Floats, costs: Sequence[float]) -> Ints:
    """Return the class with the least expected cost. With no costs, that is the likeliest."""
    stakes = probabilities * costs if costs else probabilities
    return np.asarray(stakes.argmax(axis=-1))


def check_class_count(n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"There are {n_classes:,} classes and the limit is {MAX_CLASSES:,}. "
            "Check the target column, or group its labels."
        )


def find_class(label: object, classes: Sequence[str]) -> str:
    """Return the class that the user means, in whatever spelling."""
    name = speller(classes)(str(label)) or match(str(label), classes)
    if name is None:
        raise InputError(f"There is no class {str(label)!r}. The classes are {listed(classes)}.")
    return name


def parse_costs(given: Any) -> dict[str, float]:
    """Read costs by label from a mapping, or from one or more texts such as ``fraud=20``."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        texts = given if isinstance(given, list | tuple) else [given]
        pairs = [str(text).rpartition("=")[::2] for text in texts]
    costs: dict[str, float] = {}
    for label, cost in pairs:
        number = _number(cost)
        if label == "" or not 1 / LARGEST_COST <= number <= LARGEST_COST:
            raise InputError(
                "A cost is a label and a number above 0, up to a billion, such as fraud=20, "
                f"not {f'{label}={cost}'.removeprefix('=')!r}.",
                kind="bad-cost",
            )
        if costs.setdefault(str(label), number) != number:
            raise InputError(f"{label!r} is given two costs. Keep one.")
    return costs


def costs_by_class(costs: Mapping[str, float], classes: Sequence[str]) -> tuple[float, ...]:
    """Return each class's cost, or nothing if all are 1."""
    found = {find_class(label, classes): cost for label, cost in costs.items()}
    if len(found) < len(costs):
        raise InputError(f"Some of {listed([*costs])} are one class. Give it one cost.")
    if all(cost == 1 for cost in found.values()):
        return ()
    return tuple(found.get(name, 1.0) for name in classes)


def _number(cost: Any) -> float:
    try:
        return float(cost) if isinstance(cost, str | Real) else math.nan
    except ValueError:
        return math.nan
