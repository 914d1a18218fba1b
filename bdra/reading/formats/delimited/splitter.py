"""Gather a long text's columns from its pieces."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bdra.arrays import Ints
from bdra.reading.formats.delimited import rows
from bdra.reading.formats.delimited.dialect import Dialect
from bdra.reading.formats.opened import with_newlines
from bdra.reading.layout.layout import Layout, Numbered

_BARE_NA = re.compile(r"NA(?<![^\s,;|]NA)(?![^\s,;|])")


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
        for line, row in rows.split(text, self.dialect.separator, self.line):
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
