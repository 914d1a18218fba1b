"""Read text with commas, semicolons, tabs, bars or runs of spaces between its cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from bdra.arrays import Ints
from bdra.reading import limits
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import Opened, Span
from bdra.reading.formats import text
from bdra.reading.formats.dialect import (
    NotANumberError,
    TextDialect,
    quotes_all_text,
    separator_of,
    split_rows,
)
from bdra.reading.formats.text import Decoder, with_newlines
from bdra.reading.layout import Layout, NumberedRow, lay_out
from bdra.reading.layout.body import NO_OUTPUT
from bdra.reading.limits import check_size, check_stream
from bdra.reading.names import respaced

HEAD_BYTES = 1 << 20
_BARE_NA = re.compile(r"NA(?<![^\s,;|]NA)(?![^\s,;|])")


def read(source: Opened, hints: Hints) -> Cells:
    """Find the separator and the layout in the file's head, then split the rows piece by piece."""
    file_decoder = decoder = Decoder(hints.encoding, source.detected)
    start = text.start_of(source.stream)
    if not text.can_be_cut(start):
        if b"\0" in start and not decoder.detect(start):  # Before all of it is read.
            raise text.not_text()
        check_stream(source.stream)
        source = replace(source, stream=io.BytesIO(decoder.text(source.stream.read()).encode()))
        decoder = Decoder("utf-8")
    head = decoder.text(text.whole_rows(source.stream, HEAD_BYTES))
    if "\0" in head:
        raise text.not_text()
    separator = separator_of(head, hints.known)
    layout = lay_out(split_rows(head, separator, 1), hints, "line")
    if source.span is None:
        _check_size(source, head, len(layout.positions))

    below_title = head.split("\n", layout.top - 1)[-1]
    as_text = TextDialect(separator, layout.width, quotes_all_text(below_title))
    # Another file of the table may have words in any column, and then spellings count.
    dialect = as_text.with_measurements(layout, hints) if source.file.alone else as_text
    is_double_spaced = b"\r\r\n" in start
    try:
        cells = _Splitter(source, decoder, layout, dialect, is_double_spaced).cells()
    except NotANumberError:
        cells = _Splitter(source, decoder, layout, as_text, is_double_spaced).cells()
    cells.notes[:0] = file_decoder.notes
    cells.as_spelled = respaced(cells.names, _as_others_read(below_title, separator))
    return cells


def _as_others_read(table: str, separator: str) -> list[str]:
    """Return the first row with its spaces, unless one follows every separator."""
    row = next(csv.reader(io.StringIO(table), delimiter=separator), [])
    is_spaced = len(row) > 2 and all(cell.startswith(" ") for cell in row[1:])
    return [cell.lstrip(" ") for cell in row] if is_spaced else row


def _check_size(source: Opened, head: str, n_columns: int) -> None:
    """Count the lines before any is held, unless the head shows them to be far from the limits."""
    size = source.file.size or 0
    check_size(unpacked=size)
    most_rows = 2 * size * (head.count("\n") + 1) // len(head)
    is_small = most_rows < limits.MAX_ROWS and most_rows * n_columns < limits.MAX_CELLS
    if is_small and not source.file.is_packed:
        return
    source.stream.seek(0)
    n_rows = -1
    while piece := source.stream.read(1 << 20):
        n_rows += text.count(piece, b"\n")
        check_size(rows=n_rows, columns=n_columns, unpacked=source.stream.tell())


