"""Choose the columns that tell most for a price.

Forward selection by least squares, over a few simple *shapes* of each column and the products of
some pairs. A fit of that kind takes microseconds, so any number of prices can be tried.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from bdra.arrays import Bools, Floats, Ints
from bdra.data import columns
from bdra.data.dataset import Shape
from bdra.data.resampling import sample
from bdra.data.target import Classes, Target
from bdra.methods.method import Context, Inputs, Preprocessor, Selection

_MOST_ROWS = 20_000
_MOST_CELLS = 2_000_000
_MOST_SHAPES = 500
_MOST_PAIRED = 200
_PRODUCTS = 20
_CATEGORIES = 30
_CLASSES = 10
_NOISE = 0.02
"""The chance that any column gets in that tells nothing."""
_NOISE_OF_A_SHAPE = 0.01
"""The same for one more shape of a column that is in."""
_SPANNED = 1e-6


class Cheapest(Preprocessor):
    kind = "cheapest"
    title = "the best for the price"
    targets = (Target,)
    keeps_directions = True
    one_hot = False
    warms_up = False

    price: float | None = Field(None, ge=0, description="the most that they may cost, from 0")
    columns: int | None = Field(
        None, ge=1, description="a whole number from 1; unset, those that tell more than chance"
    )

    @property
    def most_columns(self) -> int | None:
        return self.columns

    def seconds(self, shape: Shape) -> float:
        cells = min(min(shape.rows, _MOST_ROWS) * shape.columns, _MOST_CELLS)
        return 0.005 + 1e-3 * shape.columns + 4e-7 * cells

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Selection:
        """Take the better of two searches: by gain for the price, and by gain alone."""
        shapes = inputs.shared(self.kind, lambda: _Shapes.of(inputs, target, context.seed))
        names = np.array(inputs.columns, object)
        prices = np.array([target.rules.prices.get(name, 0) for name in names], float)
        required = np.isin(names, target.rules.required)
        searches = (self._search(shapes, prices, required, thrifty=each) for each in (True, False))
        chosen = min(searches, key=lambda each: round(shapes.cost(each), 6))
        return Selection(names[shapes.needs[chosen].any(axis=0) | required].tolist())

    def _search(
        self, shapes: "_Shapes", prices: Floats, required: Bools, *, thrifty: bool
    ) -> Bools:
        """Return the shapes that it takes."""
        left = shapes.products.copy()
        taken = np.zeros(len(shapes.needs), bool)
        used = required.copy()
        budget = (
            math.inf if self.price is None else max(self.price, float(prices @ used)) * (1 + 1e-9)
        )
        while True:
            gains = shapes.gains(left)
            new = shapes.needs & ~used
            n_new = new.sum(axis=1)
            is_allowed = (prices @ used + new @ prices <= budget) & (gains > 0)
            is_allowed &= (n_new == 0) | (used.sum() + n_new <= (self.columns or math.inf))
            is_sure = gains > np.where(n_new, shapes.bars, shapes.bar_of_a_shape)
            merits = np.where(is_allowed & is_sure, gains, 0)
            if thrifty:
                merits /= new @ prices + 1e-6 * (prices.max() or 1)
            if self.columns and not merits.any():
                merits = np.where(is_allowed & (n_new > 0), gains, 0)
            if not merits.any():
                break
            best = int(merits.argmax())
            left -= np.outer(left[best], left[best] / left[best, best])
            taken[best] = True
            used |= shapes.needs[best]
        if self.columns is None:  # What came later may have made a column needless.
            for column in np.argsort(-prices, kind="stable"):
                without = taken & ~shapes.needs[:, column]
                if used[column] and shapes.cost(without) < shapes.cost(taken):
                    taken = without
        return taken


@dataclass(frozen=True)
class _Shapes:
    products: Floats
    """The mean products of the centred shapes, and after them of the target's columns."""
    needs: Bools
    """Shape (shapes, columns of the table)."""
    cases: float
    bars: Floats
    """The gain that lets a shape bring in a column."""
    bar_of_a_shape: float

    @classmethod
    def of(cls, inputs: Inputs, target: Target, seed: int) -> Self:
        features = inputs.features
        rows, _ = sample(target, min(_MOST_ROWS, max(_MOST_CELLS // features.shape[1], 1000)), seed)
        sampled = target.take(rows)  # A rare class that is taken whole is to count for more.
        shares = sampled.all_cases / sampled.all_cases.sum()
        outcomes = sampled.ideal_scores()
        if isinstance(sampled, Classes):
            outcomes = 1.0 * (sampled.values[:, None] == sampled.telling(_CLASSES))
        outcomes = _standardised(outcomes, shares)
        by_feature = [[*_shapes_of(column.take(rows))] for _, column in features.items()]
        owners = np.repeat(np.arange(len(by_feature)), [*map(len, by_feature)])
        values = _standardised(np.array([each for own in by_feature for each in own]).T, shares)
        needs = np.array([np.isin(inputs.columns, inputs.columns_of([name])) for name in features])
        strengths = ((values.T @ outcomes) ** 2).sum(axis=1)
        strongest = np.argsort(-strengths.round(12), kind="stable")
        kept = strongest[:_MOST_SHAPES]
        firsts = np.searchsorted(owners, pd.unique(owners[strongest])[:_MOST_PAIRED])
        one, other = (firsts[each] for each in _best_pairs(values[:, firsts], outcomes, shares))
        pairs = _standardised(values[:, one] * values[:, other] / shares[:, None], shares)
        both = np.c_[values[:, kept], pairs, outcomes]
        tried = np.r_[
            np.full(len(kept), len(owners)), np.full(len(one), len(firsts) ** 2 + len(owners))
        ]
        freedom = outcomes.shape[1]
        return cls(
            products=both.T @ both,
            needs=np.r_[needs[owners[kept]], needs[owners[one]] | needs[owners[other]]],
            cases=float(sampled.all_cases.sum()),
            bars=scipy.special.chdtri(freedom, _NOISE / tried),
            bar_of_a_shape=scipy.special.chdtri(freedom, _NOISE_OF_A_SHAPE),
        )

    def gains(self, left: Floats) -> Floats:
        """Return each shape's chi-squared, given the products that others have ``left``."""
        n = len(self.needs)
        own = left.diagonal()[:n]
        variances = left.diagonal()[n:] + _SPANNED
        explained = (left[:n, n:] ** 2 / variances).sum(axis=1) / np.maximum(own, _SPANNED)
        return np.where(own > _SPANNED, self.cases * explained, 0).round(6)

    def cost(self, taken: Bools) -> float:
        """Return twice the negative log-likelihood of a fit, with a charge for each column."""
        n = len(self.needs)
        places = np.flatnonzero(taken)
        crossed = self.products[places, n:]
        fitted = np.linalg.solve(self.products[np.ix_(places, places)], crossed)
        variances = self.products.diagonal()[n:] - (crossed * fitted).sum(axis=0)
        n_columns = self.needs[taken].any(axis=0).sum()
        return float(self.cases * np.log(variances + _SPANNED).sum() + n_columns * self.bars.min())


def _shapes_of(column: pd.Series) -> Iterator[Floats]:
    """The first is the plainest: a line, or the commonest category."""
    if not columns.is_numeric(column):
        codes = column.array.codes + 1
        rows = np.bincount(codes)
        yield from (
            1.0 * (codes == code) for code in np.argsort(-rows, kind="stable")[:_CATEGORIES]
        )
        return
    numbers = columns.as_numbers(column)
    finite = numbers[np.isfinite(numbers)]
    if len(finite):
        low, *cuts, high = np.quantile(
            finite, [0.005, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995], method="lower"
        )
        if low == high:
            low, high = finite.min(), finite.max()
        held = np.nan_to_num(numbers.clip(low, high), nan=cuts[2]) / (max(-low, high) or 1)
        yield held
        if ((low < finite) & (finite < high)).any():
            yield np.abs(held - np.median(held))
            yield from (1.0 * (numbers > cut) for cut in sorted(set(cuts)))
    if len(finite) < len(numbers):
        yield 1.0 * np.isnan(numbers)


def _standardised(values: Floats, shares: Floats) -> Floats:
    """Centre each column and give it a length of 1, with each row multiplied to weigh its share."""
    centred = (values - shares @ values) * np.sqrt(shares)[:, None]
    lengths = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(lengths > 1e-9, lengths, np.inf))


def _best_pairs(lines: Floats, outcomes: Floats, shares: Floats) -> tuple[Ints, Ints]:
    """Return the places of the pairs whose products tell most of what the lines leave."""
    fitted = np.linalg.solve(lines.T @ lines + 0.01 * np.eye(lines.shape[1]), lines.T @ outcomes)
    residuals = (outcomes - lines @ fitted) / np.sqrt(shares)[:, None]
    merits = sum(((lines * each[:, None]).T @ lines) ** 2 for each in residuals.T)
    one, other = np.triu_indices(lines.shape[1], 1)
    best = np.argsort(-np.asarray(merits)[one, other].round(12), kind="stable")[:_PRODUCTS]
    return one[best], other[best]
