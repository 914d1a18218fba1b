"""Read Parquet files, whole or by spans of rows."""

import base64
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import compress, pairwise
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.dates import PER_SECOND
from bdra.reading.files import Opened, Span
from bdra.reading.limits import check_size
from bdra.reading.names import column_names, fold, respaced


def read(source: Opened, hints: Hints) -> Cells:
    with _opened(source.stream) as file:
        schema = _written_schema(file)
        metadata = file.metadata
        if source.span is None:
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            unpacked = sum(group.total_byte_size for group in groups)
            check_size(rows=metadata.num_rows, columns=len(schema), unpacked=unpacked)
        span = source.span or Span()
        rows = range(span.start, span.stop or metadata.num_rows)[: hints.most_rows]
        names = column_names(schema.names)
        taken = list(range(len(names)))
        if len(set(schema.names)) == len(names):
            taken = wanted(names, hints)
        own = [schema.names[at] for at in taken] if len(taken) < len(names) else None
        table = _rows(file, rows, own)
    columns = dict.fromkeys(names, pa.nulls(0))
    columns |= {names[at]: column for at, column in zip(taken, table.columns, strict=True)}
    cells = typed(columns, np.arange(rows.start, rows.stop) + 1)
    coded = compress(names, map(pa.types.is_dictionary, schema.types))
    cells.declared = dict.fromkeys(coded, Declared.CATEGORIES) | cells.declared
    cells.as_spelled = respaced(names, schema.names)
    cells.has_row_names = schema.names[:1] == [""]
    return cells


def wanted(names: list[str], hints: Hints) -> list[int]:
    """Return the positions of the columns to read: all, if they may be matched by position."""
    folded = set(map(fold, hints.wanted or ()))
    taken = [at for at, name in enumerate(names) if fold(name) in folded]
    return taken or list(range(len(names)))


def typed(columns: Mapping[str, Any], lines: Ints) -> Cells:
    """Return the cells of Arrow columns of any type, as numbers, Booleans or text."""
    cells = Cells({}, lines, is_typed=True)
    for name, column in columns.items():
        if pa.types.is_dictionary(column.type):
            cells.declared[name] = Declared.CATEGORIES
            if not pa.types.is_string(column.type.value_type):
                column = column.cast(column.type.value_type)
        if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
            cells.declared[name] = Declared.DATES
        if pa.types.is_duration(column.type):
            cells.seconds_in_a_tick[name] = 1 / PER_SECOND[column.type.unit]
            column = column.cast(pa.int64())
        cells.columns[name] = _flat(column)
    return cells


def n_cells(stream: IO[bytes]) -> int:
    with _opened(stream) as file:
        return int(file.metadata.num_rows * file.metadata.num_columns)


def spans(stream: IO[bytes], n_cells: int) -> list[Span]:
    """Return spans of rows with about ``n_cells`` cells each.

    They end between row groups where that will do, since a part of a group costs all before it.
    """
    with _opened(stream) as file:
        starts = _group_starts(file).tolist()
        most_rows = n_cells // len(file.schema_arrow)
    edges = [0]
    for start, stop in pairwise(starts):
        if stop - edges[-1] > most_rows and start > edges[-1]:
            edges.append(start)
        n_parts = math.ceil((stop - start) / (2 * most_rows))
        edges += [start + (stop - start) * part // n_parts for part in range(1, n_parts)]
    return [Span(start, stop) for start, stop in pairwise([*edges, starts[-1]]) if start < stop]


def _group_starts(file: pq.ParquetFile) -> Ints:
    """Return each row group's first row, from 0, and then the number of rows."""
    sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    return np.cumsum([0, *sizes])


@contextmanager
def _opened(stream: IO[bytes]) -> Iterator[pq.ParquetFile]:
    try:
        yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged ({error}). Write it again.") from None


def _written_schema(file: pq.ParquetFile) -> pa.Schema:
    """Return the schema as it was written. Arrow's own forgets that integers were categories."""
    stored = (file.metadata.metadata or {}).get(b"ARROW:schema")
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored))) if stored else None
    return schema if schema and schema.names == file.schema_arrow.names else file.schema_arrow


def _rows(file: pq.ParquetFile, rows: range, columns: list[str] | None) -> pa.Table:
    starts = _group_starts(file)
    groups = np.flatnonzero((starts[1:] > rows.start) & (starts[:-1] < rows.stop)).tolist()
    if not groups:
        return file.read_row_groups([], columns)
    row = int(starts[groups[0]])
    batches = []
    for batch in file.iter_batches(row_groups=groups, columns=columns):
        if row + len(batch) > rows.start:
            batches.append(batch[max(rows.start - row, 0) : rows.stop - row])
        row += len(batch)
        if row >= rows.stop:
            break
    return pa.Table.from_batches(batches)


def _flat(column: Any) -> Any:
    """Return a column as one of the types that `Cells` holds."""
    kind = column.type
    if pa.types.is_float16(kind):
        return pa.array(np.asarray(column).astype(str).astype(np.float64), from_pandas=True)
    if pa.types.is_decimal(kind) and kind.scale > 0:  # By way of text, which rounds best.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_dictionary(kind) or (
        pa.types.is_primitive(kind) and not pa.types.is_temporal(kind)
    ):
        return column
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Intervals, lists and raw bytes.
        texts = column.to_pandas().astype(object).map(str, na_action="ignore")
        return pa.array(texts, pa.string(), from_pandas=True)
