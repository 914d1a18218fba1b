"""Rows that a program gives as mappings from column names to values, such as JSON objects."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from bdra.errors import InputError
from bdra.reading.categories import speller
from bdra.reading.cells import Cells
from bdra.reading.inference import EXACT
from bdra.reading.names import match
from bdra.reading.rows import Rows
from bdra.reading.schema import Schema

Record = Mapping[str, Any]


class RecordReader:
    """Text is read as a file's cell is. A number is itself, whatever training's decimal mark."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        coded = (each for each in schema.features if not (each.numeric or each.value_labels))
        self._spellers = {each.name: speller(each.categories) for each in coded}
        self._numeric = {e.name for e in schema.features if e.numeric and e.unit != "%"}

    def read(self, records: Sequence[Record]) -> Rows:
        features, numbers = self._schema.features, {}
        texts = {self._schema.target.name: pa.nulls(len(records), pa.string())}
        for column, values in zip(features, zip(*self._values(records), strict=True), strict=False):
            is_number = [column.numeric and _is_number(value) for value in values]
            cells = [
                None if n or v is None else str(v) for v, n in zip(values, is_number, strict=True)
            ]
            texts[column.name] = pa.array(cells, pa.string())
            if any(is_number):
                numbers[column.name] = is_number, np.array(values, object)[is_number].astype(float)
        rows = self._schema.read(Cells(texts, np.arange(len(records)) + 1))
        for name, (given, exact) in numbers.items():
            merged = np.array(rows.features[name])
            merged[given] = exact
            rows.features[name] = merged
        return Rows(rows.features, None, rows.kept, rows.notes, rows.warnings)

    def plainly(self, record: Record) -> dict[str, Any] | None:
        """What `read` would give, with None for a gap, if there is nothing to work out or tell."""
        row = {}
        for column in self._schema.features:
            name = column.name
            if name not in record:
                return None
            if (value := record[name]) is None or (name in self._numeric and _is_number(value)):
                row[name] = value
            elif name in self._spellers and isinstance(value, str | int):
                if (category := self._spellers[name](str(value))) is None:
                    return None
                row[name] = category
            else:
                return None
        return row

    def _values(self, records: Sequence[Record]) -> Iterator[list[Any]]:
        layouts: dict[tuple[str, ...], list[str]] = {}
        for number, record in enumerate(records, 1):
            if (keys := tuple(record)) not in layouts:
                layouts[keys] = self._keys(number, record)
            for key in layouts[keys]:
                if isinstance(record[key], list | dict):
                    raise InputError(
                        f"row {number} has several values in column {key!r}. Give one, or null."
                    )
            values = (record[key] for key in layouts[keys])
            yield [value if value == value else None for value in values]  # NaN is a gap too.

    def _keys(self, number: int, record: Record) -> list[str]:
        """The record's own for each feature. One that it lacks may be misspelt, so is no gap."""
        free, keys = record.keys() - self._schema.names, []
        for name in (column.name for column in self._schema.features):
            if (key := name if name in record else match(name, free)) is None:
                raise InputError(
                    f"row {number} has no column {name!r}. If it is missing, give null."
                )
            keys.append(key)
        return keys


def _is_number(value: Any) -> bool:
    """Any other is read from its text."""
    return type(value) in (int, float) and abs(value) < EXACT
