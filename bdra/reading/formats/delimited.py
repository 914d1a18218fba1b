"""Text with commas, semicolons, tabs, bars or runs of spaces between its cells."""

import contextlib
import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from bdra.errors import InputError
from bdra.reading import limits
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import PACKED, File
from bdra.reading.formats import splitting
from bdra.reading.formats.opened import Opened, Span, as_utf8, decode
from bdra.reading.formats.splitter import Dialect, NotANumberError, Splitter, count
from bdra.reading.grid.layout import Layout, lay_out
from bdra.reading.limits import check_size, check_stream
from bdra.reading.names import find_all
from bdra.reading.numerals import ABSENT, OTHER_MARK

HEAD_BYTES = 1 << 20
PIECE_BYTES = 1 << 21
"""For 200 columns. So little stays in the cache while it is split."""
_LONGEST_LINE = 4 << 20
_MANY = 20
_MEASUREMENTS = {
    mark: re.compile(
        rf"(?=.*(\b0[{mark}]|[{mark}](\d\d?\b|\d{{4}})))(-?\d{{1,14}}([{mark}]\d+)?(e[-+]?\d+)? )+"
    )
    for mark in OTHER_MARK
}
"""Plain numbers, one of which no thousands sign would explain."""
_BARE_IN_R = re.compile(r"NaN|NA|TRUE|FALSE|Inf|(?<=\d)[eETZ]")


def read(source: Opened, hints: Hints) -> Cells:
    stream, encoding, notes = source.stream, hints.encoding, list[str]()
    if not _can_be_cut(stream):
        _check_is_text(decode(stream.read(1 << 12), encoding and "latin-1", []), encoding)
        check_stream(stream)
        stream, encoding = io.BytesIO(decode(stream.read(), encoding, notes).encode()), "utf-8"
    _check_is_text(head := decode(_whole_rows(stream, HEAD_BYTES), encoding, notes), None)
    separator = splitting.separator_of(head, hints.known)
    layout = lay_out(splitting.rows(head, separator, 1), hints, "line")
    if source.span is None:
        _check_size(stream, source.file, head, len(layout.positions))
    by_r = _quotes_all_text(head.split("\n", layout.top - 1)[-1])
    start, stop, line = source.span or Span()

    def split(dialect: Dialect) -> Cells:
        stream.seek(start)
        splitter = Splitter(dialect, layout, line)

        def pieces() -> Iterator[bytes]:
            for piece in _pieces(stream, stop, PIECE_BYTES * min(1 + layout.width // 200, 16)):
                if source.span is None:
                    rows = splitter.line - layout.start
                    check_size(rows=rows, columns=len(layout.positions), unpacked=stream.tell())
                yield as_utf8(piece, encoding, notes)

        lines, columns = splitter.split(pieces())
        if source.span is None:
            check_size(rows=len(lines), columns=len(layout.positions))
        cells = layout.cells(lines, columns, splitter.short, ends=not stop, alone=source.file.alone)
        cells.separator, cells.has_commas = separator, splitter.has_commas
        cells.notes[:0] = notes
        cells.lead = len(lines) * len(dialect.measured) * (1 if dialect.mark == "." else -1)
        return cells

    as_text = Dialect(separator, layout.width, by_r)
    if source.file.alone:
        with contextlib.suppress(NotANumberError):
            return split(_with_measurements(as_text, layout, hints))
    return split(as_text)


def _with_measurements(dialect: Dialect, layout: Layout, hints: Hints) -> Dialect:
    """Those that begin as many different decimals, unless their spelling is needed."""
    if hints.as_written is None or layout.header is None or hints.decimal:
        return dialect
    try:
        spelled = {*find_all(hints.as_written, layout.names), *layout.declared}
    except InputError:
        return dialect
    by_mark = defaultdict[str, list[int]](list)
    for at, name, *cells in zip(layout.positions, layout.names, *layout.sample, strict=True):
        present = set(cells).difference(ABSENT)
        if name not in spelled and len(present) > _MANY:
            for mark, pattern in _MEASUREMENTS.items():
                by_mark[mark] += [at] * bool(pattern.fullmatch(" ".join(present) + " "))
    mark = max(_MEASUREMENTS, key=lambda each: len(by_mark[each]))
    return replace(dialect, measured=frozenset(by_mark[mark]), mark=mark)


def spans(stream: IO[bytes], size: int) -> Iterator[Span]:
    """Of about this size, between rows. It takes one quick reading of the file."""
    if not _can_be_cut(stream):
        return
    start, stop, first, line = 0, 0, 1, 1
    for piece in _pieces(stream, None, PIECE_BYTES):
        if stop - start >= size:
            yield Span(start, stop, first)
            start, first = stop, line
        stop, line = stop + len(piece), line + count(piece, b"\n")
    yield Span(start, None, first)


def _can_be_cut(stream: IO[bytes]) -> bool:
    """Whether the byte 10 ends each line. It does not in UTF-16, or on old Macs."""
    start = stream.read(1 << 16)
    stream.seek(0)
    return b"\0" not in start and (b"\n" in start or b"\r" not in start)


def _check_is_text(text: str, encoding: str | None) -> None:
    if "\0" in text and not encoding:
        raise InputError(
            "it holds NUL bytes, and is in no format that bdra reads. Save it as CSV or Parquet, "
            "or give --encoding if it is UTF-16."
        )


def _check_size(stream: IO[bytes], file: File, head: str, columns: int) -> None:
    """Before anything is held, unless the first rows show that it is far from the limits."""
    check_size(unpacked=(size := file.size or 0))
    rows = 2 * size * (head.count("\n") + 1) // len(head)
    if (
        rows < limits.MAX_ROWS
        and rows * columns < limits.MAX_CELLS
        and not PACKED.search(file.path)
    ):
        return
    stream.seek(0)
    size, lines = 0, -1
    while piece := stream.read(1 << 20):
        size, lines = size + len(piece), lines + count(piece, b"\n")
        check_size(rows=lines, columns=columns, unpacked=size)


def _pieces(stream: IO[bytes], stop: int | None, size: int) -> Iterator[bytes]:
    while (room := (stop or sys.maxsize) - stream.tell()) > 0 and (
        piece := _whole_rows(stream, size)
    ):
        yield piece[:room]


def _whole_rows(stream: IO[bytes], size: int) -> bytes:
    """About ``size`` bytes, up to a line end outside quotes.

    A lone quote, as in 5", looks like an open one, so the search for its mate is bounded. If that
    ever cuts a quoted cell, the piece before the cut ends in an open quote and is refused.
    """
    pieces = [stream.read(size), stream.readline(_LONGEST_LINE)]
    if len(pieces[1]) == _LONGEST_LINE:
        raise InputError("it has a line of over 4 MB. Save it with one row to a line.")
    quotes, room = sum(count(each, b'"') for each in pieces), _LONGEST_LINE
    while quotes % 2 and room > 0 and (line := stream.readline(_LONGEST_LINE)):
        pieces.append(line)
        quotes, room = quotes + line.count(b'"'), room - len(line)
    return b"".join(pieces)


def _quotes_all_text(head: str) -> bool:
    """As R does. Then a bare NA is surely missing, and a quoted one may be a label."""
    if '"' not in head.partition("\n")[0]:
        return False
    bare = _BARE_IN_R.sub("", " ".join(head[:100_000].rpartition("\n")[0].split('"')[::2]))
    return not re.search(r"[^\W\d_]", bare)
