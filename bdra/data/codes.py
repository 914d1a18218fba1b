"""Turn each column into small whole numbers, for trees that take missing values and categories."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Bools, Floats
from bdra.data import columns
from bdra.stored import Stored, Vector

MAX_CODES = 255
"""Of one column: the most that scikit-learn's boosting takes."""
_LARGEST = 1e300


class NumberCodes(Stored):
    """A number's code is how many cuts lie below it."""

    name: str
    cuts: Vector

    @classmethod
    def of(cls, train: pd.Series) -> Self:
        """Cut halfway between values: all of them, or else at even shares of the rows."""
        numbers = train.to_numpy(np.float64).clip(-_LARGEST, _LARGEST)
        values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        below = np.arange(max(len(values) - 1, 0))
        if len(values) > MAX_CODES:
            shares = np.arange(1, MAX_CODES) / MAX_CODES
            places = np.searchsorted(counts.cumsum(), shares * counts.sum())
            below = np.unique(np.minimum(places, len(values) - 2))
        return cls(name=str(train.name), cuts=(values[below] + values[below + 1]) / 2)

    def values(self, rows: pd.DataFrame) -> Floats:
        numbers = rows[self.name].to_numpy(np.float64)
        return np.where(np.isnan(numbers), np.nan, np.searchsorted(self.cuts, numbers))

    def of_one(self, number: float | None) -> float:
        return np.nan if number is None else float(self.cuts.searchsorted(number))


class CategoryCodes(Stored):
    """A category's code is its place in the list. Any other counts as missing."""

    name: str
    categories: tuple[str, ...] = Field(max_length=MAX_CODES)

    @classmethod
    def of(cls, train: pd.Series) -> Self:
        """Take the commonest categories."""
        codes = train.array.codes
        seen = columns.commonest(np.bincount(codes[codes >= 0]), MAX_CODES)
        known = columns.as_texts(train.dtype.categories.to_numpy()[seen].tolist())
        return cls(name=str(train.name), categories=known)

    def values(self, rows: pd.DataFrame) -> Floats:
        size = len(self.categories)
        codes = columns.as_codes(rows[self.name], self.categories, unseen=size)
        return np.where(codes < size, codes, np.nan)

    def of_one(self, category: str | None) -> float:
        return self.categories.index(category) if category in self.categories else np.nan


class Codes(Stored):
    """The categories come first. A missing value stays missing."""

    kind: Literal["codes"] = "codes"
    categories: tuple[CategoryCodes, ...]
    numbers: tuple[NumberCodes, ...]

    @classmethod
    def of(cls, features: pd.DataFrame, learned: Bools) -> Self:
        """Learn the codes from the marked rows, among which each code then occurs."""
        categories = []
        numbers = []
        for _, column in features.items():
            train = column[learned]
            if columns.is_numeric(train):
                numbers.append(NumberCodes.of(train))
            else:
                categories.append(CategoryCodes.of(train))
        return cls(categories=categories, numbers=numbers)

    @property
    def sources(self) -> list[str]:
        """The table's column that each coded one comes from."""
        return [each.name for each in self._parts]

    def only(self, kept: Bools) -> Self:
        """Return the codes of the marked columns."""
        parts = [each for each, stays in zip(self._parts, kept, strict=True) if stays]
        categories = [each for each in parts if isinstance(each, CategoryCodes)]
        return type(self)(categories=categories, numbers=parts[len(categories) :])

    def of_one(self, case: Mapping[str, Any]) -> Floats:
        """Code one row, which has None for a gap, as a call would."""
        return np.array([[part.of_one(case[part.name]) for part in self._parts]], float)

    def __call__(self, rows: pd.DataFrame) -> Floats:
        coded = np.empty((len(rows), len(self._parts)))
        for place, part in enumerate(self._parts):
            coded[:, place] = part.values(rows)
        return coded

    @property
    def _parts(self) -> list[CategoryCodes | NumberCodes]:
        return [*self.categories, *self.numbers]
