"""Ways to score a test part, from the stored predictions and class scores.

scikit-learn has them all, but a report scores tens of thousands of parts, at a millisecond each.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bdra.arrays import Floats, Floats32, Ints, softmax, totals
from bdra.errors import InputError
from bdra.evaluation.statistics.intervals import Interval
from bdra.parameters import suggest
from bdra_scheduler.wording import percent

_LEAST_PROBABILITY = float(np.finfo(np.float32).eps)


class Scored(NamedTuple):
    """Some tested rows."""

    truth: Ints
    predicted: Ints
    scores: Floats32
    weights: Floats

    @classmethod
    def joined(cls, parts: Sequence["Scored"]) -> "Scored":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Stakes(NamedTuple):
    """What a metric may need to know of the whole data set."""

    rarest: int
    costs: Floats

    @classmethod
    def of(cls, class_sizes: Sequence[float], costs: Sequence[float]) -> "Stakes":
        """Of classes that are equally rare, the last is taken: 1 rather than 0."""
        rarest = len(class_sizes) - 1 - int(np.argmin(class_sizes[::-1]))
        return cls(rarest, np.array(costs or [1.0] * len(class_sizes)))


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    score: Callable[[Scored, Stakes], float]
    lower_is_better: bool
    by_row: Callable[[Scored, Stakes], Floats] | None = None
    """Each row's loss, if it is their mean. Otherwise a test part must have every class."""
    is_share: bool = True
    """Whether it runs from 0 to 1, and is shown as a percentage."""

    @classmethod
    def mean_of(
        cls, name: str, title: str, by_row: Callable[[Scored, Stakes], Floats], *, is_share: bool
    ) -> "Metric":
        def score(part: Scored, stakes: Stakes) -> float:
            return float(np.average(by_row(part, stakes), weights=part.weights))

        return cls(name, title, score, True, by_row, is_share)

    @property
    def bounds(self) -> Interval:
        return 0.0, 1.0 if self.is_share else math.inf

    @property
    def scale(self) -> int:
        return 100 if self.is_share else 1

    @property
    def heading(self) -> str:
        return self.title + " (%)" * self.is_share

    def number(self, value: float, digits: int = 1) -> str:
        return percent(value, digits) if self.is_share else f"{value:.{digits + 2}f}"

    def level(self, value: float) -> str:
        return self.number(value) + "%" * self.is_share

    def gap(self, difference: float) -> str:
        return self.number(difference) + " points" * self.is_share

    def span(self, interval: Interval | None) -> str:
        return " to ".join(map(self.number, interval or ()))


def _errors(part: Scored, _: Stakes) -> Floats:
    return np.asarray(part.truth != part.predicted, float)


def _costs(part: Scored, stakes: Stakes) -> Floats:
    return _errors(part, stakes) * stakes.costs[part.truth]


def _balanced_error(part: Scored, _: Stakes) -> float:
    true = np.bincount(part.truth, part.weights)
    wrong = np.bincount(part.truth, part.weights * (part.truth != part.predicted))
    return float(np.mean(wrong[true > 0] / true[true > 0]))


def _macro_f1(part: Scored, _: Stakes) -> float:
    truth, predicted, scores, weights = part
    true, said = (np.bincount(labels, weights, scores.shape[1]) for labels in (truth, predicted))
    right = np.bincount(truth, weights * (truth == predicted), scores.shape[1])
    return float(np.mean(2 * right[true > 0] / (true + said)[true > 0]))


def _auc(part: Scored, _: Stakes) -> float:
    """Each class against the rest, with a tie counting half."""
    areas = []
    for ours, others in (_by_score(part, k) for k in np.unique(part.truth)):
        above = ours.cumsum() - ours / 2
        areas.append(above @ others / (ours.sum() * others.sum()) if others.any() else 0.5)
    return float(np.mean(areas))


def _average_precision(part: Scored, stakes: Stakes) -> float:
    ours, others = _by_score(part, stakes.rarest)
    return float(ours @ (ours.cumsum() / (ours + others).cumsum()) / (ours.sum() or 1))


def _by_score(part: Scored, k: int) -> tuple[Floats, Floats]:
    """The weight of the class's rows and of the others, at each of its scores from the highest."""
    places = np.unique(-part.scores[:, k], return_inverse=True)[1]
    ours = part.weights * (part.truth == k)
    return totals(places, ours), totals(places, part.weights - ours)


def _log_losses(part: Scored, _: Stakes) -> Floats:
    """An estimator with no ``predict_proba`` has stored margins, which are taken as logits."""
    scores = part.scores.astype(float)
    if scores.min() < 0 or np.abs(scores.sum(axis=1) - 1).max() > 1e-3:
        scores = softmax(scores)
    own = scores[np.arange(len(scores)), part.truth].clip(_LEAST_PROBABILITY, 1)
    return np.asarray(-np.log(own))


ERROR = Metric.mean_of("error", "error", _errors, is_share=True)
COST = Metric.mean_of("cost", "cost per row", _costs, is_share=False)
METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        Metric("balanced-error", "balanced error", _balanced_error, lower_is_better=True),
        Metric("macro-f1", "macro F1", _macro_f1, lower_is_better=False),
        Metric("auc", "AUC", _auc, lower_is_better=False),
        Metric("average-precision", "average precision", _average_precision, lower_is_better=False),
        Metric.mean_of("log-loss", "log-loss", _log_losses, is_share=False),
        COST,
    )
}


def usual(*, has_costs: bool) -> Metric:
    """Costs make a model accept more errors on purpose, so the error would misjudge it."""
    return COST if has_costs else ERROR


def find(name: str) -> Metric:
    key = name.lower().replace("_", "-").replace(" ", "-")
    if key not in METRICS:
        raise InputError(f"There is no metric {name!r}. {suggest(key, METRICS)}")
    return METRICS[key]
