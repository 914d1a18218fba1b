"""A table wherever it is: a DataFrame, a file, a folder, a glob or a URL."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any

import pandas as pd
import pyarrow as pa

from bdra.errors import InputError
from bdra.reading import files, formats
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import PACKED, File, naming
from bdra.reading.formats import delimited, parquet
from bdra.reading.formats.delimited import cutting
from bdra.reading.formats.opened import Opened, Span
from bdra.reading.limits import check_size
from bdra.reading.numerals import Mark
from bdra.reading.schema import Rows, Schema, as_part_of

SHARD_CELLS = 12_000_000
SHARD_BYTES = 32 << 20
MAX_PACKED_BYTES = 1 << 30
"""Unpacked. Each shard of a compressed file has to unpack all that comes before it."""


class Shard(File, frozen=True):
    span: Span | None = None
    """None is the whole file."""

    def read(self, hints: Hints) -> Cells:
        with self.open() as (stream, suffix):
            cells = formats.read(Opened(stream, suffix, self, self.span), hints)
        for key, value in self.partition.items():
            column = pa.repeat(pa.scalar(value, pa.string()), len(cells.lines))
            cells.columns.setdefault(key, column)
        return cells


def cut(file: File) -> list[Shard]:
    """Parquet and delimited text are cut. A file of any other format is one shard."""
    packed, spans = bool(PACKED.search(file.path)), list[Span | None]()
    with file.open() as (stream, suffix):
        opened = Opened(stream, suffix, file)
        reader = formats.reader_of(opened)
        if reader is parquet.read:
            spans += _parquet_spans(opened)
        elif reader is delimited.read and (file.size or 0) * (16 if packed else 1) > SHARD_BYTES:
            for span in cutting.spans(stream, SHARD_BYTES):
                if packed and span.start > MAX_PACKED_BYTES:
                    raise InputError("it unpacks to over 1 GB. Unpack it, or pack it in parts.")
                spans.append(span)
    return [Shard(**dict(file), span=span) for span in spans or [None]]


def _parquet_spans(opened: Opened) -> Iterator[Span]:
    """Between row groups where that will do, since a part of a group costs all before it."""
    with parquet.opened(opened.stream) as file:
        starts, most = parquet.group_starts(file).tolist(), SHARD_CELLS // len(file.schema_arrow)
    edges = [0]
    for start, stop in pairwise(starts):
        if stop - edges[-1] > most and start > edges[-1]:
            edges.append(start)
        pieces = -(-(stop - start) // (2 * most))
        edges += [start + (stop - start) * piece // pieces for piece in range(1, pieces)]
    return (Span(a, b) for a, b in pairwise([*edges, starts[-1]]) if a < b)


LARGE_CELLS = 25_000_000
LARGE_BYTES = 250_000_000
MAX_SHARDS = 100_000
HEAD_ROWS = 100_000
HEAD_CELLS = 10_000_000
_MARKS: dict[str, Mark] = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_NO_ROWS = "it has column names but no rows."


def hints_of(
    sheet: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    transpose: bool = False,
) -> Hints:
    """From the user's flags."""
    if decimal is not None and decimal.lower() not in _MARKS:
        raise InputError(f"decimal must be point or comma, not {decimal!r}.")
    mark = _MARKS[decimal.lower()] if decimal else None
    return Hints(sheet=sheet, header=header, encoding=encoding, decimal=mark, transpose=transpose)


