"""Compare methods across data sets, as Demšar (2006) recommends."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from bdra import statistics
from bdra.statistics import Floats
from bdra_scheduler.aggregate import Summary


@dataclass(frozen=True)
class Duel:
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


@dataclass(frozen=True)
class Friedman:
    chi_squared: float
    f: float
    """Iman and Davenport's less conservative form, which ``p`` is from."""
    p: float
    critical_difference: float
    """Nemenyi's: two mean ranks differ if they are further apart than this."""


@dataclass(frozen=True)
class Across:
    datasets: list[str]
    """Those on which every method has a result."""
    means: dict[str, float]
    ranks: dict[str, float]
    """Mean ranks, the best first."""
    duels: list[Duel]
    friedman: Friedman | None

    @property
    def can_decide(self) -> bool:
        """With fewer than six data sets, Wilcoxon's p cannot be under 0.05."""
        return len(self.datasets) >= 6

    def duel(self, one: str, other: str) -> Duel:
        return next(duel for duel in self.duels if {duel.a, duel.b} == {one, other})


def compare(summary: Summary) -> Across | None:
    """None unless at least two methods have results on the same two data sets."""
    names = [arm.name for arm in summary.plan.arms]
    datasets = [d.name for d in summary.plan.datasets if len(summary.on(d.name)) == len(names)]
    if len(datasets) < 2 or len(names) < 2:
        return None
    values = np.array([[method.value for method in summary.on(name)] for name in datasets])
    # Rounded, so that the order in which equal errors were added does not break their tie.
    losses = (values if summary.metric.lower_is_better else -values).round(12)
    ranks = stats.rankdata(losses, axis=1).mean(axis=0)
    return Across(
        datasets=datasets,
        means=dict(zip(names, values.mean(axis=0).tolist(), strict=True)),
        ranks={names[i]: float(ranks[i]) for i in np.argsort(ranks, kind="stable")},
        duels=_duels(summary, datasets, names, values, losses),
        friedman=friedman(ranks, len(datasets)) if len(names) > 2 else None,
    )


def friedman(mean_ranks: Floats, n: int) -> Friedman:
    k = len(mean_ranks)
    chi_squared = 12 * n / (k * (k + 1)) * float(((mean_ranks - (k + 1) / 2) ** 2).sum())
    room = n * (k - 1) - chi_squared
    f = (n - 1) * chi_squared / room if room > 1e-9 else math.inf
    # No p can be under the chance that all data sets agree, though F's approximation goes there.
    p = max(float(stats.f.sf(f, k - 1, (k - 1) * (n - 1))), math.exp((1 - n) * math.lgamma(k + 1)))
    q = float(stats.studentized_range.ppf(1 - statistics.LEVEL, k, math.inf)) / math.sqrt(2)
    return Friedman(chi_squared, f, p, q * math.sqrt(k * (k + 1) / (6 * n)))


def _duels(
    summary: Summary, datasets: list[str], names: list[str], values: Floats, losses: Floats
) -> list[Duel]:
    winners = {(pair.dataset, pair.a, pair.b): pair.winner for pair in summary.pairs}
    columns = list(combinations(range(len(names)), 2))
    gaps = [(losses[:, i] - losses[:, j]).round(12) for i, j in columns]
    p_values = [float(stats.wilcoxon(gap[gap != 0]).pvalue) if gap.any() else 1.0 for gap in gaps]
    duels = []
    for (i, j), gap, p, p_holm in zip(
        columns, gaps, p_values, statistics.holm(p_values), strict=True
    ):
        a, b = names[i], names[j]
        won = [winners.get((dataset, a, b)) for dataset in datasets]
        leader = a if (stats.rankdata(abs(gap)) * np.sign(gap)).sum() < 0 else b
        duels.append(
            Duel(
                a=a,
                b=b,
                wins=won.count(a),
                ties=won.count(None),
                losses=won.count(b),
                ahead=int((gap < 0).sum()),
                difference=float((values[:, i] - values[:, j]).mean()),
                p=p,
                p_holm=p_holm,
                winner=leader if p_holm < statistics.LEVEL else None,
            )
        )
    return duels
