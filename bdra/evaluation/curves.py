"""What a ranking means for decisions: gains by tenths, and each cut-off's counts and benefit."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from bdra.arrays import Floats
from bdra.evaluation.predictions import Predictions
from bdra.evaluation.ranking import Ranking

CUT_OFFS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95
_DRAWN = 400


class Gain(NamedTuple):
    share: float
    """Of the rows, from the highest score."""
    captured: float
    """The share of the class that those hold."""
    lift: float
    threshold: float
    """The lowest probability among them."""


class CutOff(NamedTuple):
    """What follows from flagging the rows with this probability or more."""

    threshold: float
    flagged: float
    """As a share of the rows."""
    precision: float | None
    recall: float
    cost: float
    """For each row. With no costs, it is the error."""
    net_benefit: float
    """Vickers and Elkin's: the hits for each row, less the false alarms times the odds."""


class Curves(NamedTuple):
    """The positive class against the others."""

    order: Ranking
    by_probability: Ranking
    costs: tuple[float, float] = (1.0, 1.0)
    """Of a miss, and of a false alarm."""

    @classmethod
    def of(cls, tested: Predictions) -> Self | None:
        """Different fits' scores are put in one order by their places in their own splits."""
        target = tested.target.classes
        ranking = Ranking.of(tested, target.positive)
        if not ranking.has_both:
            return None
        costs = costs_of(target.costs, target.positive)
        return cls(ranking.by_places(), ranking.pooled(), costs)

    @property
    def prevalence(self) -> float:
        return float(self.order.ours.sum() / self.order.rows.sum())

    def gains(self) -> list[Gain]:
        rows = self.by_probability.rows
        reached = rows.cumsum() / rows.sum()
        found = []
        for share in (tenth / 10 for tenth in range(1, 11)):
            captured = self.order.captured(share)
            threshold = self.by_probability.scores[reached.searchsorted(share - 1e-9)]
            found.append(Gain(share, captured, captured / share, float(threshold)))
        return found

    def cut_offs(self, thresholds: Iterable[float] = CUT_OFFS) -> list[CutOff]:
        ranking = self.by_probability
        cases, rows = float(ranking.ours.sum()), float(ranking.rows.sum())
        miss, false_alarm = self.costs
        found = []
        for threshold in thresholds:
            flagged = (-ranking.scores).searchsorted(-threshold, "right")
            hits, alarms = (
                float(ranking.ours[:flagged].sum()),
                float(ranking.others[:flagged].sum()),
            )
            found.append(
                CutOff(
                    threshold=threshold,
                    flagged=(hits + alarms) / rows,
                    precision=hits / (hits + alarms) if hits + alarms else None,
                    recall=hits / cases,
                    cost=(miss * (cases - hits) + false_alarm * alarms) / rows,
                    net_benefit=(hits - alarms * threshold / (1 - threshold)) / rows,
                )
            )
        return found

    def path(self) -> tuple[Floats, Floats]:
        """Return the weight of the class, and of the others, down to each of a few scores."""
        ranking = self.order.coarsened(_DRAWN)
        return np.r_[0, ranking.ours.cumsum()], np.r_[0, ranking.others.cumsum()]


def costs_of(by_class: tuple[float, ...], positive: int) -> tuple[float, float]:
    """Return what a miss and a false alarm cost. Only two classes' costs say that."""
    return (by_class[positive], by_class[1 - positive]) if len(by_class) == 2 else (1.0, 1.0)
