"""Read rows that a program gives as mappings from column names to values, such as JSON objects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from bdra.errors import InputError
from bdra.reading import numerals
from bdra.reading.cells import Cells
from bdra.reading.names import match
from bdra.reading.numerals import OTHER_MARK, Mark
from bdra.reading.schema import Rows, Schema
from bdra.reading.schema.categories import speller
from bdra.reading.schema.inference import EXACT
from bdra.reading.schema.text import tidied

Record = Mapping[str, Any]
_ISO = re.compile(r"(19|2\d)\d\d-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?")
"""A date that means the same whatever training's spelling was."""
_SWAP = str.maketrans(".,", ",.")


class RecordReader:
    """Reads text as it would a file's cell, and a number as itself. No row depends on another."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        coded = (each for each in schema.features if each.kind == "categories")
        self._spellers = {
            each.name: speller(each.categories) for each in coded if not each.value_labels
        }
        self._numeric = {each.name for each in schema.features if each.numeric}

    def read(self, records: Sequence[Record]) -> Rows:
        schema = self._schema
        numbers = {}
        cells = Cells({}, np.arange(len(records)) + 1, mark=schema.decimal_mark, mark_is_given=True)
        cells.is_typed = True
        cells.columns[schema.target.name] = pa.nulls(len(records), pa.string())
        cells.captions = {each.name: (f"({each.unit})",) for each in schema.features if each.unit}
        by_column = zip(*self._values(records), strict=True)
        for column, values in zip(schema.features, by_column, strict=False):
            given = [column.numeric and _is_number(value) for value in values]
            texts = [None if n or v is None else str(v) for v, n in zip(values, given, strict=True)]
            cells.columns[column.name] = pa.array(texts, pa.string())
            if column.numeric:
                numbers[column.name] = given, np.array(values, object)[given].astype(float)
                _respell(cells, column.name, column.decimal_mark or schema.decimal_mark or ".")
        rows = schema.read(cells)
        for name, (given, exact) in numbers.items():
            merged = np.array(rows.features[name])
            merged[given] = exact
            rows.features[name] = merged
        return Rows(rows.features, None, rows.kept, (), (*rows.warnings, *rows.notes))

    def plainly(self, record: Record) -> dict[str, Any] | None:
        """Quickly return one row's values, with None for a gap, or None if it needs `read`."""
        row = {}
        for column in self._schema.features:
            name = column.name
            if name not in record:
                return None
            value = record[name]
            if value is None or (name in self._numeric and _is_number(value)):
                row[name] = value
            elif name in self._spellers and isinstance(value, str | int):
                row[name] = self._spellers[name](str(value))
                if row[name] is None:
                    return None
            elif column.kind == "text" and isinstance(value, str):
                row[name] = tidied(pa.array([value]))[0].as_py()
            elif column.kind == "dates" and (time := _in_iso(value)):
                row[name] = time
            else:
                return None
        return row

    def _values(self, records: Sequence[Record]) -> Iterator[list[Any]]:
        layouts: dict[tuple[str, ...], list[str]] = {}
        for number, record in enumerate(records, 1):
            keys = tuple(record)
            if keys not in layouts:
                layouts[keys] = self._keys(number, record)
            for key in layouts[keys]:
                if isinstance(record[key], list | dict):
                    raise InputError(
                        f"row {number} has several values in column {key!r}. Give one, or null."
                    )
            values = (record[key] for key in layouts[keys])
            yield [value if value == value else None for value in values]  # NaN is a gap too.

    def _keys(self, number: int, record: Record) -> list[str]:
        """Return the record's key for each feature. One that it lacks may be misspelt: no gap."""
        free = record.keys() - self._schema.names
        keys = []
        for name in (column.name for column in self._schema.features):
            key = name if name in record else match(name, free)
            if key is None:
                raise InputError(
                    f"row {number} has no column {name!r}. If it is missing, give null."
                )
            keys.append(key)
        return keys


def _respell(cells: Cells, name: str, mark: Mark) -> None:
    """Give training's decimal mark to each number that only the other mark explains."""
    texts = cells.columns[name]
    if texts.null_count == len(texts):
        return
    usual, other = (numerals.parse(texts, each) for each in (mark, OTHER_MARK[mark]))
    doubtful = np.abs(usual.numbers) > np.abs(other.numbers)
    if doubtful.any():
        at = int(doubtful.argmax())
        cells.warnings.append(
            f"In {name!r}, {texts[at].as_py()!r} was read as {usual.numbers[at]:.15g}, since "
            f"training's decimal mark is {mark!r}."
        )
    each = zip(texts.to_pylist(), usual.words & ~other.words, strict=True)
    swapped = [text.translate(_SWAP) if is_other else text for text, is_other in each]
    cells.columns[name] = pa.array(swapped, pa.string())


def _in_iso(value: Any) -> datetime | None:
    if not (isinstance(value, str) and _ISO.fullmatch(value)):
        return None
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        return None


def _is_number(value: Any) -> bool:
    """Tell whether a value can be taken as it is. Any other is read from its text."""
    return type(value) in (int, float) and abs(value) < EXACT
