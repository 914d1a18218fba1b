"""The cuts and slopes that a card can choose from. All of their numbers are short."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints, totals
from bdra.compiled import compiled, empty
from bdra.data import columns
from bdra.data.derived import words
from bdra.methods.adrs.bins import Bins, of_categories, shortest
from bdra.methods.scorecard.scanning import FEW_VALUES
from bdra.methods.scorecard.special_codes import count_codes
from bdra.methods.scorecard.terms import Among, Range, Slope

N_BINS = 128
"""Up to 16,384 rows. More rows get a bin for every 128, so that a cut can be more exact."""
MAX_BINS = 512
TAIL = 0.002
"""The share of rows at each extreme that no slope follows."""
_LARGEST = 1e150
"""A larger number is binned as this, so that differences stay finite."""


@dataclass(frozen=True)
class BinnedColumn:
    bins: Bins
    slots: NDArray[np.uint16]
    rows: Floats
    """The weight of the cases in each slot."""
    means: Floats
    """The mean of each bin's numbers."""
    ends: tuple[float, ...]
    """Where a slope may start and stop: near the least value, the quartiles and the greatest."""
    whole: bool = False
    numbers: Floats | None = None
    """Each case's own, where slopes are to follow those and not the bins' means."""
    codes: tuple[int, int] = (0, 0)
    """How many of the first and of the last bins hold one special code each."""

    @classmethod
    def of(cls, column: pd.Series, weights: Floats) -> "BinnedColumn":
        name = str(column.name)
        if not columns.is_numeric(column):
            bins = of_categories(name, columns.categories_in(column))
            slots = bins.slots(column) if bins.categories else np.ones(len(column), np.uint16)
            return cls(bins, slots, totals(slots, weights, bins.missing_slot + 1), np.empty(0), ())
        numbers = _finite(columns.as_numbers(column))
        present = ~np.isnan(numbers)
        values, places = np.unique(numbers[present], return_inverse=True)
        counts = totals(places, weights[present], len(values))
        n_bins = min(max(int(weights.sum()) // N_BINS, N_BINS), MAX_BINS)
        codes = count_codes(values, counts)
        plain = slice(codes[0], len(values) - codes[1])
        cuts, ends = _cuts_and_ends(values[plain], np.cumsum(counts[plain]), n_bins)
        if any(codes):
            cuts = np.r_[np.nextafter(values[: plain.start], np.inf), cuts, values[plain.stop :]]
        bin_of = np.searchsorted(cuts, values, "right")
        slots = np.full(len(numbers), len(cuts) + 1, np.uint16)
        slots[present] = bin_of[places]
        rows = totals(slots, weights, len(cuts) + 2)
        means = totals(bin_of, counts * values, len(rows)) / np.where(rows, rows, 1)
        whole = bool((values == values.round()).all())
        bins = Bins(name, tuple(cuts.tolist()))
        return cls(bins, slots, rows, means, tuple(np.unique(ends).tolist()), whole, codes=codes)

    def exactly(self, column: pd.Series) -> "BinnedColumn":
        """Return it for a target that a slope may fit so well that bins and tails would show."""
        if len(self.ends) < 2:
            return self
        numbers = _finite(columns.as_numbers(column))
        is_plain = (self.slots >= self.codes[0]) & (self.slots < len(self.rows) - 1 - self.codes[1])
        least = float(numbers[is_plain].min())
        most = float(numbers[is_plain].max())
        ends = list(self.ends)
        room = (ends[-1] - ends[0]) / 50
        if least < ends[0] - room:
            ends.insert(0, round_down(least, ends[0] - least))
        elif least < ends[0]:
            ends[0] = round_down(least, room)
        if most > ends[-1] + room:
            ends.append(round_up(most, most - ends[-1]))
        elif most > ends[-1]:
            ends[-1] = round_up(most, room)
        return replace(self, ends=tuple(ends), numbers=numbers)

    @property
    def is_measured(self) -> bool:
        """Whether it has too many numbers for each to be the code of a category."""
        return self.bins.numeric and len(self.rows) - 1 > FEW_VALUES

    @cached_property
    def spans(self) -> list[tuple[float, float]]:
        """The pairs of ends with a value between them. Any other slope would only be a cut."""
        inside = self.means[:-1]
        return [
            (a, b) for a, b in combinations(self.ends, 2) if ((a < inside) & (inside < b)).any()
        ]

    def slope(self, low: float, high: float) -> Slope:
        """Return a slope with a few steps, each of 1, 2 or 5 times a power of ten."""
        exponent = math.floor(math.log10((high - low) / 3))
        sizes = [float(f"{digit}e{exponent}") for digit in (1, 2, 5)]
        per = max(size for size in sizes if size == sizes[0] or 3 * size <= high - low)
        mean = np.average(self.means[:-1].clip(low, high), weights=self.rows[:-1])
        fill = min(max(near(mean, (high - low) / 20), low), high)
        return Slope(column=self.bins.name, low=low, high=high, per=max(per, self.whole), fill=fill)

    def condition(self, inside: NDArray[np.bool_]) -> Range | Among:
        """Return the condition, in the data's own terms, that a case is in one of these slots."""
        name = self.bins.name
        missing = bool(inside[-1])
        if self.bins.numeric:
            slots = np.flatnonzero(inside[:-1])
            edges = (None, *self.bins.cuts, None)
            span = (edges[slots[0]], edges[slots[-1] + 1]) if len(slots) else None
            return Range(column=name, span=span, missing=missing)
        negated = missing if self.rows[-1] else 2 * inside[:-1].sum() > len(inside) + 1
        listed = [
            each
            for each, held in zip(self.bins.categories, inside, strict=False)
            if held != negated
        ]
        every = len(listed) == len(self.bins.categories)
        return Among(column=name, categories=listed, negated=negated, every=every)


@dataclass(frozen=True)
class Binned:
    """Every column's slots in flat arrays, for compiled code."""

    columns: list[BinnedColumn]
    slots: NDArray[np.uint16]
    """Shape (features, rows)."""
    starts: Ints
    """Where each feature's slots start in a histogram, and where the last one's end."""
    numeric: NDArray[np.bool_]

    @cached_property
    def are_words(self) -> NDArray[np.bool_]:
        """Mark the features that say whether a text has a term."""
        every = (column.bins for column in self.columns)
        return np.array(
            [b.cuts == (1,) and bool(words.NAME.fullmatch(b.name)) for b in every], bool
        )

    @cached_property
    def places(self) -> dict[str, int]:
        return {column.bins.name: place for place, column in enumerate(self.columns)}

    @classmethod
    def of(cls, features: pd.DataFrame, weights: Floats, *, exactly: bool = False) -> "Binned":
        """Bin every column, and leave out those that never vary."""
        every = (BinnedColumn.of(column, weights) for _, column in features.items())
        kept = [column for column in every if np.count_nonzero(column.rows) > 1]
        if exactly:
            kept = [column.exactly(features[column.bins.name]) for column in kept]
        return cls(
            kept,
            np.array([column.slots for column in kept], np.uint16).reshape(-1, len(features)),
            np.cumsum([0, *(len(column.rows) for column in kept)]),
            np.array([column.bins.numeric for column in kept], np.bool_),
        )


def _finite(numbers: Floats) -> Floats:
    """Replace an infinite number by one a little beyond the others."""
    if np.isinf(numbers).any():
        others = numbers[np.isfinite(numbers)].clip(-_LARGEST, _LARGEST)
        low, high = (others.min(), others.max()) if len(others) else (0, 0)
        margin = (high - low) / 10 or max(abs(high), 1)
        numbers = np.nan_to_num(numbers, nan=np.nan, neginf=low - margin, posinf=high + margin)
    return numbers.clip(-_LARGEST, _LARGEST)


def round_up(number: float, room: float) -> float:
    """Return a short number from this one up, on the same side of zero."""
    if number <= 0:
        room = min(room, -number)
    return shortest(math.nextafter(number, -math.inf), number + room) if room else float(number)


def round_down(number: float, room: float) -> float:
    return -round_up(-number, room) or 0.0


@compiled
def near(number: float, reach: float) -> float:
    """Return the number with the fewest digits that is within reach of this one."""
    return shortest(number - reach, number + reach)


@compiled
def _cuts_and_ends(values: Floats, below: Floats, n_bins: int) -> tuple[Floats, Floats]:
    """Return the bins' cuts and the slopes' ends. ``below`` is the weight up to each value."""
    cuts = empty(2 * n_bins, np.float64)
    ends = empty(5, np.float64)
    if len(values) < 2:
        return cuts[:0], ends[:0]
    finest = math.inf
    for gap in range(len(values) - 1):
        finest = min(finest, values[gap + 1] - values[gap])
    n = 0
    first = 0
    share = 0.0 if len(values) <= n_bins else below[-1] / n_bins
    while first < len(values) - 1 and n < len(cuts):
        # Any cut within a bin's worth of rows will do, so there is room for a short one.
        last = first + 1
        while last < len(values) - 1 and below[last] - below[first] < share:
            last += 1
        low = values[first]
        high = values[last]
        margin = (high - low) / 4 if high - low > 1.5 * finest else 0.0
        cuts[n] = shortest(low + margin, high - margin)
        n = n + 1
        first = last
    if len(values) < 3:
        return cuts[:n], ends[:0]
    at = 0
    for quarter in range(5):
        quantile = min(max(quarter / 4, TAIL), 1 - TAIL)
        while at < len(values) - 1 and below[at] < below[-1] * quantile:
            at += 1
        ends[quarter] = values[at]
    reach = (ends[3] - ends[1] or ends[4] - ends[0]) / 10
    for quarter in range(5):
        if reach > finest / 2:
            ends[quarter] = shortest(ends[quarter] - reach, ends[quarter] + reach)
    return cuts[:n], ends
