"""Split a long text into columns: by Arrow where its rows are regular, which is far quicker."""

import codecs
import contextlib
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bdra.arrays import Ints
from bdra.reading import numerals
from bdra.reading.formats import splitting
from bdra.reading.formats.opened import with_newlines
from bdra.reading.grid.layout import Layout, Numbered
from bdra.reading.numerals import Mark

_BARE_NA = re.compile(r"NA(?<![^\s,;|]NA)(?![^\s,;|])")
_PADDED_QUOTE = re.compile(rb' "(?<=[\s,;|] ")')


class NotANumberError(Exception):
    """A column that began as measurements has something else."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int
    bare_na_is_missing: bool = False
    measured: frozenset[int] = frozenset()
    """The columns to give as numbers at once, since their text takes three times the memory."""
    mark: Mark = "."

    def by_arrow(self, content: bytes) -> pa.Table | None:
        """Only if each line is one row of the usual number of cells."""
        if self.separator == " ":
            lines = with_newlines(content.decode()).removesuffix("\n").split("\n")
            content = "".join(splitting.tidy_lines(lines, " ")).encode()
        if (quotes := count(content, b'"')) % 2 or content.startswith((codecs.BOM_UTF8, b" ")):
            return None
        if quotes and self.separator != " " and _PADDED_QUOTE.search(content):
            return None
        types = {str(at): pa.string() for at in range(self.width)}
        types |= {str(at): pa.float64() for at in self.measured}
        with contextlib.suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=list(types), block_size=len(content) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    decimal_point=self.mark,
                    null_values=["", "NA"] if self.bare_na_is_missing else numerals.ABSENT,
                    strings_can_be_null=self.bare_na_is_missing,
                    quoted_strings_can_be_null=False,
                ),
            )
            n_lines = count(content, b"\n") + (not content.endswith(b"\n"))
            return table if len(table) == n_lines else None
        return None

    def as_table(self, rows: Sequence[Sequence[str]]) -> pa.Table:
        by_column = zip(*rows, strict=True) if rows else [()] * self.width
        columns = [pa.array(cells, pa.string()) for cells in by_column]
        for at in self.measured:
            if not (parsed := numerals.plainly(columns[at], self.mark)):
                raise NotANumberError
            columns[at] = pa.array(parsed.numbers, from_pandas=True)
        return pa.table({str(at): column for at, column in enumerate(columns)})


@dataclass
class Splitter:
    """Takes UTF-8 piece by piece, and keeps the cells from the layout's start on."""

    dialect: Dialect
    layout: Layout
    line: int
    """The next piece's first."""
    short: list[Numbered] = field(default_factory=list)
    """The rows that had too few cells, and were filled up."""
    has_commas: bool = False
    """Whether any cell may."""
    _blocks: list[tuple[Ints, pa.Table]] = field(default_factory=list)

    def split(self, pieces: Iterator[bytes]) -> tuple[Ints, list[Any]]:
        """Each row's line, and the columns. Other cores split while the next piece is read."""
        waiting: deque[tuple[bytes, Future[pa.Table | None]]] = deque()
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            for piece in filter(None, map(self._below_header, pieces)):
                waiting.append((piece, pool.submit(self.dialect.by_arrow, piece)))
                if len(waiting) > 2 * pa.cpu_count():
                    self._keep(*waiting.popleft())
            while waiting:
                self._keep(*waiting.popleft())
        nothing = np.empty(0, np.int64), self.dialect.as_table([])
        lines, tables = zip(*self._blocks or [nothing], strict=True)
        self._blocks.clear()
        return np.concatenate(lines), pa.concat_tables(tables).columns

    def _below_header(self, piece: bytes) -> bytes:
        if self.line >= self.layout.start:
            return piece
        *above, text = with_newlines(piece.decode()).split("\n", self.layout.start - self.line)
        self.line += len(above)
        return text.encode() if self.line >= self.layout.start else b""

    def _keep(self, piece: bytes, split: Future[pa.Table | None]) -> None:
        self.has_commas |= (b'"' if self.dialect.separator == "," else b",") in piece
        if table := split.result():
            self._blocks.append((np.arange(len(table)) + self.line, table))
            self.line += len(table)
        else:
            self._blocks.append(self._row_by_row(text := with_newlines(piece.decode())))
            self.line += text.count("\n")

    def _row_by_row(self, text: str) -> tuple[Ints, pa.Table]:
        if self.dialect.bare_na_is_missing:
            parts = text.split('"')
            parts[::2] = [_BARE_NA.sub('""', part) for part in parts[::2]]
            text = '"'.join(parts)
        lines, filled, width = [], [], self.dialect.width
        for line, row in splitting.rows(text, self.dialect.separator, self.line):
            if len(row) != width:
                if not "".join(row).strip():
                    continue
                if "".join(row[width:]).strip():
                    raise self.layout.ragged(line, row)
                self.short += [(line, row)] * (len(row) <= self.layout.positions[-1])
                row = row[:width] + [""] * (width - len(row))
            lines.append(line)
            filled.append(row)
        return np.array(lines, np.int64), self.dialect.as_table(filled)


def count(content: bytes, sign: bytes) -> int:
    """Many times as quick as ``bytes.count``."""
    signs = np.frombuffer(content if sign in content else b"", np.uint8)
    return int(np.count_nonzero(signs == ord(sign)))