class Source:
    def __init__(self, table: Any) -> None:
        self.is_frame, self._frame = not isinstance(table, str | os.PathLike), table
        self.name = "the DataFrame" if self.is_frame else os.fspath(table)
        self.files, self.warnings = ([], []) if self.is_frame else files.find(self.name)

    @property
    def is_one_file(self) -> bool:
        """As against a folder or a glob, even of one."""
        return [file.name for file in self.files] == [self.name]

    @cached_property
    def is_large(self) -> bool:
        """Whether it is too much to hold at once, and can be read by shards."""
        share = 0.0
        for file in self.files:
            with file.open() as (stream, suffix):
                reader = formats.reader_of(Opened(stream, suffix, file))
                if reader is parquet.read:
                    share += parquet.n_cells(stream) / LARGE_CELLS
                elif reader is delimited.read or not file.alone:
                    share += (file.size or 0) * (4 if PACKED.search(file.path) else 1) / LARGE_BYTES
            if share > 1:
                return True
        return False

    @cached_property
    def shards(self) -> list[Shard]:
        found: list[Shard] = []
        for file in self.files:
            found += cut(file)
            if len(found) > MAX_SHARDS:
                raise InputError(f"it has over {MAX_SHARDS:,} shards. Write fewer, larger files.")
        return found

    def named(self, columns: Iterable[str | int]) -> list[str | int]:
        """A DataFrame's columns may be named 0, 1 and 2, and a name wins over a number."""
        names = self._frame.columns if isinstance(self._frame, pd.DataFrame) else ()
        listed = [columns] if isinstance(columns, str) else columns
        return [str(c) if isinstance(c, Integral) and c in names else c for c in listed]

    def whole(self, hints: Hints) -> list[Cells]:
        """A piece for each file."""
        if self.is_frame:
            return _with_rows([formats.read_frame(self._frame, hints)])
        pieces, rows = [], 0
        for cells in self._parts([Shard(**dict(file)) for file in self.files], hints):
            pieces.append(cells)
            check_size(rows=(rows := rows + len(cells.lines)), columns=len(cells.columns))
        return _with_rows(pieces)

    def head(self, hints: Hints) -> list[Cells]:
        """The first rows of a large table, from which its schema is inferred."""
        pieces, rows = [], 0
        for cells in self._parts(self.shards, hints.model_copy(update={"most_rows": HEAD_ROWS})):
            room = min(HEAD_ROWS, HEAD_CELLS // len(cells.columns)) - rows
            cells.columns = {name: column[:room] for name, column in cells.columns.items()}
            cells.lines = cells.lines[:room]
            pieces.append(cells)
            if len(cells.lines) >= room:
                break
            rows += len(cells.lines)
        return _with_rows(pieces)

    def rows(self, schema: Schema, given: Hints, keep: Sequence[str | int] = ()) -> Iterator[Rows]:
        """All of it as a schema reads it: a file at a time, or a shard at a time if it is large."""
        hints, labelled = schema.hints(given, keep), set[bool]()
        if self.is_frame:
            with naming(self.name):
                yield schema.read(formats.read_frame(self._frame, hints), keep)
            return
        by_shards = self.is_large and not hints.transpose
        for shard in self.shards if by_shards else [Shard(**dict(file)) for file in self.files]:
            with naming(shard.name):
                if not len((cells := shard.read(hints)).lines):
                    continue
                rows = schema.read(cells, keep)
                labelled.add(rows.labels is not None)
                if len(labelled) > 1:
                    raise InputError(f"only some files have the column {schema.target.name!r}.")
            yield rows
        if not labelled:
            raise InputError(f"{self.name}: {_NO_ROWS}")

    def all_rows(self, schema: Schema, given: Hints) -> Rows:
        return Rows.joined(list(self.rows(schema, given)))

    def _parts(self, found: list[Shard], hints: Hints) -> Iterator[Cells]:
        """Under the first one's names."""
        names = None
        for shard in found:
            with naming(shard.name):
                cells = shard.read(hints)
                cells.file = "" if shard.alone else shard.name
                if names is None:
                    names = tuple(cells.names)
                    captions, header = cells.captions, hints.header if cells.has_header else False
                    update = {"known": names, "captions": captions, "header": header}
                    hints = hints.model_copy(update=update)
                cells = as_part_of(cells, names)
            yield cells


def _with_rows(pieces: list[Cells]) -> list[Cells]:
    if not (filled := [cells for cells in pieces if len(cells.lines)]):
        raise InputError(_NO_ROWS)
    return filled
