"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bdra.errors import InputError
from bdra.reading.limits import check_size
from bdra.reading.names import column_names
from bdra.reading.source import Block, Source


def open_parquet(path: Path) -> Source:
    with _opened(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    unpacked = sum(group.total_byte_size for group in groups)
    check_size(rows=metadata.num_rows, columns=len(schema), unpacked=unpacked)
    names = column_names(schema.names)
    coded = {n for n, kind in zip(names, schema.types, strict=True) if pa.types.is_dictionary(kind)}
    return Source(names, lambda: _blocks(path), row_word="row", categorical=coded)


def _blocks(path: Path) -> Iterator[Block]:
    row = 1
    with _opened(path) as file:
        for batch in file.iter_batches():
            yield np.arange(row, row + len(batch)), [_flat(cells) for cells in batch.columns]
            row += len(batch)


def _flat(cells: pa.Array) -> pa.Array:
    """The cells as numbers, Booleans or text."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_primitive(cells.type) and not pa.types.is_temporal(cells.type):
        return cells
    try:
        return cells.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, structures and raw bytes
        return pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()])


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged ({error}). Write it again.") from None
