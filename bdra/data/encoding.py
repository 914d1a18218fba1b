"""Turn a table into finite numbers, by what the training rows alone say.

scikit-learn's column transformers do this too, but take longer than the network does to train.
"""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from bdra.arrays import Floats
from bdra.data import columns
from bdra.stored import Indices, Stored, Vector, require

MAX_INDICATORS = 256
"""Of one column, outside the papers' methods."""
_FARTHEST = 1e30
"""In standard deviations. scikit-learn's trees refuse what float32 cannot hold."""


class NumericColumns(Stored):
    """A missing number becomes the mean, and an infinite one the nearer end of the range."""

    names: tuple[str, ...]
    low: Vector
    mean: Vector
    high: Vector
    spread: Vector | None = None
    """If it is given, numbers are counted from the mean in these units."""
    flagged: Indices = np.empty(0, np.int64)
    """The columns that also get an indicator of being missing."""

    @classmethod
    def of(cls, train: pd.DataFrame, *, as_in_papers: bool) -> Self:
        numbers = train.to_numpy(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            low = numbers.min(axis=0)
            mean = numbers.mean(axis=0)
            high = numbers.max(axis=0)
            for column in np.flatnonzero(~(np.isfinite(low) & np.isfinite(high))):
                finite = numbers[np.isfinite(numbers[:, column]), column]
                found = (finite.min(), finite.mean(), finite.max()) if len(finite) else (0, 0, 0)
                low[column], mean[column], high[column] = found
        mean = np.nan_to_num(mean).clip(low, high)
        plain = cls(names=[*map(str, train)], low=low, mean=mean, high=high)
        if as_in_papers:
            return plain
        size = np.maximum(-low, high) + (low == high)
        spread = (plain._filled(numbers) / size).std(axis=0) * size
        spread[(low == high) | (spread == 0)] = 1
        flagged = np.flatnonzero(np.isnan(numbers).any(axis=0))
        return plain.model_copy(update={"spread": spread, "flagged": flagged})

    def values(self, rows: pd.DataFrame) -> Floats:
        names = list(self.names)
        own = rows if rows.columns.tolist() == names else rows[names]
        return self.encode(own.to_numpy(np.float64))

    def encode(self, numbers: Floats) -> Floats:
        if self.spread is None:
            return self._filled(numbers)
        with np.errstate(over="ignore"):
            scaled = (self._filled(numbers) - self.mean) / self.spread
        return np.hstack([scaled.clip(-_FARTHEST, _FARTHEST), np.isnan(numbers[:, self.flagged])])

    def _filled(self, numbers: Floats) -> Floats:
        flawed = np.flatnonzero(~np.isfinite(numbers).all(axis=0))
        filled = numbers.copy() if len(flawed) else numbers
        for at in flawed:
            ends = {"nan": self.mean[at], "neginf": self.low[at], "posinf": self.high[at]}
            filled[:, at] = np.nan_to_num(filled[:, at], **ends)
        return filled

    @model_validator(mode="after")
    def _check(self) -> Self:
        sizes = {
            len(each) for each in (self.low, self.mean, self.high, self.spread) if each is not None
        }
        require(sizes == {len(self.names)}, "every column needs its numbers")
        require(self.spread is None or (self.spread > 0).all(), "a spread must be above 0")
        return self


class Indicators(Stored):
    name: str
    categories: tuple[str, ...]
    missing: int
    """The place of the indicator that a missing value sets. One past the last is its own."""
    new: int
    """The same for any other category. -1 is none."""

    @classmethod
    def of(cls, train: pd.Series, *, as_in_papers: bool) -> Self:
        """In the papers, a missing category becomes the commonest, and a new one sets none."""
        codes = train.array.codes
        rows = np.bincount(codes[codes >= 0], minlength=1)
        seen = np.flatnonzero(rows)
        if as_in_papers:
            missing = int(seen.searchsorted(rows.argmax())) if len(seen) else -1
            new = -1
        else:
            seen = columns.commonest(rows, MAX_INDICATORS)
            missing = new = len(seen) if rows[seen].sum() < len(codes) else -1
        known = columns.as_texts(train.dtype.categories.to_numpy()[seen].tolist())
        return cls(name=str(train.name), categories=known, missing=missing, new=new)

    @property
    def width(self) -> int:
        return len(self.categories) + (self.missing == len(self.categories))

    def values(self, rows: pd.DataFrame) -> Floats:
        size = len(self.categories)
        codes = columns.as_codes(rows[self.name], self.categories, unseen=size + 1)
        places = np.array([*range(size), self.missing, self.new])[codes]
        return np.asarray(places[:, None] == np.arange(self.width), float)

    def of_one(self, category: str | None) -> Floats:
        place = self.missing if category is None else self.new
        if category in self.categories:
            place = self.categories.index(category)
        return np.asarray(np.arange(self.width) == place, float)


class Encoding(Stored):
    """The numbers come first."""

    kind: Literal["encoding"] = "encoding"
    numbers: NumericColumns
    categories: tuple[Indicators, ...]

    @classmethod
    def of(cls, train: pd.DataFrame, *, as_in_papers: bool) -> Self:
        """Unless it is as in the papers, numbers are put on one scale, and gaps are flagged."""
        coded = np.array(
            [isinstance(dtype, pd.CategoricalDtype) for dtype in train.dtypes.tolist()], bool
        )
        numbers = train.take(np.flatnonzero(~coded), axis=1) if coded.any() else train
        return cls(
            numbers=NumericColumns.of(numbers, as_in_papers=as_in_papers),
            categories=[
                Indicators.of(train[name], as_in_papers=as_in_papers)
                for name in train.columns[coded]
            ],
        )

    @property
    def sources(self) -> list[str]:
        """The table's column that each encoded one comes from."""
        names = self.numbers.names
        coded = (each.name for each in self.categories for _ in range(each.width))
        return [*names, *(names[place] for place in self.numbers.flagged), *coded]

    def of_one(self, case: Mapping[str, Any]) -> Floats:
        """Encode one row, which has None for a gap, as a call would."""
        numbers = np.array([[case[name] for name in self.numbers.names]], float)
        indicators = [each.of_one(case[each.name]) for each in self.categories]
        return np.concatenate([self.numbers.encode(numbers)[0], *indicators])[None]

    def __call__(self, rows: pd.DataFrame) -> Floats:
        parts: list[NumericColumns | Indicators] = [self.numbers] if self.numbers.names else []
        blocks = [part.values(rows) for part in (*parts, *self.categories)]
        return blocks[0] if len(blocks) == 1 else np.hstack([np.empty((len(rows), 0)), *blocks])
