"""The same figures for each value of a column, and which groups differ beyond noise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.evaluation.validation import figures
from bdra.evaluation.validation.tally import Tally
from bdra.messages import Option
from bdra.methods.adrs.feature import short
from bdra.models.inputs import SAMPLE_ROWS, Spread
from bdra.reading.schema import kind_of

MOST_GROUPS = 200
MISSING = "(missing)"
FALSE_ALARMS = 0.01
"""The chance that any group is named where none differs."""
_FEW_NUMBERS = 20
"""A column with more is cut into ranges."""
_PERIODS = {"D": 14, "W": 18, "M": 24, "Q": 24, "Y": MOST_GROUPS}
"""The first of these is taken that the dates span no more of than so many."""
_FEWEST_ROWS = 30
_FEWEST_CASES = 10
"""Of each class. With fewer, a normal test would name too many groups."""


@dataclass(frozen=True)
class Group:
    value: str
    rows: int
    flagged: int
    """The rows that are given the positive class."""
    tally: Tally | None
    """Of those that have a label."""

    def __add__(self, other: "Group") -> "Group":
        both = self.tally + other.tally if self.tally and other.tally else self.tally or other.tally
        return Group(self.value, self.rows + other.rows, self.flagged + other.flagged, both)


class Gap(NamedTuple):
    group: str
    metric: str
    own: float
    others: float


class Grouping:
    """It is given a column a shard at a time. The first shard settles a number's ranges."""

    def __init__(self) -> None:
        self._groups: dict[Any, Group] = {}
        self._ranges: Spread | None = None
        self._period = "D"
        self._is_settled = False

    def keys(self, column: pd.Series) -> tuple[Ints, list[object]]:
        """Return each row's place among the groups that these rows have, and those groups' keys."""
        kind = kind_of(column)
        if kind == "numbers" and not self._is_settled and column.nunique() > _FEW_NUMBERS:
            self._ranges = Spread.of(column.iloc[:: len(column) // SAMPLE_ROWS + 1])
        self._is_settled |= bool(column.notna().any())
        if self._ranges:
            column = pd.Series(
                np.where(column.isna(), np.nan, self._ranges.bins[1][self._ranges.slots(column)])
            )
        elif kind == "dates":
            column = self._periods_of(column)
        places, found = pd.factorize(column)
        keys: list[object] = [*found, None]
        if len({*keys, *self._groups}) > MOST_GROUPS + 1:
            raise InputError(
                Option("by", subject=True),
                f" takes up to {MOST_GROUPS} groups, and that column has more values. Name "
                "another, or join its values into fewer.",
            )
        return np.where(places < 0, len(found), places), keys

    def add(self, key: object, group: Group, most_scores: int) -> None:
        if key in self._groups:
            group = self._groups[key] + group
        tally = group.tally and group.tally.coarsened(most_scores // (len(self._groups) + 1))
        self._groups[key] = replace(group, tally=tally)

    def groups(self) -> list[Group]:
        """Return them in order, with the rows that lack a value last."""
        if dated := [key for key in self._groups if isinstance(key, pd.Period)]:
            first, last = min(dated), max(dated)
            longer = [*_PERIODS][[*_PERIODS].index(self._period) :]
            fitting = (p for p in longer if (last.asfreq(p) - first.asfreq(p)).n < _PERIODS[p])
            self._regroup(next(fitting, "Y"))
        keys = sorted(key for key in self._groups if key is not None)
        found = [replace(self._groups[key], value=self._name(key)) for key in keys]
        return (
            [*found, replace(self._groups[None], value=MISSING)] if None in self._groups else found
        )

    def _periods_of(self, column: pd.Series) -> pd.Series:
        """Go by days while they are few, since they can be joined into any other period."""
        for period in "DMY"["DMY".index(self._period) :]:
            self._regroup(period)
            periods = column.dt.to_period(period)
            if len({*periods.dropna().unique(), *self._groups}) <= MOST_GROUPS:
                break
        return periods

    def _regroup(self, period: str) -> None:
        if period == self._period:
            return
        self._period = period
        finer, self._groups = self._groups, {}
        for key, group in finer.items():
            coarse = key.asfreq(period) if isinstance(key, pd.Period) else key
            self._groups[coarse] = self._groups[coarse] + group if coarse in self._groups else group

    def _name(self, key: object) -> str:
        if isinstance(key, pd.Period):
            return f"week of {key.start_time.date()}" if self._period == "W" else str(key)
        if isinstance(key, float):
            return self._ranges.bins[0][int(key)] if self._ranges else short(float(key))
        return str(key)


def gaps(groups: Sequence[Group]) -> list[Gap]:
    """Test each group against the others, with Bonferroni's correction over all the tests."""
    tallies = {each.value: each.tally for each in groups if each.tally}
    if len(tallies) < 2:
        return []
    whole = reduce(add, tallies.values())
    tests = [*(_of_classes if whole.basis.n_classes else _of_numbers)(tallies, whole)]
    # Of two groups, each one's test is the other's.
    n_tests = len(tests) if len(tallies) > 2 else len({gap.metric for _, gap in tests})
    return [gap for p, gap in tests if p * n_tests < FALSE_ALARMS]


def _of_classes(tallies: dict[str, Tally], whole: Tally) -> Iterator[tuple[float, Gap]]:
    """The error is tested by Fisher's exact test, and the AUC by DeLong's variance."""
    n_all, wrong_all = round(whole.n), round(whole.n * whole.mean("error"))
    for name, tally in tallies.items():
        n = min(round(tally.n), n_all)
        wrong = round(n * tally.mean("error"))
        chance = scipy.stats.hypergeom(n_all, wrong_all, n)
        others = (wrong_all - wrong) / max(n_all - n, 1)
        p = 2 * min(chance.cdf(wrong), chance.sf(wrong - 1))
        yield p, Gap(name, "error", tally.mean("error"), others)
    if whole.basis.n_classes != 2 or not whole.ranking.has_both:
        return
    rankings = {name: tally.ranking for name, tally in tallies.items()}
    sizes = {name: (each.ours.sum(), each.others.sum()) for name, each in rankings.items()}
    usable = [name for name in rankings if min(sizes[name]) >= _FEWEST_CASES]
    if len(usable) < 2:
        return
    # A group that does well by chance has a small variance too, so that of all rows is the least.
    usual = figures.auc_variance(whole.ranking) / (
        1 / whole.ranking.ours.sum() + 1 / whole.ranking.others.sum()
    )
    aucs = np.array([rankings[name].auc for name in usable])
    precisions = 1 / np.array(
        [
            max(
                figures.auc_variance(rankings[n]),
                usual * (1 / sizes[n][0] + 1 / sizes[n][1]),
                1e-12,
            )
            for n in usable
        ]
    )
    for place, name in enumerate(usable):
        rest = np.delete(precisions, place)
        others = float(np.delete(aucs, place) @ rest / rest.sum())
        z = (aucs[place] - others) / math.sqrt(1 / precisions[place] + 1 / rest.sum())
        yield _two_sided(z), Gap(name, "auc", float(aucs[place]), others)


def _of_numbers(tallies: dict[str, Tally], whole: Tally) -> Iterator[tuple[float, Gap]]:
    for name, tally in tallies.items():
        n_others = whole.n - tally.n
        if min(tally.n, n_others) < _FEWEST_ROWS:
            continue
        for metric, value in (("mae", "absolute"), ("bias", "excess")):
            own = tally.mean(value)
            others = (whole.n * whole.mean(value) - tally.n * own) / n_others
            usual = whole.covariance(value)
            variance = max(tally.covariance(value), usual) / tally.n + usual / n_others
            unit = whole.basis.unit
            z = (own - others) / math.sqrt(variance or 1)
            yield _two_sided(z), Gap(name, metric, unit * own, unit * others)


def _two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
