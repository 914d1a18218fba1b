"""A table wherever it is: a DataFrame, a file, a folder, a glob or a URL."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic import SerializerFunctionWrapHandler, model_serializer

from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading import files, formats
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import Detected, Span, TableFile, naming
from bdra.reading.formats import delimited, parquet, text
from bdra.reading.limits import check_size
from bdra.reading.numerals import Mark
from bdra.reading.sampling import Limit, sampled
from bdra.reading.schema import Rows, Schema, as_part_of

SHARD_CELLS = 12_000_000
SHARD_BYTES = 32 << 20
MAX_PACKED_BYTES = 1 << 30
"""Unpacked. Each shard of a compressed file has to unpack all that comes before it."""
LARGE_CELLS = 25_000_000
LARGE_BYTES = 250_000_000
MAX_SHARDS = 100_000
HEAD_ROWS = 100_000
HEAD_CELLS = 10_000_000
_MARKS: dict[str, Mark] = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
_NO_ROWS = "it has column names but no rows."


class Shard(TableFile, frozen=True):
    """A file, or as much of one as a process can hold."""

    span: Span | None = None
    """None is the whole file."""
    detected: Detected | None = None
    """The whole file's encoding, which a span alone may not show. None if it is ASCII."""

    @model_serializer(mode="wrap")
    def _without_absent_encoding(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Leave it out, since a stored fit is found again by the digest of its shards."""
        fields: dict[str, Any] = dump(self)
        if self.detected is None:
            fields.pop("detected", None)
        return fields

    def read(self, hints: Hints) -> Cells:
        with self.open(self.span) as opened:
            cells = formats.read(replace(opened, detected=self.detected), hints)
        for key, value in self.partition.items():
            column = pa.repeat(pa.scalar(value, pa.string()), len(cells.lines))
            cells.columns.setdefault(key, column)
        return cells


def _cut(file: TableFile) -> list[Shard]:
    """Cut Parquet or delimited text into shards. A file of any other format is one shard."""
    spans: list[Span | None] = []
    decoder = text.Decoder(None)
    most_bytes = (file.size or 0) * (16 if file.is_packed else 1)
    with file.open() as opened:
        reader = formats.reader_of(opened)
        if reader is parquet.read:
            spans += parquet.spans(opened.stream, SHARD_CELLS)
        elif reader is delimited.read and most_bytes > SHARD_BYTES:
            for span in text.spans(opened.stream, SHARD_BYTES, decoder):
                if file.is_packed and span.start > MAX_PACKED_BYTES:
                    raise InputError("it unpacks to over 1 GB. Unpack it, or pack it in parts.")
                spans.append(span)
    return [Shard(**dict(file), span=span, detected=decoder.detected) for span in spans or [None]]


def hints_of(
    sheet: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    transpose: bool = False,
) -> Hints:
    """Return the hints that the user's options give."""
    if decimal is not None and decimal.lower() not in _MARKS:
        raise InputError(
            Option("decimal", subject=True), f" must be point or comma, not {decimal!r}."
        )
    mark = _MARKS[decimal.lower()] if decimal else None
    return Hints(sheet=sheet, header=header, encoding=encoding, decimal=mark, transpose=transpose)


class Source:
    def __init__(self, table: Any) -> None:
        self.is_frame = not isinstance(table, str | os.PathLike)
        self._frame = table
        self.name = "the DataFrame" if self.is_frame else os.fspath(table)
        self.files, self.warnings = ([], []) if self.is_frame else files.find(self.name)

    @property
    def is_one_file(self) -> bool:
        """Whether it names a file, and not a folder or a glob that has only one."""
        return [file.name for file in self.files] == [self.name]

    @cached_property
    def is_large(self) -> bool:
        """Whether it is too much to hold at once, and can be read by shards."""
        share = 0.0
        for file in self.files:
            with file.open() as opened:
                reader = formats.reader_of(opened)
                if reader is parquet.read:
                    share += parquet.n_cells(opened.stream) / LARGE_CELLS
                elif reader is delimited.read or not file.alone:
                    share += (file.size or 0) * (4 if file.is_packed else 1) / LARGE_BYTES
            if share > 1:
                return True
        return False

    @cached_property
    def shards(self) -> list[Shard]:
        found: list[Shard] = []
        for file in self.files:
            found += _cut(file)
            if len(found) > MAX_SHARDS:
                raise InputError(f"it has over {MAX_SHARDS:,} shards. Write fewer, larger files.")
        return found

    def named(self, columns: Iterable[str | int]) -> list[str | int]:
        """Turn numbers into names where a DataFrame's columns are named 0, 1 and so on."""
        names = self._frame.columns if isinstance(self._frame, pd.DataFrame) else ()
        listed = [columns] if isinstance(columns, str) else columns
        return [str(c) if isinstance(c, Integral) and c in names else c for c in listed]

    def whole(self, hints: Hints) -> list[Cells]:
        """Read all of the table, and return the cells of each file."""
        if self.is_frame:
            return _with_rows([formats.read_frame(self._frame, hints)])
        pieces = []
        rows = 0
        for cells in self._read_alike(self._whole_files(), hints):
            pieces.append(cells)
            rows += len(cells.lines)
            check_size(rows=rows, columns=len(cells.columns))
        return _with_rows(pieces)

    def sample(self, hints: Hints, target: str | int, limit: Limit) -> tuple[list[Cells], int]:
        """Read as many rows of a large table as the limit allows. Also return how many it has."""
        pieces, rows = sampled(self._read_alike(self.shards, hints), target, limit)
        return _with_rows(pieces), rows

    def head(self, hints: Hints) -> list[Cells]:
        """Read the first rows of a large table, from which its schema is inferred."""
        pieces = []
        rows = 0
        for cells in self._read_alike(
            self.shards, hints.model_copy(update={"most_rows": HEAD_ROWS})
        ):
            room = min(HEAD_ROWS, HEAD_CELLS // len(cells.columns)) - rows
            cells.columns = {name: column[:room] for name, column in cells.columns.items()}
            cells.lines = cells.lines[:room]
            pieces.append(cells)
            if len(cells.lines) >= room:
                break
            rows += len(cells.lines)
        return _with_rows(pieces)

    def rows(self, schema: Schema, given: Hints, keep: Sequence[str | int] = ()) -> Iterator[Rows]:
        """Yield the rows as a schema reads them: by file, or by shard if the table is large."""
        hints = schema.hints(given, keep)
        has_labels = set[bool]()
        if self.is_frame:
            with naming(self.name):
                yield schema.read(
                    formats.read_frame(self._frame, hints), keep, to_predict=given.every_row
                )
            return
        by_shards = self.is_large and not hints.transpose
        for shard in self.shards if by_shards else self._whole_files():
            with naming(shard.name):
                cells = shard.read(hints)
                if not len(cells.lines):
                    continue
                rows = schema.read(cells, keep, to_predict=given.every_row)
                has_labels.add(rows.labels is not None)
                if len(has_labels) > 1:
                    raise InputError(f"only some files have the column {schema.target.name!r}.")
            yield rows
        if not has_labels:
            raise InputError(f"{self.name}: {_NO_ROWS}")

    def all_rows(self, schema: Schema, given: Hints) -> Rows:
        return Rows.joined(list(self.rows(schema, given)))

    def messages(self, pieces: list[Cells]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the notes and the warnings from reading these pieces, each once."""
        notes = [note for cells in pieces for note in cells.notes]
        warnings = self.warnings + [warning for cells in pieces for warning in cells.warnings]
        return tuple(dict.fromkeys(notes)), tuple(dict.fromkeys(warnings))

    def _whole_files(self) -> list[Shard]:
        return [Shard(**dict(file)) for file in self.files]

    def _read_alike(self, found: list[Shard], hints: Hints) -> Iterator[Cells]:
        """Yield each shard's cells, under the first one's column names."""
        names = None
        for shard in found:
            with naming(shard.name):
                cells = shard.read(hints)
                cells.file = "" if shard.alone else shard.name
                if names is None:
                    names = tuple(cells.names)
                    header = hints.header if cells.has_header else False
                    update = {"known": names, "captions": cells.captions, "header": header}
                    hints = hints.model_copy(update=update)
                cells = as_part_of(cells, names)
            yield cells


def _with_rows(pieces: list[Cells]) -> list[Cells]:
    filled = [cells for cells in pieces if len(cells.lines)]
    if not filled:
        raise InputError(_NO_ROWS)
    return filled
