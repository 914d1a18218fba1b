"""Parquet files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bdra.errors import InputError
from bdra.reading.limits import check_size
from bdra.reading.names import column_names
from bdra.reading.source import Block, Lines, Source


def open_parquet(path: Path) -> Source:
    with opened(path) as file:
        metadata = file.metadata
        source = source_of(file, range(metadata.num_rows), wanted=None)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    unpacked = sum(group.total_byte_size for group in groups)
    check_size(rows=metadata.num_rows, columns=len(source.names), unpacked=unpacked)

    def blocks() -> Iterator[Block]:
        with opened(path) as file:
            yield from source_of(file, range(metadata.num_rows), wanted=None).blocks()

    return replace(source, blocks=blocks)


def source_of(file: pq.ParquetFile, rows: range, wanted: Collection[str] | None) -> Source:
    """Some rows of an open file. Columns that are not ``wanted`` are left unread, and empty."""
    schema = file.schema_arrow
    names = column_names(schema.names)
    coded = {n for n, kind in zip(names, schema.types, strict=True) if pa.types.is_dictionary(kind)}
    own = dict(zip(names, schema.names, strict=True))
    read = {name: own[name] for name in names if wanted is None or name in wanted}

    def blocks() -> Iterator[Block]:
        for lines, batch in _batches(file, rows, list(read.values())):
            yield lines, [flat(batch[read[n]]) if n in read else pa.nulls(0) for n in names]

    return Source(names, blocks, row_word="row", categorical=coded)


def group_starts(file: pq.ParquetFile) -> Lines:
    """Each row group's first row, from 0, and the number of rows."""
    sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    return np.cumsum([0, *sizes])


def _batches(
    file: pq.ParquetFile, rows: range, columns: list[str]
) -> Iterator[tuple[Lines, pa.RecordBatch]]:
    starts = group_starts(file)
    groups = np.flatnonzero((starts[1:] > rows.start) & (starts[:-1] < rows.stop)).tolist()
    if not groups:
        return
    row = int(starts[groups[0]])
    for batch in file.iter_batches(row_groups=groups, columns=columns):
        first, stop = max(row, rows.start), min(row + len(batch), rows.stop)
        if first < stop:
            yield np.arange(first, stop) + 1, batch.slice(first - row, stop - first)
        if (row := row + len(batch)) >= rows.stop:
            return


def flat(cells: pa.Array) -> pa.Array:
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
def opened(path: Path | IO[bytes]) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged ({error}). Write it again.") from None
