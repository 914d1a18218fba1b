"""The labelled rows of all shards, numbered through, and which of them are held out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from bdra.arrays import Floats
from bdra.data.derived import Derivation
from bdra.data.derived.calendar import NAMES
from bdra.data.resampling import Use, stream
from bdra.data.target import Classes, Numbers, Target, Values
from bdra.data.wild import Limits
from bdra.messages import Message
from bdra.models.inputs import InputColumn
from bdra.models.reasons import typical_values
from bdra.reading.cells import Hints
from bdra.reading.files import naming
from bdra.reading.schema import Schema, as_part_of
from bdra.reading.source import Shard

_RUN = 1 << 16

Known = Mapping[str, Sequence[str]]
"""The features to read, each with its categories as far as they are known."""


class Reading(BaseModel, frozen=True):
    """How each shard is read."""

    columns: Schema
    hints: Hints
    derivation: Derivation = Derivation()
    """The features of its dates."""

    @property
    def numeric(self) -> dict[str, bool]:
        """The features that a fit gets, and whether each is a number."""
        plain = {c.name: c.numeric for c in self.columns.features if c.kind != "dates"}
        derived = self.derivation.features
        return plain | {each.name: getattr(each, "part", "") not in NAMES for each in derived}

    def model_parts(self, features: Sequence[str], sample: pd.DataFrame) -> dict[str, Any]:
        """Return the fields of `Trained` that say how to get these features from a table."""
        inputs = (
            InputColumn.of_sample(sample[name])
            if name in sample
            else InputColumn(name=name, numeric=False)
            for name in self.derivation.columns_of(features)
        )
        return {
            "inputs": tuple(inputs),
            "schema": self.columns,
            "derivation": self.derivation.only(features),
            "typical": typical_values(sample, self.derivation.only(features)),
        }

    def read(self, shard: Shard, known: Known) -> tuple[pd.DataFrame, pd.Series]:
        """Return some features, and the labels as they are written."""
        derivation = self.derivation.only(known)
        schema = self.columns.knowing({n: known.get(n, ()) for n in derivation.columns_of(known)})
        wanted = frozenset(column.name for column in schema.columns)
        hints = self.columns.hints(self.hints).model_copy(update={"wanted": wanted})
        shard.check_unchanged()
        with naming(shard.name):
            rows = schema.read(as_part_of(shard.read(hints), schema.names))
        shard.check_unchanged()
        if not derivation:
            return rows.features, rows.labels
        features = pd.concat([rows.features, derivation.values(rows.features, {})], axis=1)
        return features[list(known)], rows.labels


class Part(BaseModel, frozen=True):
    shard: Shard
    first_row: int = 0
    """The labelled rows before it."""


class NumberedRows(NamedTuple):
    features: pd.DataFrame
    labels: Values
    first: int
    """For training rows: how many come before them."""


class HoldOut(BaseModel, frozen=True):
    """Exactly ``size`` rows. Each run of 65,536 gives its share, drawn at random."""

    size: int = 0
    seed: int = 0
    iteration: int = 0

    def mark(self, start: int, stop: int, n_rows: int) -> tuple[NDArray[np.bool_], int]:
        """Mark which of these rows are held out, and count those before them that are."""
        if not self.size or start == stop:
            return np.zeros(stop - start, np.bool_), 0
        begin = start - start % _RUN
        marks = np.concatenate([self._run(first, n_rows) for first in range(begin, stop, _RUN)])
        before = self.size * begin // n_rows + int(marks[: start - begin].sum())
        return marks[start - begin : stop - begin], before

    def _run(self, start: int, n_rows: int) -> NDArray[np.bool_]:
        stop = min(start + _RUN, n_rows)
        share = self.size * stop // n_rows - self.size * start // n_rows
        lots = stream(self.seed, self.iteration, Use.SPLIT).advance(start).random_raw(stop - start)
        marks = np.zeros(stop - start, np.bool_)
        marks[np.argpartition(lots, share - 1)[:share]] = True
        return marks


class ShardedDataset(BaseModel, frozen=True):
    reading: Reading
    classes: tuple[str, ...] = ()
    class_of: dict[str, int] = {}
    """For each way in which a label is written, its place in ``classes``."""
    n_rows: int
    hold_out: HoldOut = HoldOut()
    kept: Limits | None = None
    """Of a number: the range of the rows that are used."""
    tame: Limits | None = None
    """The range of those that are not wild."""

    def target(self, labels: Values) -> Target:
        return Numbers(labels) if self.kept else Classes(labels, self.classes)

    def by_class(self, rates: Sequence[float], labels: Values) -> Floats | float:
        """Give each row its class's rate. A number has one for all."""
        return rates[0] if self.kept else np.take(rates, labels)

    @property
    def n_training(self) -> int:
        return self.n_rows - self.hold_out.size

    def read(self, part: Part, known: Known, *, held_out: bool = False) -> NumberedRows:
        table, written = self.reading.read(part.shard, known)
        if self.kept:
            labels = written.to_numpy()
            rows = np.flatnonzero(written.between(*self.kept))
        else:
            places = [self.class_of.get(spelling, -1) for spelling in written.cat.categories]
            labels = np.array([*places, -1])[written.array.codes]
            rows = np.flatnonzero(labels >= 0)
        marks, before = self.hold_out.mark(part.first_row, part.first_row + len(rows), self.n_rows)
        rows = rows[marks == held_out]
        if len(rows) < len(labels):
            table = table.take(rows)
            labels = labels[rows]
        return NumberedRows(table, labels, part.first_row - before)


@dataclass(frozen=True)
class Shards:
    """A table's shards, once their labels have been counted."""

    dataset: ShardedDataset
    parts: list[Part]
    class_rows: dict[str, int]
    """A number has none."""
    unlabelled: int
    checks: list[Message] = field(default_factory=list)
    """What the count found."""

    def holding_out(self, hold_out: HoldOut) -> "Shards":
        return replace(self, dataset=self.dataset.model_copy(update={"hold_out": hold_out}))
