"""The columns that a classifier needs, as training knew them."""

from collections.abc import Mapping, Sequence
from typing import Self

import pandas as pd

from bdra.arrays import Ints
from bdra.data import columns
from bdra.data.sampling import in_sample
from bdra.models import drift
from bdra.models.drift import Spread
from bdra.reading.names import listed
from bdra.stored import Stored

_MOST_TOLD = 5


class Input(Stored):
    name: str
    numeric: bool
    categories: tuple[str, ...] = ()
    spread: Spread | None = None
    """Files of versions 1 and 2 have none."""

    @classmethod
    def of(cls, sample: pd.Series, categories: Sequence[str]) -> Self:
        spread = Spread.of(sample)
        return cls(
            name=sample.name, numeric=bool(len(spread.cuts)), categories=categories, spread=spread
        )


def inputs_of(features: pd.DataFrame, names: Sequence[str]) -> tuple[Input, ...]:
    """From all training rows."""
    sample, found = in_sample(0, len(features), drift.sampling_rate(len(features))), []
    for column in (features[name] for name in names):
        categories = () if columns.is_numeric(column) else columns.categories_in(column)
        found.append(Input.of(column if sample.all() else column[sample], categories))
    return tuple(found)


class Moves:
    """It is given new rows a shard at a time, and tells which columns have moved."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        self._spreads = {each.name: each.spread for each in inputs if each.spread}
        self._rows: Mapping[str, Ints] = {
            name: 0 * each.rows for name, each in self._spreads.items()
        }

    def add(self, features: pd.DataFrame) -> Self:
        for name, rows in self._rows.items():
            rows += self._spreads[name].count(features[name])
        return self

    @property
    def warnings(self) -> list[str]:
        told = {name: self._spreads[name].warning(name, rows) for name, rows in self._rows.items()}
        moved = {name: text for name, text in told.items() if text}
        others = list(moved)[_MOST_TOLD:]
        return [*moved.values()][:_MOST_TOLD] + [f"These have moved too: {listed(others)}."] * bool(
            others
        )
