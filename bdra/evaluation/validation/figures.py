"""Figures with their intervals, from a ranking of any number of rows."""

import math
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
import scipy

from bdra.arrays import Floats
from bdra.evaluation.ranking import Ranking
from bdra.evaluation.statistics import LEVEL, RESAMPLES, Interval, wilson

Z = NormalDist().inv_cdf(1 - LEVEL / 2)
SUREST = 1e-6
"""A probability is held so far from 0 and 1, where its logit is needed."""
_RESAMPLED_SCORES = 500


class Figure(NamedTuple):
    value: float
    ci: Interval

    @classmethod
    def around(cls, value: float, error: float) -> Self:
        return cls(value, (value - Z * error, value + Z * error))

    @classmethod
    def of_share(cls, value: float, error: float, n: float) -> Self:
        """The interval is even in logits. With no spread to go by, it is Wilson's over ``n``."""
        if not (1e-9 < value < 1 - 1e-9 and error > 0):
            return cls(value, wilson(min(max(value, 0), 1), n))
        reach = Z * error / (value * (1 - value))
        low, high = scipy.special.expit(scipy.special.logit(value) + np.array([-reach, reach]))
        return cls(value, (float(low), float(high)))

    def excludes(self, value: float) -> bool:
        return not self.ci[0] <= value <= self.ci[1]


def auc_variance(ranking: Ranking) -> float:
    """DeLong's."""
    auc = ranking.auc
    variance = 0.0
    for own, rest, reverse in (
        (ranking.ours, ranking.others, True),
        (ranking.others, ranking.ours, False),
    ):
        above = (rest.cumsum() - rest / 2) / rest.sum()
        placements = 1 - above if reverse else above
        variance += own @ (placements - auc) ** 2 / (own.sum() * max(own.sum() - 1, 1))
    return float(variance)


def average_precision(ranking: Ranking) -> Figure:
    """The variance is the infinitesimal jackknife's."""
    value = ranking.average_precision
    flagged = ranking.rows.cumsum()
    precisions = ranking.ours.cumsum() / flagged

    def from_here_down(values: Floats) -> Floats:
        return values[::-1].cumsum()[::-1]

    by_another = -from_here_down(ranking.ours * precisions / flagged)
    by_a_case = precisions - value + from_here_down(ranking.ours / flagged) + by_another
    cases = float(ranking.ours.sum())
    error = math.sqrt(ranking.ours @ by_a_case**2 + ranking.others @ by_another**2) / cases
    return Figure.of_share(value, error, cases)


def ks(ranking: Ranking) -> Figure:
    """Return the widest gap between the two classes' distributions of the score.

    The widest of many gaps is too wide by chance, so the interval is lowered by a bootstrap's bias.
    """
    value = float(_widest_gap(ranking.ours, ranking.others))
    coarse = ranking.coarsened(_RESAMPLED_SCORES)
    random = np.random.RandomState(0)
    drawn = random.poisson([coarse.ours, coarse.others], (RESAMPLES, 2, len(coarse.ours))).astype(
        float
    )
    resampled = _widest_gap(drawn[:, 0], drawn[:, 1])
    bias = float(resampled.mean() - _widest_gap(coarse.ours, coarse.others))
    low, high = Figure.around(value - bias, float(resampled.std())).ci
    if low == high:
        low, high = wilson(value, min(ranking.ours.sum(), ranking.others.sum()))
    return Figure(value, (min(max(low, 0), value), max(min(high, 1), value)))


def _widest_gap(ours: Floats, others: Floats) -> Floats:
    shares = [n.cumsum(-1) / np.maximum(n.sum(-1, keepdims=True), 1e-300) for n in (ours, others)]
    return np.asarray(np.abs(shares[0] - shares[1]).max(axis=-1))


def logistic_line(ranking: Ranking, *, with_slope: bool) -> list[Figure] | None:
    """Regress the class on the logit of its probability. Return the intercept, and any slope.

    Without a slope, that is held at 1. Returns None if the rows do not settle them.
    """
    logits = scipy.special.logit(ranking.scores.clip(SUREST, 1 - SUREST))
    design = np.array([np.ones(len(logits)), logits][: 1 + with_slope])
    offset = 0 if with_slope else logits
    weights = np.zeros(len(design))
    for _ in range(100):
        chances = scipy.special.expit(weights @ design + offset)
        information = (design * ranking.rows * chances * (1 - chances)) @ design.T
        if not information.any() or np.linalg.cond(information) > 1e12:
            return None
        step = np.linalg.solve(information, design @ (ranking.ours - ranking.rows * chances))
        weights += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-10:
            errors = np.sqrt(np.linalg.inv(information).diagonal())
            return [*map(Figure.around, weights.tolist(), errors.tolist())]
    return None
