"""A labelled table as methods learn from it, and as it travels through the database."""

import hashlib
import io
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.arrays import Bools, Ints
from bdra.data import derived
from bdra.data.rules import ColumnRules
from bdra.data.target import Classes, Numbers, Target, Values
from bdra.data.weights import look_like_counts
from bdra.reading.schema import text

_TEXTS_AT_ONCE = 10_000


class Shape(NamedTuple):
    """What an estimate of a fit's time may go by."""

    rows: int
    columns: int
    """Those that a method gets."""
    width: int
    """The same after one-hot encoding."""
    classes: int
    """1 for a number."""
    extra: int = 0
    """How many more those are than the table's own, for the features of dates and text."""
    terms: int = 0
    """Of text, in one row."""

    @property
    def own_columns(self) -> int:
        return self.columns - self.extra

    @property
    def is_of_a_number(self) -> bool:
        return self.classes == 1

    def cut_to(self, columns: int | None) -> Self:
        kept = min((columns or self.columns) + self.extra, self.columns)
        return self._replace(columns=kept, width=-(-self.width * kept // self.columns))


@dataclass(frozen=True, eq=False)
class Dataset:
    features: pd.DataFrame
    """Every column has the type of a `Kind`."""
    target: Target
    groups: Ints
    """Numbered from 0. A group is never split."""
    fixed_test_rows: int = 0
    """If not 0, this many rows at the end are the test part of every split."""
    periods: Ints | None = None
    """If later rows are tested: each row's period, from 0. Split i tests period i + 1."""

    @classmethod
    def of(cls, features: pd.DataFrame, target: Target) -> Self:
        """Make one in which each row is a group of its own."""
        return cls(features, target, np.arange(len(target)))

    def __len__(self) -> int:
        return len(self.target)

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def has_own_splits(self) -> bool:
        """Whether its test rows follow from a file or from time, and not from chance."""
        return bool(self.fixed_test_rows) or self.periods is not None

    @property
    def classes(self) -> Classes:
        return self.target.classes

    @cached_property
    def shape(self) -> Shape:
        sources = derived.Sources.of(self.features)
        plain = self.features.dtypes.drop(sources.names)
        width = sum(len(getattr(dtype, "categories", [0])) for dtype in plain)
        columns = self.features.shape[1]
        if not sources.names:
            return Shape(len(self), max(columns, 1), max(width, 1), self.target.n_scores)
        more = derived.Size.of(self.features, sources)
        extra = max(more.features - len(sources.names), 0)
        width = max(width + more.width, columns + extra)
        return Shape(len(self), columns + extra, width, self.target.n_scores, extra, more.terms)

    def take(self, rows: Ints) -> "Dataset":
        """Return these rows, with every class, no fixed test part, and the groups numbered anew."""
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        periods = None
        if self.periods is not None:
            periods = np.unique(self.periods[rows], return_inverse=True)[1]
        return Dataset(self.features.take(rows), self.target.take(rows), groups, periods=periods)

    def without(self, columns: Collection[str]) -> Self:
        """Return it without those of these columns that it has."""
        if not columns:
            return self
        return replace(self, features=self.features.drop(columns=[*columns], errors="ignore"))

    def training_rows(self, held_out: Bools) -> Ints:
        """Return the rows that may be learned from: in time, the earlier rows of other groups."""
        if self.periods is None:
            return np.flatnonzero(~held_out)
        is_earlier = self.periods < self.periods[held_out].min()
        return np.flatnonzero(is_earlier & ~np.isin(self.groups, self.groups[held_out]))

    def narrowed(self) -> Self:
        """Leave out the classes that no row has."""
        return replace(self, target=self.target.narrowed())

    def without_fixed_test(self) -> "Dataset":
        """Return the rows that are trained on, with the classes that those have."""
        if not self.fixed_test_rows:
            return self
        return self.take(np.arange(len(self) - self.fixed_test_rows)).narrowed()

    def digest(self) -> str:
        """Hash the content alone, so that no library's version or file format enters."""
        target = self.target
        keys = _class_keys(target)
        digest = hashlib.sha256(json.dumps([keys.get("classes"), self.fixed_test_rows]).encode())
        digest.update(target.values.astype("<i8" if keys else "<f8").tobytes())
        digest.update(self.groups.astype("<i8").tobytes())
        for name, column in self.features.items():
            for content in _content(name, column):
                digest.update(content)
        if derived.Sources.of(self.features).names:
            digest.update(f"derived {derived.VERSION}".encode())
        if target.weights is not None:
            digest.update(b"weights" + target.weights.astype("<f8").tobytes())
            if target.counted not in (None, look_like_counts(target.weights)):
                digest.update(b"counted" if target.counted else b"relative")
        if target.row_worth != 1:
            digest.update(json.dumps({"row_worth": target.row_worth}).encode())
        if self.periods is not None:
            digest.update(b"periods" + self.periods.astype("<i8").tobytes())
        if keys.get("costs"):
            digest.update(json.dumps({"costs": keys["costs"]}).encode())
        if keys.get("positive") is not None:
            digest.update(json.dumps({"positive": keys["positive"], "top": keys["top"]}).encode())
        if target.rules:
            digest.update(json.dumps(target.rules.model_dump(), sort_keys=True).encode())
        return digest.hexdigest()

    def to_parquet(self) -> bytes:
        """Columns go by position, so no feature's name can clash with the target's."""
        import pyarrow.parquet as pq

        target = self.target
        columns = [target.values, self.groups, *(column for _, column in self.features.items())]
        columns += [each for each in (target.weights, self.periods) if each is not None]
        about = _class_keys(target) | {
            "features": self.features.columns.tolist(),
            "fixed_test_rows": self.fixed_test_rows,
            "counted": target.counted,
            "row_worth": target.row_worth,
            "rules": target.rules.model_dump(),
            "timed": self.periods is not None,
        }
        table = pa.table(
            [pa.array(column) for column in columns],
            names=[str(place) for place in range(len(columns))],
            metadata={"bdra": json.dumps(about)},
        )
        file = io.BytesIO()
        pq.write_table(table, file, compression="zstd")
        return file.getvalue()

    @classmethod
    def from_parquet(cls, content: bytes) -> Self:
        import pyarrow.parquet as pq

        file = pq.ParquetFile(pa.BufferReader(content))
        about = json.loads(file.schema_arrow.metadata[b"bdra"])
        values, groups = map(np.array, file.read(["0", "1"], use_threads=False).columns)
        names = file.schema_arrow.names
        end = 2 + len(about["features"])
        more = [np.array(column) for column in file.read(names[end:]).columns]
        periods = more.pop() if about.get("timed") else None
        weights = more.pop() if more else None
        # Arrow's own pool would hold on to the table's memory when it is no longer used.
        types = {pa.large_string(): text.DTYPE}
        features = file.read(names[2:end]).to_pandas(
            pa.system_memory_pool(), types_mapper=types.get
        )
        # Looking a name up is several times as quick among objects as among Arrow's strings.
        features.columns = pd.Index(about["features"], object)
        for name, column in features.select_dtypes(exclude=["float64", "datetime"]).items():
            if text.is_text(column):
                continue
            coded = column.astype("category").cat  # Parquet forgets that of an empty column.
            features[name] = coded.rename_categories(coded.categories.astype(object))
        pa.default_memory_pool().release_unused()
        target = replace(
            _target(values, about),
            weights=weights,
            counted=about.get("counted"),
            row_worth=about.get("row_worth", 1.0),
            rules=ColumnRules(**about.get("rules", {})),
        )
        return cls(features, target, groups, about["fixed_test_rows"], periods)


def _content(name: str, column: pd.Series) -> Iterator[bytes]:
    if text.is_text(column):
        yield json.dumps([name, "text"]).encode()
        for start in range(0, len(column), _TEXTS_AT_ONCE):
            yield json.dumps(pa.array(column[start : start + _TEXTS_AT_ONCE]).to_pylist()).encode()
    elif column.dtype.kind == "M":
        yield json.dumps([name, "dates"]).encode()
        yield column.to_numpy().astype("<i8").tobytes()
    else:
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        yield json.dumps([name, column.cat.categories.tolist() if is_coded else None]).encode()
        values = (column.cat.codes if is_coded else column).to_numpy()
        yield np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes()


def _class_keys(target: Target) -> dict[str, Any]:
    """Return what is stored of the classes. A number has none of it."""
    if not isinstance(target, Classes):
        return {}
    return {
        "classes": target.names,
        "costs": target.costs,
        "positive": target.named_positive,
        "top": target.top,
    }


def _target(values: Values, keys: dict[str, Any]) -> Target:
    if "classes" not in keys:
        return Numbers(values)
    costs = tuple(keys.get("costs", ()))
    return Classes(values, tuple(keys["classes"]), costs, keys.get("positive"), keys.get("top"))
