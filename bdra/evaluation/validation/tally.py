"""Sums over predicted rows, from which every metric follows. Those of separate shards add up."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy

from bdra.arrays import Bools, Floats, Ints, log_losses
from bdra.evaluation.ranking import Ranking
from bdra.evaluation.statistics import LEVEL, wilson
from bdra.evaluation.validation import figures
from bdra.evaluation.validation.figures import Figure

UNKNOWN = -1
"""In the place of a class that the model does not have."""
_BINS = 10


class Basis(NamedTuple):
    """What rows are judged by."""

    n_classes: int
    """0 for a number."""
    positive: int = 0
    costs: tuple[float, ...] = ()
    centre: float = 0.0
    unit: float = 1.0
    """A number is summed in these units from that centre, so that no digits are lost."""


class Judged(NamedTuple):
    """Some rows that have a label."""

    truth: Floats | Ints
    predicted: Floats | Ints
    scores: Floats
    """Each class's probability, or the ends of a number's range."""
    weights: Floats

    def take(self, rows: Ints | Bools) -> "Judged":
        return Judged._make(each[rows] for each in self)


class CalibrationBin(NamedTuple):
    share: float
    predicted: float
    observed: float


class Calibration(NamedTuple):
    intercept: Figure | None
    """With the slope held at 1: by how many logits, or units, the predictions are too low."""
    slope: Figure | None
    line_intercept: float | None
    """The one that goes with the slope."""
    bins: list[CalibrationBin]


@dataclass(frozen=True)
class Tally:
    basis: Basis
    rows: int
    names: tuple[str, ...]
    products: Floats
    """The weighted sums of the products of each two of the named values. The first is always 1."""
    squared_weights: float
    rankings: Mapping[int, Ranking]
    """By class. A number has one, in which a row's value is its share of the class."""

    @classmethod
    def of(cls, basis: Basis, judged: Judged) -> Self:
        weights = judged.weights
        if basis.n_classes:
            values = _of_classes(basis, judged)
            ranked = range(basis.n_classes) if basis.n_classes > 2 else [basis.positive]
            outcomes = {k: (judged.scores[:, k], judged.truth == k) for k in ranked}
        else:
            values = _of_numbers(basis, judged)
            outcomes = {0: (values["predicted"], values["true"])}
        table = np.array([np.ones(len(weights)), *values.values()])
        rankings = {
            k: Ranking.of_rows(scores, weights * shares, weights * (1 - shares))
            for k, (scores, shares) in outcomes.items()
        }
        products = (table * weights) @ table.T
        return cls(
            basis, len(weights), ("1", *values), products, float(weights @ weights), rankings
        )

    def __add__(self, other: "Tally") -> "Tally":
        return replace(
            self,
            rows=self.rows + other.rows,
            products=self.products + other.products,
            squared_weights=self.squared_weights + other.squared_weights,
            rankings={k: each.joined(other.rankings[k]) for k, each in self.rankings.items()},
        )

    def coarsened(self, scores: int) -> Self:
        """Return it with about so many distinct scores in all."""
        most = max(scores // len(self.rankings), 1000)
        return replace(
            self, rankings={k: each.coarsened(most) for k, each in self.rankings.items()}
        )

    def as_evidence(self) -> Self:
        """Scale relative weights to add up to the number of equal rows that would tell as much."""
        factor = self.n / self.squared_weights
        rankings = {
            k: each._replace(ours=factor * each.ours, others=factor * each.others)
            for k, each in self.rankings.items()
        }
        products = factor * self.products
        return replace(self, products=products, squared_weights=factor * self.n, rankings=rankings)

    @property
    def n(self) -> float:
        return float(self.products[0, 0])

    @property
    def ranking(self) -> Ranking:
        """Of the positive class."""
        return self.rankings[self.basis.positive]

    @property
    def has_one_class(self) -> bool:
        if self.basis.n_classes == 2:
            return not self.ranking.has_both
        return bool(self.basis.n_classes) and not any(r.has_both for r in self.rankings.values())

    def mean(self, name: str) -> float:
        return float(self.products[0, self.names.index(name)] / self.n)

    def covariance(self, one: str, other: str | None = None) -> float:
        other = other or one
        product = self.products[self.names.index(one), self.names.index(other)] / self.n
        covariance = float(product - self.mean(one) * self.mean(other))
        covariance *= self.n / max(self.n - 1, 1e-9)
        return max(covariance, 0) if one == other else covariance

    @cached_property
    def metrics(self) -> dict[str, Figure]:
        """Those that these rows can give, by name."""
        return self._class_metrics() if self.basis.n_classes else self._number_metrics()

    @cached_property
    def calibration(self) -> Calibration:
        ranking = self.ranking
        rows = ranking.rows
        tenths = ((rows.cumsum() - rows / 2) / rows.sum() * _BINS).astype(np.int64)
        tied = ranking.tied(tenths)
        *_, centre, unit = self.basis
        columns = (
            tied.rows / self.n,
            centre + unit * tied.scores,
            centre + unit * tied.ours / tied.rows,
        )
        bins = [CalibrationBin(*each) for each in np.array(columns).T[::-1].tolist()]
        if not self.basis.n_classes:
            return Calibration(self._shortfall(), *self._line(), bins)
        if not ranking.has_both:
            return Calibration(None, None, None, bins)
        line = figures.logistic_line(ranking, with_slope=True)
        intercept = self.level_of(self.basis.positive)
        if line is None:
            return Calibration(intercept, None, None, bins)
        return Calibration(intercept, line[1], line[0].value, bins)

    def level_of(self, label: int) -> Figure | None:
        """Return by how many logits a class's chances are too low."""
        ranking = self.rankings[label]
        line = figures.logistic_line(ranking, with_slope=False) if ranking.has_both else None
        return line[0] if line else None

    def _class_metrics(self) -> dict[str, Figure]:
        found = {"error": self._rate("error")}
        if usable := [each for each in self.rankings.values() if each.has_both]:
            # With many classes, the mean of the errors is the most that their mean's can be.
            error = np.mean([math.sqrt(figures.auc_variance(each)) for each in usable])
            fewest = min(min(each.ours.sum(), each.others.sum()) for each in usable)
            auc = np.mean([each.auc for each in usable])
            found["auc"] = Figure.of_share(float(auc), float(error), fewest)
        if self.ranking.has_both:
            found["average-precision"] = figures.average_precision(self.ranking)
            found["ks"] = figures.ks(self.ranking)
        losses = ["log-loss", "brier", "cost"] if self.basis.costs else ["log-loss", "brier"]
        return found | {name: self._loss(name) for name in losses}

    def _number_metrics(self) -> dict[str, Figure]:
        unit = self.basis.unit
        squared, absolute = self._loss("squared"), self._loss("absolute")
        found = {
            "rmse": _mapped(squared, lambda mean: unit * math.sqrt(mean)),
            "mae": _mapped(absolute, lambda mean: unit * mean),
        }
        variance = self.mean("true²") - self.mean("true") ** 2
        if variance > 1e-12:
            found["r2"] = self._explained(variance)
        found["bias"] = Figure.around(unit * self.mean("excess"), unit * self._error_of("excess"))
        if "held" in self.names:
            found["coverage"] = self._rate("held")
        return found

    def _explained(self, variance: float) -> Figure:
        """The interval is even in the logarithm of 1 - R², by the delta method."""
        squared = self.mean("squared")
        if not squared:
            return Figure(1.0, (1.0, 1.0))
        slopes = {
            "squared": 1 / squared,
            "true²": -1 / variance,
            "true": 2 * self.mean("true") / variance,
        }
        spread = sum(slopes[a] * slopes[b] * self.covariance(a, b) for a in slopes for b in slopes)
        reach = math.exp(min(self._t * math.sqrt(max(spread, 0) / self.n), 50))
        left = squared / variance
        return Figure(1 - left, (1 - left * reach, 1 - left / reach))

    def _shortfall(self) -> Figure:
        value, (low, high) = self.metrics["bias"]
        return Figure(-value, (-high, -low))

    def _line(self) -> tuple[Figure | None, float | None]:
        """Regress the true numbers on the predicted ones."""
        variance = self.covariance("predicted")
        if variance < 1e-12 or self.n <= 2:
            return None, None
        slope = self.covariance("predicted", "true") / variance
        left = max(self.covariance("true") - slope**2 * variance, 0)
        *_, centre, unit = self.basis
        intercept = (
            centre + unit * self.mean("true") - slope * (centre + unit * self.mean("predicted"))
        )
        return Figure.around(slope, math.sqrt(left / variance / (self.n - 2))), intercept

    def _rate(self, name: str) -> Figure:
        rate = min(self.mean(name), 1.0)
        return Figure(rate, wilson(rate, self.n))

    def _loss(self, name: str) -> Figure:
        """Losses are skewed, so the interval is even in their mean's logarithm."""
        mean = self.mean(name)
        reach = math.exp(min(self._t * self._error_of(name) / mean, 50)) if mean > 0 else 1.0
        return Figure(mean, (mean / reach, mean * reach))

    def _error_of(self, name: str) -> float:
        return math.sqrt(self.covariance(name) / self.n)

    @property
    def _t(self) -> float:
        return float(scipy.special.stdtrit(max(self.n - 1, 1), 1 - LEVEL / 2))


def _of_classes(basis: Basis, judged: Judged) -> dict[str, Floats]:
    """A class that the model does not have is one to which it gives no chance."""
    truth = judged.truth.astype(np.int64)
    scores = np.c_[judged.scores, np.zeros(len(truth))]
    own = scores[np.arange(len(truth)), truth]
    errors = 1.0 * (truth != judged.predicted)
    brier = (scores**2).sum(axis=1) - 2 * own + 1
    return {
        "error": errors,
        "cost": errors * np.array([*(basis.costs or [1] * basis.n_classes), 1])[truth],
        "log-loss": log_losses(scores, truth),
        "brier": brier / 2 if basis.n_classes == 2 else brier,
    }


def _of_numbers(basis: Basis, judged: Judged) -> dict[str, Floats]:
    true, predicted = ((each - basis.centre) / basis.unit for each in judged[:2])
    values = {
        "true": true,
        "true²": true**2,
        "predicted": predicted,
        "excess": predicted - true,
        "squared": (predicted - true) ** 2,
        "absolute": np.abs(predicted - true),
    }
    if judged.scores.size:
        low, high = judged.scores.T
        values["held"] = 1.0 * ((low <= judged.truth) & (judged.truth <= high))
    return values


def _mapped(figure: Figure, rising: Callable[[float], float]) -> Figure:
    low, high = map(rising, figure.ci)
    return Figure(rising(figure.value), (low, high))
