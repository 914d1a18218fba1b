"""Text with commas, semicolons, tabs, bars or runs of spaces between its cells."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import IO

from bdra.errors import InputError
from bdra.reading import limits
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import PACKED, File
from bdra.reading.formats.delimited import cutting, rows
from bdra.reading.formats.delimited.dialect import (
    Dialect,
    NotANumberError,
    quotes_all_text,
    with_measurements,
)
from bdra.reading.formats.delimited.splitter import Splitter
from bdra.reading.formats.opened import Opened, Span, as_utf8, decode
from bdra.reading.layout.layout import Layout, lay_out
from bdra.reading.limits import check_size, check_stream

HEAD_BYTES = 1 << 20


def read(source: Opened, hints: Hints) -> Cells:
    stream, encoding, notes = source.stream, hints.encoding, list[str]()
    if not cutting.can_be_cut(stream):
        if not encoding:  # Before all of a binary file is read.
            _check_is_text(decode(stream.read(1 << 12), None, []))
        check_stream(stream)
        stream, encoding = io.BytesIO(decode(stream.read(), encoding, notes).encode()), "utf-8"
    _check_is_text(head := decode(cutting.whole_rows(stream, HEAD_BYTES), encoding, notes))
    separator = rows.separator_of(head, hints.known)
    layout = lay_out(rows.split(head, separator, 1), hints, "line")
    if source.span is None:
        _check_size(stream, source.file, head, len(layout.positions))

    text = replace(source, stream=stream)
    to_utf8 = partial(as_utf8, encoding=encoding, notes=notes)
    dialect = Dialect(
        separator, layout.width, quotes_all_text(head.split("\n", layout.top - 1)[-1])
    )
    try:  # Another file of the table may have words in any column, and then spellings count.
        hopeful = with_measurements(dialect, layout, hints) if source.file.alone else dialect
        cells = _cells(text, layout, hopeful, to_utf8)
    except NotANumberError:
        cells = _cells(text, layout, dialect, to_utf8)
    cells.notes[:0] = notes
    return cells


def _cells(
    source: Opened, layout: Layout, dialect: Dialect, to_utf8: Callable[[bytes], bytes]
) -> Cells:
    start, stop, line = source.span or Span()
    splitter = Splitter(dialect, layout, line)

    def within_limits(piece: bytes) -> bytes:
        if source.span is None:
            n_rows, size = splitter.line - layout.start, source.stream.tell()
            check_size(rows=n_rows, columns=len(layout.positions), unpacked=size)
        return to_utf8(piece)

    source.stream.seek(start)
    pieces = cutting.pieces(source.stream, stop, layout.width)
    lines, columns = splitter.split(map(within_limits, pieces))
    cells = layout.cells(lines, columns, splitter.short, ends=not stop, alone=source.file.alone)
    cells.separator, cells.has_commas = dialect.separator, splitter.has_commas
    cells.lead = len(lines) * len(dialect.measured) * (1 if dialect.mark == "." else -1)
    return cells


def _check_is_text(text: str) -> None:
    if "\0" in text:
        raise InputError(
            "it holds NUL bytes, and is in no format that bdra reads. Save it as CSV or Parquet, "
            "or give --encoding if it is UTF-16."
        )


def _check_size(stream: IO[bytes], file: File, head: str, columns: int) -> None:
    """Before anything is held, unless the first rows show that it is far from the limits."""
    check_size(unpacked=(size := file.size or 0))
    most = 2 * size * (head.count("\n") + 1) // len(head)
    is_small = most < limits.MAX_ROWS and most * columns < limits.MAX_CELLS
    if is_small and not PACKED.search(file.path):
        return
    stream.seek(0)
    size, lines = 0, -1
    while piece := stream.read(1 << 20):
        size, lines = size + len(piece), lines + cutting.count(piece, b"\n")
        check_size(rows=lines, columns=columns, unpacked=size)
