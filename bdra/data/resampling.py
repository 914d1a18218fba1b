"""Which rows a split holds out, or a sample takes. Only the seed and the iteration decide it."""

from dataclasses import replace
from enum import IntEnum
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.target import Target
from bdra.parameters import Parameters
from bdra.reading.sampling import rate_of_one

LATEST = 0.25
CUTS = 5
WHOLE_RARE_ROWS = 1500
"""Up to so many, a sample of any size has all the rows of the rare classes."""
_MOST_VALIDATED = 10_000


class Use(IntEnum):
    """Each use of randomness has a stream of its own."""

    SPLIT = 0
    ESTIMATOR = 1
    SEARCH = 2
    SAMPLE = 3
    BOOTSTRAP = 4


class Resampling(Parameters):
    kind: Literal["holdout", "kfold", "loo"] = "holdout"
    repeats: int = Field(30, ge=1, le=1_000_000)
    test_fraction: float = Field(0.1, gt=0, lt=1)
    folds: int = Field(10, ge=2)
    stratify: bool = True

    def identity(self) -> dict[str, object]:
        """What decides split i. ``repeats`` does not, so raising it keeps the splits there are."""
        return self.model_dump(include={"kind", *KEYS[self.kind]} - {"repeats"})

    def n_splits(self, data: Dataset) -> int:
        if data.periods is not None:
            return int(data.periods.max())
        if data.fixed_test_rows or self.kind == "holdout":
            return self.repeats
        return self.repeats * self.folds if self.kind == "kfold" else data.n_groups

    def held_out(self, data: Dataset, seed: int, iteration: int) -> NDArray[np.bool_]:
        """For each row, whether it is in the test part."""
        if data.fixed_test_rows:
            return np.arange(len(data), 0, -1) <= data.fixed_test_rows
        if data.periods is not None:
            return _period(data.periods, data.groups, iteration + 1)
        if self.kind == "loo":
            return np.asarray(data.groups == iteration)
        strata = data.target.strata if self.stratify else np.zeros(len(data), np.int64)
        if self.kind == "kfold":
            repeat, fold = divmod(iteration, self.folds)
            folds = deal(data.groups, strata, self.folds, stream(seed, repeat, Use.SPLIT))
            return np.asarray(folds == fold)
        n_test = min(max(round(self.test_fraction * data.n_groups), 1), data.n_groups - 1)
        return draw(data.groups, strata, n_test, stream(seed, iteration, Use.SPLIT))


KEYS = {
    "holdout": ("repeats", "test_fraction", "stratify"),
    "kfold": ("repeats", "folds", "stratify"),
    "loo": (),
}
"""The settings that each kind of resampling takes."""


def periods_of(order: Ints) -> Ints:
    """Cut the latest quarter of the rows into periods 1 to `CUTS`. Earlier rows are period 0.

    ``order`` is each row's place among the distinct times. Rows of one time stay together, so
    there are fewer periods if there are few times.
    """
    before = np.bincount(order).cumsum()[:-1] / len(order)
    if not len(before):
        return np.zeros(len(order), np.int64)
    wanted = np.linspace(1 - LATEST, 1, CUTS, endpoint=False)
    last_times = np.unique([np.abs(before - share).argmin() for share in wanted])
    return np.asarray(np.searchsorted(last_times, order))


def _period(periods: Ints, groups: Ints, period: int) -> NDArray[np.bool_]:
    """Mark a period's rows. If their groups have most earlier rows, half are left to learn from."""
    rows = periods == period
    tested = np.unique(groups[rows])
    if np.isin(groups[periods < period], tested).mean() > 0.5:
        rows &= np.isin(groups, np.roll(tested, period)[::2])
    return np.asarray(rows)


def stream(seed: int, iteration: int, use: Use) -> np.random.PCG64:
    """NumPy promises the same raw numbers in every version, which it does not for `Generator`."""
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(iteration, use)))


def random_state(seed: int, iteration: int) -> int:
    """For an estimator whose own is not set."""
    return int(stream(seed, iteration, Use.ESTIMATOR).random_raw()) % 2**32


def draw(groups: Ints, strata: Ints, n: int, random: np.random.PCG64) -> NDArray[np.bool_]:
    """Mark the rows of ``n`` groups, at even steps along the line-up from a random start.

    Every group has the same chance, and each stratum gets its share to within one.
    """
    order = _line_up(groups, strata, random)
    start = int(random.random_raw()) % len(order)
    return np.isin(groups, order[(start + np.arange(n) * len(order)) // n])


def deal(groups: Ints, strata: Ints, n_folds: int, random: np.random.PCG64) -> Ints:
    """Each row's fold, dealing the line-up out in turn."""
    return np.argsort(_line_up(groups, strata, random))[groups] % n_folds


def training_part(data: Dataset, held_out: Bools, most_rows: int | None, seed: int) -> Dataset:
    """Return the rows that a split learns from, or a sample of them."""
    rows = data.training_rows(held_out)
    taken, target = sample(data.target.take(rows), most_rows or len(rows), seed)
    return replace(data.take(rows[taken]), target=target)


def sample(target: Target, rows: int, seed: int) -> tuple[Ints, Target]:
    """Draw about so many rows. Returns them, with their target. A larger sample holds a smaller.

    A rare class is kept whole. Each of the other rows then stands for those that were left out, so
    that a probability is still a rate.
    """
    if len(target) <= rows:
        return np.arange(len(target)), target
    strata = target.strata
    sizes = np.bincount(strata)
    rates = _sampling_rates(sizes, target.rare, rows)
    order = np.lexsort((stream(seed, 0, Use.SAMPLE).random_raw(len(target)), strata))
    places = np.empty(len(target), np.int64)
    places[order] = np.arange(len(target)) - (sizes.cumsum() - sizes)[strata[order]]
    taken = np.flatnonzero(places < (rates * sizes).round(6)[strata])
    own_rates = rates[strata[taken]]
    if np.ptp(own_rates) == 0:
        return taken, target.take(taken)
    return taken, target.take(taken).standing_for(rate_of_one(rates, sizes) / own_rates)


def _sampling_rates(sizes: Ints, rare: Bools, rows: int) -> Floats:
    """Return the share to take of each stratum. The rare ones get half of the room, or more."""
    n_rare = sizes[rare].sum()
    taken = min(n_rare, max(rows / 2, WHOLE_RARE_ROWS))
    others = max(rows - taken, rows / 2)
    return np.where(rare, taken / max(n_rare, 1), min(others / max(sizes[~rare].sum(), 1), 1))


def for_validation(strata: Ints, seed: int) -> Bools:
    """Mark the training rows by which a fit judges itself. No stratum loses its last row."""
    n = min(max(len(strata) // 10, 1), _MOST_VALIDATED)
    marks = draw(np.arange(len(strata)), strata, n, stream(seed, 0, Use.SEARCH))
    marks[np.unique(strata, return_index=True)[1]] = False
    return marks


def in_sample(first: int, n_rows: int, rates: Floats | float) -> NDArray[np.bool_]:
    """Mark a sample of the rows numbered from ``first``, each with the chance in ``rates``.

    A row's lot depends on its number alone, so the sample is the same however the rows are sharded.
    """
    return np.asarray(pd.util.hash_array(np.arange(first, first + n_rows)) / 2.0**64 <= rates)


def _line_up(groups: Ints, strata: Ints, random: np.random.PCG64) -> Ints:
    """The groups in random order within each stratum. A group's is that of its first row."""
    _, first_rows = np.unique(groups, return_index=True)
    return np.lexsort((random.random_raw(len(first_rows)), strata[first_rows]))