@dataclass
class _Splitter:
    """Gathers the cells below the header, from a file or from a span of it."""

    source: Opened
    decoder: Decoder
    layout: Layout
    dialect: TextDialect
    is_double_spaced: bool
    """Whether lines end in CR CR LF, as Python's csv module often writes them on Windows."""
    line: int = 1
    """The first line of the next piece."""
    short_rows: list[NumberedRow] = field(default_factory=list)
    """The rows that had too few cells, and were filled up."""
    may_have_commas: bool = False
    blank_lines: list[int] = field(default_factory=list)
    """Those without even a separator. They are only looked for if every row needs an answer."""

    def cells(self) -> Cells:
        start, stop, self.line = self.source.span or Span()
        self.source.stream.seek(start)
        blocks = list(self._blocks(stop)) or [(np.empty(0, np.int64), self.dialect.as_table([]))]
        lines = np.concatenate([lines for lines, _ in blocks])
        table = pa.concat_tables([table for _, table in blocks])
        spacing = self._spacing(lines, ends=not stop)
        if len(spacing):
            is_row = ~np.isin(lines, spacing)
            lines = lines[is_row]
            table = table.filter(is_row)
        cells = self.layout.cells(
            lines, table.columns, self.short_rows, ends=not stop, alone=self.source.file.alone
        )
        if len(spacing) and len(cells.lines) and not self.is_double_spaced:
            self._tell_of_spacing(cells, spacing[0], ends=not stop)
        cells.separator = self.dialect.separator
        cells.has_commas = self.may_have_commas
        n_measurements = len(lines) * len(self.dialect.measured)
        cells.points_less_commas = n_measurements if self.dialect.mark == "." else -n_measurements
        return cells

    def _spacing(self, lines: Ints, *, ends: bool) -> Ints:
        """Return the blank lines that are no rows. In a single column, one is a missing value."""
        is_blank = np.isin(lines, self.blank_lines)
        if self.layout.width > 1 or self.is_double_spaced:
            return lines[is_blank]
        last_filled = lines[~is_blank].max(initial=0)
        return lines[lines > last_filled] if ends else lines[:0]

    def _tell_of_spacing(self, cells: Cells, first: int, *, ends: bool) -> None:
        if first < cells.lines[-1] or not ends:
            cells.warnings.append(f"Skipped blank lines, the first on line {first}. {NO_OUTPUT}")
        elif self.layout.width == 1:
            cells.notes.append('Skipped the blank lines at the end. A missing value there is "".')

    def _blocks(self, stop: int | None) -> Iterator[tuple[Ints, pa.Table]]:
        """Yield each piece's lines and cells. Other cores split while the next piece is read."""
        waiting: deque[tuple[bytes, Future[pa.Table | None]]] = deque()
        line = self.line  # That one lags behind by the pieces that wait.
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            for piece in text.pieces(self.source.stream, stop, self.layout.width):
                self._check_limits()
                if rows := self._below_header(self.decoder.utf8(piece, line)):
                    waiting.append((rows, pool.submit(self.dialect.by_arrow, rows)))
                line += text.count(piece, b"\n")
                if len(waiting) > 2 * pa.cpu_count():
                    yield self._block(*waiting.popleft())
            while waiting:
                yield self._block(*waiting.popleft())

    def _check_limits(self) -> None:
        if self.source.span is None:
            n_rows = self.line - self.layout.start
            size = self.source.stream.tell()
            check_size(rows=n_rows, columns=len(self.layout.positions), unpacked=size)

    def _below_header(self, piece: bytes) -> bytes:
        if self.line >= self.layout.start:
            return piece
        *above, rest = with_newlines(piece.decode()).split("\n", self.layout.start - self.line)
        self.line += len(above)
        return rest.encode() if self.line >= self.layout.start else b""

    def _block(self, piece: bytes, by_arrow: Future[pa.Table | None]) -> tuple[Ints, pa.Table]:
        self.may_have_commas |= (b'"' if self.dialect.separator == "," else b",") in piece
        if self.layout.every_row:
            self.blank_lines += [self.line + at for at in self.dialect.blank_lines(piece)]
        if table := by_arrow.result():
            lines = np.arange(len(table)) + self.line
            self.line += len(table)
        else:
            content = with_newlines(piece.decode())
            lines, table = self._row_by_row(content)
            self.line += content.count("\n")
        return lines, table

    def _row_by_row(self, content: str) -> tuple[Ints, pa.Table]:
        if self.dialect.bare_na_is_missing:
            parts = content.split('"')
            parts[::2] = [_BARE_NA.sub('""', part) for part in parts[::2]]
            content = '"'.join(parts)
        width = self.dialect.width
        lines = []
        rows = []
        last_line = self.line + content.removesuffix("\n").count("\n")
        for line, row in split_rows(content, self.dialect.separator, self.line):
            if len(row) != width:
                is_empty = not "".join(row).strip()
                if line > last_line or (is_empty and not self.layout.every_row):
                    continue
                if "".join(row[width:]).strip():
                    raise self.layout.ragged(line, row)
                if len(row) <= self.layout.positions[-1] and not is_empty:
                    self.short_rows.append((line, row))
                row = row[:width] + [""] * (width - len(row))
            lines.append(line)
            rows.append(row)
        return np.array(lines, np.int64), self.dialect.as_table(rows)
