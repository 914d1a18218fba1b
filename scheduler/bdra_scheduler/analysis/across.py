"""Compare methods across data sets, as Demšar (2006) recommends."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import scipy  # Its parts load on first use.

from bdra.arrays import Floats
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import LEVEL, Friedman, friedman, holm
from bdra_scheduler.analysis.aggregate import Summary

_MOST_PERMUTED = 13
"""SciPy tries every pattern of signs for so many data sets, and draws them at random for more."""


@dataclass(frozen=True)
class PairAcross:
    """Two methods. A win is a data set on which the paired test found ``a`` better."""

    a: str
    b: str
    wins: int
    ties: int
    losses: int
    ahead: int
    """The data sets on which the mean of ``a`` is better, with or without evidence."""
    difference: float
    p: float
    """Of Wilcoxon's signed ranks on the data sets' means."""
    p_holm: float
    winner: str | None

    def record(self, name: str) -> tuple[int, int, int]:
        """Return the wins, ties and losses of this one of the two."""
        counts = self.wins, self.ties, self.losses
        return counts if name == self.a else counts[::-1]


@dataclass(frozen=True)
class Across:
    metric: Metric
    """The report's or, if that is in each target's own units, its share of a guess's RMSE."""
    datasets: list[str]
    """Those on which every method has a result."""
    means: dict[str, float]
    dimensions: dict[str, float]
    """The mean number of columns that each method went by."""
    ranks: dict[str, float]
    """Mean ranks, the best first."""
    pairs: list[PairAcross]
    friedman: Friedman | None

    @property
    def can_decide(self) -> bool:
        """With fewer than six data sets, Wilcoxon's p cannot be under 0.05."""
        return len(self.datasets) >= 6

    @property
    def cliques(self) -> list[tuple[int, int]]:
        """The longest runs of ``ranks`` that Nemenyi's test cannot tell apart: first and last."""
        ranks = list(self.ranks.values())
        reach = self.friedman.critical_difference if self.friedman else 0
        places = range(len(ranks))
        ends = {max(j for j in places if ranks[j] - ranks[i] <= reach): i for i in reversed(places)}
        return sorted((start, end) for end, start in ends.items() if start < end)

    def pair(self, one: str, other: str) -> PairAcross:
        return next(pair for pair in self.pairs if {pair.a, pair.b} == {one, other})


def compare(summary: Summary) -> Across | None:
    """Return None unless at least two methods have results on the same two data sets."""
    names = [method.name for method in summary.plan.methods]
    datasets = [d.name for d in summary.plan.datasets if len(summary.on(d.name)) == len(names)]
    if len(datasets) < 2 or len(names) < 2:
        return None
    values = np.array([[method.value for method in summary.on(name)] for name in datasets])
    metric = summary.metric
    if metric.is_in_units:
        values /= [[summary.on(name)[0].data.guessed_error or 1] for name in datasets]
        metric = replace(metric, title=f"relative {metric.title}")
    used = np.mean([[method.n_used for method in summary.on(name)] for name in datasets], axis=0)
    # Rounded, so that the order in which equal errors were added does not break their tie.
    losses = (summary.metric.sign * values).round(12)
    ranks = scipy.stats.rankdata(losses, axis=1).mean(axis=0)
    return Across(
        metric=metric,
        datasets=datasets,
        means=dict(zip(names, values.mean(axis=0).tolist(), strict=True)),
        dimensions=dict(zip(names, used.tolist(), strict=True)),
        ranks={names[i]: float(ranks[i]) for i in np.argsort(ranks, kind="stable")},
        pairs=_pairs(summary, datasets, names, values, losses),
        friedman=friedman(ranks, len(datasets)) if len(names) > 2 else None,
    )


def _pairs(
    summary: Summary, datasets: list[str], names: list[str], values: Floats, losses: Floats
) -> list[PairAcross]:
    winners = {(pair.dataset, pair.a, pair.b): pair.winner for pair in summary.pairs}
    columns = list(combinations(range(len(names)), 2))
    gaps = [(losses[:, i] - losses[:, j]).round(12) for i, j in columns]
    gaps = [_with_even_ties(gap) for gap in gaps]
    p_values = [_wilcoxon(gap) for gap in gaps]
    pairs = []
    for (i, j), gap, p, p_holm in zip(columns, gaps, p_values, holm(p_values), strict=True):
        a = names[i]
        b = names[j]
        won = [winners.get((dataset, a, b)) for dataset in datasets]
        leader = a if (scipy.stats.rankdata(abs(gap)) * np.sign(gap)).sum() < 0 else b
        pairs.append(
            PairAcross(
                a=a,
                b=b,
                wins=won.count(a),
                ties=won.count(None),
                losses=won.count(b),
                ahead=int((gap < 0).sum()),
                difference=float((values[:, i] - values[:, j]).mean()),
                p=p,
                p_holm=p_holm,
                winner=leader if p_holm < LEVEL else None,
            )
        )
    return pairs


def _with_even_ties(gaps: Floats) -> Floats:
    """Leave out one of an odd number of ties, so that the rest can be split evenly."""
    ties = np.flatnonzero(gaps == 0)
    return np.delete(gaps, ties[0]) if len(ties) % 2 else gaps


def _wilcoxon(gaps: Floats) -> float:
    """Return the signed ranks' p. Each side gets half of the ties' ranks (Demšar, 3.1.3)."""
    if not gaps.any():
        return 1.0
    is_small_with_ties = len(gaps) <= _MOST_PERMUTED and not gaps.all()
    method = scipy.stats.PermutationMethod() if is_small_with_ties else "auto"
    return float(scipy.stats.wilcoxon(gaps, zero_method="zsplit", method=method).pvalue)
