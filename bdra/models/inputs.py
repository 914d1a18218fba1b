"""The columns that a model needs, as training knew them, and whether new rows have moved."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from bdra.arrays import Bools, Ints
from bdra.data import columns
from bdra.data.resampling import in_sample
from bdra.methods.adrs.feature import short
from bdra.reading.names import listed
from bdra.reading.schema import kind_of
from bdra.stored import Indices, Stored, Vector, require

SAMPLE_ROWS = 10_000
PLAIN = 0.25
"""The share of rows that must have moved."""
_CHANCE = 2.2
"""Kolmogorov and Smirnov's bound, which chance passes about once in 10,000."""
_CATEGORIES = 20
_SMALLEST_BIN = 0.05
_NEW_CATEGORIES = 0.002
_MOST_TOLD = 5


class Spread(Stored):
    cuts: Vector = np.empty(0)
    """Of numbers: the least, the deciles and the greatest."""
    categories: tuple[str, ...] = ()
    """The commonest."""
    rows: Indices
    """Those below, at and above each cut, or with each category and any other; then missing."""

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if columns.is_numeric(column):
            numbers = columns.as_numbers(column)
            finite = np.sort(numbers[np.isfinite(numbers)])
            if not len(finite):
                finite = np.zeros(1)
            cuts = np.unique(finite[np.arange(11) * (len(finite) - 1) // 10])
            return cls(
                cuts=cuts, rows=np.bincount(_by_cuts(numbers, cuts), minlength=2 * len(cuts) + 2)
            )
        names = columns.categories_in(column)
        rows = np.bincount(_by_category(column, names), minlength=len(names) + 2)
        commonest = np.argsort(-rows[:-2], kind="stable")[:_CATEGORIES]
        others = rows[:-1].sum() - rows[commonest].sum()
        categories = tuple(names[place] for place in commonest)
        return cls(categories=categories, rows=np.r_[rows[commonest], others, rows[-1]])

    @property
    def typical(self) -> float | None:
        """The size of its numbers: the median of the cuts that are not 0."""
        return float(np.median(np.abs(self.cuts[self.cuts != 0]))) if self.cuts.any() else None

    def count(self, column: pd.Series) -> Ints:
        """Count new rows as ``rows`` was counted. Those of separate shards add up."""
        return np.bincount(self.slots(column), minlength=len(self.rows))

    def slots(self, column: pd.Series) -> Ints:
        """Return each value's place in ``rows``."""
        if len(self.cuts):
            return _by_cuts(columns.as_numbers(column), self.cuts)
        return _by_category(column, self.categories)

    @property
    def middle(self) -> float | str | None:
        """The median or the commonest category. None if most values are missing."""
        if 2 * self.rows[-1] > self.rows.sum():
            return None
        return self._median if len(self.cuts) else self.categories[0]

    @property
    def usual(self) -> tuple[float, float]:
        """Of numbers: the ends of what is not far outside them.

        Each lies as far beyond the range as that end is from the median, or at least half of the
        range. Numbers that are all above 0 go by their ratios at the lower end.
        """
        least, most = float(self.cuts[0]), float(self.cuts[-1])
        middle = self._median
        half = most / 2 - least / 2
        low = least - max(middle - least, half)
        if least > 0:
            low = max(low, least * min(least / middle, math.sqrt(least / most)))
        return max(low, 0) if least == 0 else low, most + max(most - middle, half)

    @property
    def _median(self) -> float:
        slot = self.rows[:-1].cumsum().searchsorted(self.rows[:-1].sum() / 2)
        return float(self.cuts[min(slot // 2, len(self.cuts) - 1)])

    @property
    def bins(self) -> tuple[list[str], Ints]:
        """Join the slots into ranges of about a tenth of the rows. Their names, and each slot's."""
        if not len(self.cuts):
            return [*self.categories, "any other", "missing"], np.arange(len(self.rows))
        least = _SMALLEST_BIN * self.rows[:-1].sum()
        starts = [0]
        for slot in range(1, len(self.rows) - 1):
            before = self.rows[starts[-1] : slot].sum()
            is_heaped = slot % 2 and self.rows[slot] >= least
            has_enough = min(before, self.rows[slot:-1].sum()) >= least
            if (has_enough and (slot % 2 or self.rows[slot - 1] >= least)) or (
                is_heaped and before >= least / 5
            ):
                starts.append(slot)
        names = [self._range(start, end) for start, end in pairwise([*starts, len(self.rows) - 1])]
        of_slot = np.searchsorted(starts, np.arange(len(self.rows) - 1), "right") - 1
        return [*names, "missing"], np.r_[of_slot, len(starts)]

    def _range(self, start: int, end: int) -> str:
        """Name the slots from ``start`` to before ``end``."""
        cuts = [f"{cut:.6g}" for cut in self.cuts]
        occupied = [slot for slot in range(start, end) if self.rows[slot]]
        if len(occupied) == 1 and occupied[0] % 2:
            return cuts[occupied[0] // 2]
        bounds = []
        if start:
            bounds.append(f"{'from' if start % 2 else 'over'} {cuts[(start - 1) // 2]}")
        if end < len(self.rows) - 1:
            bounds.append(f"{'under' if end % 2 else 'up to'} {cuts[(end - 1) // 2]}")
        return ", ".join(bounds) or "filled in"

    def warning(self, name: str, rows: Ints) -> str | None:
        """Return a warning if the rows with these counts are unlike training's beyond chance."""
        if not rows.any():
            return None
        now = rows / rows.sum()
        then = self.rows / self.rows.sum()
        noise = math.sqrt(1 / rows.sum() + 1 / self.rows.sum())
        parts = self._parts()
        words = max(parts, key=lambda each: round((now - then)[parts[each]].sum(), 9))
        if len(self.cuts):
            moved = (now - then)[parts[words]].sum()
            chance = _CHANCE * noise
        else:
            moved = np.abs(now - then).sum() / 2
            chance = (_CHANCE + math.sqrt(len(now)) / 4) * noise
        if moved < max(PLAIN, chance):
            return None
        return (
            f"The values of {name!r} have moved since training: {now[parts[words]].sum():.0%} of "
            f"these rows are {words}, against {then[parts[words]].sum():.0%} then. Check the "
            "column and its unit. If the change is real, train again on newer rows."
        )

    def _parts(self) -> dict[str, slice]:
        parts = {"missing": slice(-1, None)}
        for place, cut in enumerate(map(short, self.cuts.tolist())):
            parts[f"below {cut}"] = slice(2 * place + 1)
            parts[f"above {cut}"] = slice(2 * place + 2, -1)
        if len(self.cuts):
            return parts | {"filled in": slice(-1)}
        names = [*map(repr, self.categories), "of rare or new categories"]
        return parts | {name: slice(place, place + 1) for place, name in enumerate(names)}

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(all(low < high for low, high in pairwise(self.cuts)), "cuts must rise")
        fits = len(self.rows) == (2 * len(self.cuts) or len(self.categories)) + 2
        require(fits and self.rows.min() >= 0 and self.rows.any(), "the rows do not match")
        return self


class InputColumn(Stored):
    name: str
    numeric: bool
    categories: tuple[str, ...] = ()
    spread: Spread | None = None

    @classmethod
    def of(cls, sample: pd.Series, categories: Sequence[str]) -> Self:
        if kind_of(sample) in ("dates", "text"):  # Their values are always new.
            return cls(name=sample.name, numeric=False)
        spread = Spread.of(sample)
        numeric = bool(len(spread.cuts))
        return cls(name=sample.name, numeric=numeric, categories=categories, spread=spread)

    @classmethod
    def of_sample(cls, sample: pd.Series) -> Self:
        """For a sample of shards, whose type has the categories of all rows."""
        return cls.of(sample, [*getattr(sample.dtype, "categories", ())])

    @cached_property
    def usual(self) -> tuple[float, float]:
        """Of numbers. With no spread or no value in training, any number is."""
        spread = self.spread
        is_known = spread and len(spread.cuts) and spread.rows[:-1].any()
        return spread.usual if spread and is_known else (-math.inf, math.inf)

    @cached_property
    def expects_new_categories(self) -> bool:
        """By Good and Turing's estimate: the share of the rows whose category no other had."""
        if self.spread is None:
            return not self.categories
        *counted, others, _ = self.spread.rows.tolist()
        alone = counted.count(1) + min(others, len(self.categories) - len(counted))
        return bool(alone > _NEW_CATEGORIES * self.spread.rows.sum())

    @cached_property
    def expects_gaps(self) -> bool:
        """Without a gap in training, no test has shown what a prediction with one is worth."""
        return self.spread is None or bool(self.spread.rows[-1])

    def is_new(self, column: pd.Series) -> Bools:
        """Mark the categories that training did not have."""
        size = len(self.categories)
        return np.asarray(columns.as_codes(column, self.categories, unseen=size + 1) > size)

    def is_unusual(self, column: pd.Series) -> Bools:
        far = self._far_outside(column)
        return far if self.expects_gaps else far | column.isna().to_numpy()

    def _far_outside(self, column: pd.Series) -> Bools:
        if self.numeric:
            numbers = columns.as_numbers(column)
            return np.asarray((numbers < self.usual[0]) | (numbers > self.usual[1]))
        return np.zeros(len(column), bool) if self.expects_new_categories else self.is_new(column)


class DriftMonitor:
    """It is given new rows a shard at a time, and tells which columns have moved."""

    def __init__(self, inputs: Sequence[InputColumn]) -> None:
        self._spreads = {each.name: each.spread for each in inputs if each.spread}
        self.counts = {name: np.zeros_like(each.rows) for name, each in self._spreads.items()}

    def add(self, features: pd.DataFrame) -> Self:
        for name, rows in self.counts.items():
            rows += self._spreads[name].count(features[name])
        return self

    @property
    def warnings(self) -> list[str]:
        told = {name: self._spreads[name].warning(name, rows) for name, rows in self.counts.items()}
        moved = {name: text for name, text in told.items() if text}
        warnings = list(moved.values())[:_MOST_TOLD]
        if others := list(moved)[_MOST_TOLD:]:
            warnings.append(f"These have moved too: {listed(others)}.")
        return warnings


def inputs_of(features: pd.DataFrame, names: Sequence[str]) -> tuple[InputColumn, ...]:
    """Describe these columns from all training rows."""
    sample = in_sample(0, len(features), sampling_rate(len(features)))
    found = []
    for column in (features[name] for name in names):
        categories = columns.categories_in(column) if kind_of(column) == "categories" else ()
        found.append(InputColumn.of(column if sample.all() else column[sample], categories))
    return tuple(found)


def sampling_rate(n_rows: int) -> float:
    return min(SAMPLE_ROWS / n_rows, 1.0)


def _by_cuts(numbers: NDArray[np.float64], cuts: NDArray[np.float64]) -> Ints:
    places = cuts.searchsorted(numbers, "left") + cuts.searchsorted(numbers, "right")
    places[np.isnan(numbers)] = 2 * len(cuts) + 1
    return np.asarray(places)


def _by_category(column: pd.Series, categories: tuple[str, ...]) -> Ints:
    size = len(categories)
    codes = columns.as_codes(column, categories, unseen=size + 1)
    return np.asarray(np.array([*range(size), size + 1, size])[codes])
