"""What each column adds to a row's score, against a typical row.

These are Shapley's values with one reference row, so they sum to the difference of the two scores.
A card's and an equation's are exact. Any other model's are the mean over a few orders of columns.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data.derived import Derivation
from bdra.data.derived.words import Has
from bdra.methods.scorecard.terms import AnyTerm
from bdra.models.inputs import SAMPLE_ROWS, InputColumn, Spread
from bdra.reading.schema import DTYPES, Schema

_PREDICTIONS = 48
"""Of each row, about. It has at least one order and its reverse."""
_DIGITS = 9
_NOTHING = 1e-9
"""As a share of a row's largest contribution."""

Score = Callable[[pd.DataFrame], Floats]


class Contributions(NamedTuple):
    typical: float
    """The typical row's score."""
    added: pd.DataFrame
    """For each row, by column."""
    sign: int
    """-1 if a lower score is a higher chance."""

    def reasons(self, count: int) -> pd.DataFrame:
        """Return the columns that raise each row most, and their effects. Others are left empty."""
        added = np.c_[self.added.to_numpy(float), np.zeros((len(self.added), count))]
        least = _NOTHING * np.abs(added).max(axis=1, keepdims=True)
        places = np.argsort(-self.sign * added, axis=1, kind="stable")[:, :count]
        effects = np.take_along_axis(added, places, axis=1)
        units = 10.0 ** (_DIGITS - np.floor(np.log10(np.abs(effects).clip(1e-200))))
        effects = (effects * units).round() / units
        raises = self.sign * effects > least
        found = {}
        for rank in range(count):
            codes = np.where(raises[:, rank], places[:, rank], -1)
            found[f"reason_{rank + 1}"] = pd.Categorical.from_codes(codes, self.added.columns)
        for rank in range(count):
            found[f"effect_{rank + 1}"] = np.where(raises[:, rank], effects[:, rank], np.nan)
        return pd.DataFrame(found)


def typical_values(features: pd.DataFrame, derivation: Derivation) -> dict[str, float | str | None]:
    """Return the derived features' medians or commonest categories. A typical text has no term."""
    sample = features.iloc[:: len(features) // SAMPLE_ROWS + 1]
    names = (each.name for each in derivation.features if not isinstance(each, Has))
    return {name: Spread.of(sample[name]).middle for name in names}


def typical_row(
    inputs: Sequence[InputColumn], schema: Schema, derived: Mapping[str, float | str | None]
) -> pd.DataFrame:
    """Return each column's median or commonest category, and the ``derived`` features' own."""
    middles = {each.name: each.spread and each.spread.middle for each in inputs}
    row = {c.name: pd.Series([middles[c.name]], dtype=DTYPES[c.kind]) for c in schema.features}
    for name, value in derived.items():
        if value is not None:
            row[name] = pd.Series([value], dtype="category" if isinstance(value, str) else float)
    return pd.DataFrame(row, [0])


def of_terms(
    terms: Sequence[AnyTerm],
    effects: Floats,
    rows: pd.DataFrame,
    typical: pd.DataFrame,
    derivation: Derivation,
) -> dict[str, Floats]:
    """Share out each term's change. The rows have their derived features."""
    added: dict[str, Floats] = {}
    for term, effect in zip(terms, effects, strict=True):
        for feature, change in _shares(term, rows, typical):
            columns = derivation.columns_of([feature])
            for column in columns:
                added[column] = added.get(column, 0) + effect * change / len(columns)
    return added


def _shares(
    term: AnyTerm, rows: pd.DataFrame, typical: pd.DataFrame
) -> Iterator[tuple[str, Floats]]:
    names = term.names
    if len(names) == 1:
        yield names[0], 1.0 * term.values(rows) - term.values(typical)
        return
    usual = _repeated(typical[names], rows)
    values = {
        frozenset(own): 1.0
        * term.values(
            pd.DataFrame({name: (rows if name in own else usual)[name].array for name in names})
        )
        for size in range(len(names) + 1)
        for own in combinations(names, size)
    }
    for name in names:
        steps = (
            (values[before | {name}] - values[before]) / math.comb(len(names) - 1, len(before))
            for before in values
            if name not in before
        )
        yield name, sum(steps, np.zeros(len(rows))) / len(names)


def by_orders(
    score: Score, rows: pd.DataFrame, typical: pd.DataFrame, derivation: Derivation
) -> dict[str, Floats]:
    """Turn the typical row into each row one column at a time, and credit each with its step.

    The rows have their derived features. One turns when the last of its columns has.
    """
    names = [name for name in typical if name not in derivation.by_name]
    random = np.random.RandomState(0)
    orders = []
    for _ in range(max(_PREDICTIONS // (2 * len(names) or 1), 1) if len(names) > 2 else 1):
        orders += [names, names[::-1]]
        names = [names[place] for place in random.permutation(len(names))]
    added = {name: np.zeros(len(rows)) for name in names}
    start = score(typical)
    for order in orders:
        mixed = _repeated(typical, rows)
        before = start
        for place, name in enumerate(order):
            turned = set(order[: place + 1])
            own = (each for each in derivation.features if name in each.columns)
            for feature in (name, *(each.name for each in own if turned.issuperset(each.columns))):
                mixed[feature] = rows[feature].array
            after = score(mixed)
            added[name] += (after - before) / len(orders)
            before = after
    return added


def _repeated(typical: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return typical.take(np.zeros(len(rows), np.int64)).set_axis(rows.index)
