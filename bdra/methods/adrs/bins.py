"""Cut each feature into bins, from the training rows alone."""

import math
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.compiled import compiled, empty, inner, zeros
from bdra.data import columns
from bdra.errors import InputError

MAX_BINS = 1024
MAX_CATEGORIES = 10_000
SAMPLE_ROWS = 250_000
"""About how many rows the percentiles of a larger table are taken from."""
_BLOCK = 1024
_ROWS_FOR_KERNEL = 20_000


@dataclass(frozen=True)
class Bins:
    """One feature's bins. The slot after the last bin is for missing values."""

    name: str
    cuts: tuple[float, ...] = ()
    """A numeric feature's edges: a value equal to a cut is in the bin above it."""
    categories: tuple[str, ...] = ()

    @property
    def numeric(self) -> bool:
        return not self.categories

    @property
    def missing_slot(self) -> int:
        return len(self.categories) or len(self.cuts) + 1

    def slots(self, column: pd.Series) -> NDArray[np.uint16]:
        """Return each row's slot. A category that training did not see is missing."""
        if self.numeric:
            numbers = columns.as_numbers(column)
            cuts = np.array(self.cuts, np.float64)
            if len(numbers) > _ROWS_FOR_KERNEL:
                return _locate(numbers, cuts)
            found = cuts.searchsorted(numbers, "right") + np.isnan(numbers)  # NaN sorts last.
            return np.asarray(found, np.uint16)
        codes = columns.as_codes(column, self.categories, unseen=self.missing_slot)
        return codes.astype(np.uint16)

    def slot_of_one(self, value: Any) -> int:
        if self.numeric:
            return self.missing_slot if value is None else bisect_right(self.cuts, value)
        return self.categories.index(value) if value in self.categories else self.missing_slot


def auto_bins(n_rows: int) -> int:
    """Return 32 up to 4,096 rows, rising to 256, so that large data can cut off a rare tail."""
    return min(max(round(math.sqrt(n_rows) / 2), 32), 256)


def sample_rows(row_numbers: NDArray[np.int64], n_rows: int) -> NDArray[np.bool_]:
    """Mark the rows that give the percentiles, by their numbers alone and not by their shards."""
    if n_rows <= SAMPLE_ROWS:
        return np.ones(len(row_numbers), np.bool_)
    mixed = pd.util.hash_array(row_numbers)
    return np.asarray(mixed % np.uint64(n_rows) < SAMPLE_ROWS)


def fit_bins(
    column: pd.Series, n_bins: int, sample: NDArray[np.bool_], weights: Floats | None = None
) -> Bins:
    name = str(column.name)
    if not columns.is_numeric(column):
        return of_categories(name, columns.categories_in(column))
    numbers = columns.as_numbers(column)
    if weights is not None:
        present = ~np.isnan(numbers)
        values, places = np.unique(numbers[present], return_inverse=True)
        totals = np.bincount(places, weights[present], len(values))
        return of_numbers(name, values, np.ceil(totals * 2**10).astype(np.intp), n_bins)
    values, counts = distinct(numbers[sample])
    if len(values) <= n_bins and not sample.all():  # The sample may have missed a rare value.
        values, counts = distinct(numbers)
    return of_numbers(name, values, counts, n_bins)


def of_categories(name: str, categories: Collection[str]) -> Bins:
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"Column {name!r} has {len(categories):,} categories and the limit is "
            f"{MAX_CATEGORIES:,}. Drop it if it is an identifier, or group its values.",
            option="drop",
        )
    return Bins(name, categories=tuple(sorted(categories)))


def of_numbers(name: str, values: Floats, counts: NDArray[np.intp], n_bins: int) -> Bins:
    return Bins(name, cuts=tuple(_cuts_between(values, counts, n_bins).tolist()))


def distinct(numbers: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Return the values that occur, in order, and how often each does."""
    return np.unique(numbers[~np.isnan(numbers)], return_counts=True)


@compiled
def _cuts_between(values: Floats, counts: NDArray[np.intp], n_bins: int) -> Floats:
    """Cut in the gap nearest to each percentile, or in every gap if there are few values."""
    cuts = empty(n_bins, np.float64)
    n_cuts = 0
    below = 0
    percentile = 1
    n_rows = 0
    for count in counts:
        n_rows += count
    for gap in range(len(values) - 1):
        below += counts[gap]
        is_nearest = len(values) <= n_bins
        while percentile < n_bins and (
            gap == len(values) - 2
            or 2 * percentile * n_rows <= (2 * below + counts[gap + 1]) * n_bins
        ):
            is_nearest = True
            percentile += 1
        if is_nearest:
            cuts[n_cuts] = shortest(values[gap], values[gap + 1])
            n_cuts += 1
    return cuts[:n_cuts]


@inner
def shortest(low: float, high: float) -> float:
    """Return the number with the fewest digits in (low, high], and of those the most central."""
    if low < 0 <= high:
        return 0.0
    if math.isinf(high):
        high = low + max(1.0, low)
    if math.isinf(low):
        low = high + min(-1.0, high)
    middle = low / 2 + high / 2
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(min(coarsest, 300), max(coarsest - 17, -300), -1):
        scale = _ten_to(abs(exponent))
        if exponent < 0:
            cut = np.floor(middle * scale + 0.5) / scale
        else:
            cut = np.floor(middle / scale + 0.5) * scale
        if low < cut <= high:
            return float(cut)
    return min(high, 1.7976931348623157e308)


@inner
def _ten_to(exponent: int) -> float:
    """Raise ten by squaring, as compiled code does. Past 1e22, Python's power rounds otherwise."""
    power = 1.0
    square = 10.0
    while exponent:
        power *= square if exponent & 1 else 1.0
        square = square * square
        exponent = exponent >> 1
    return power


@compiled
def _locate(numbers: Floats, cuts: Floats) -> NDArray[np.uint16]:
    """Do ``searchsorted`` a step at a time for a block of rows, so that no branch is guessed."""
    depth = 0
    while 1 << depth <= len(cuts):
        depth += 1
    padded = empty(1 << depth, np.float64)
    for i in range(len(padded)):
        padded[i] = cuts[i] if i < len(cuts) else np.nan
    slots = zeros(len(numbers), np.uint16)
    for start in range(0, len(numbers), _BLOCK):
        block = numbers[start : start + _BLOCK]
        found = slots[start : start + _BLOCK]
        for shift in range(depth - 1, -1, -1):
            for row in range(len(block)):
                passed = padded[np.uint32(found[row] + (1 << shift) - 1)] <= block[row]
                found[row] += int(passed) << shift  # A product would be compiled to a branch.
        for row in range(len(block)):
            if math.isnan(block[row]):
                found[row] = len(cuts) + 1
    return slots
