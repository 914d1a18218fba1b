"""Cut a text's bytes between rows."""

import sys
from collections.abc import Iterator
from typing import IO

import numpy as np

from bdra.errors import InputError
from bdra.reading.formats.opened import Span

PIECE_BYTES = 1 << 21
"""For up to 200 columns. So little stays in the processor's cache while it is split."""
_LONGEST_LINE = 4 << 20


def spans(stream: IO[bytes], size: int) -> Iterator[Span]:
    """Of about this size, between rows. It takes one quick reading of the file."""
    if not can_be_cut(stream):
        return
    start, stop, first, line = 0, 0, 1, 1
    for piece in pieces(stream):
        if stop - start >= size:
            yield Span(start, stop, first)
            start, first = stop, line
        stop, line = stop + len(piece), line + count(piece, b"\n")
    yield Span(start, None, first)


def can_be_cut(stream: IO[bytes]) -> bool:
    """Whether the byte 10 ends each line. It does not in UTF-16, or on old Macs."""
    start = stream.read(1 << 16)
    stream.seek(0)
    return b"\0" not in start and (b"\n" in start or b"\r" not in start)


def pieces(stream: IO[bytes], stop: int | None = None, columns: int = 1) -> Iterator[bytes]:
    size, end = PIECE_BYTES * min(1 + columns // 200, 16), stop or sys.maxsize
    while (room := end - stream.tell()) > 0 and (piece := whole_rows(stream, size)):
        yield piece[:room]


def whole_rows(stream: IO[bytes], size: int) -> bytes:
    """About ``size`` bytes, up to a line end outside quotes.

    A lone quote, as in 5", looks like an open one, so the search for its mate is bounded. If that
    ever cuts a quoted cell, the piece before the cut ends in an open quote and is refused.
    """
    parts = [stream.read(size), stream.readline(_LONGEST_LINE)]
    if len(parts[1]) == _LONGEST_LINE:
        raise InputError("it has a line of over 4 MB. Save it with one row to a line.")
    quotes, room = sum(count(each, b'"') for each in parts), _LONGEST_LINE
    while quotes % 2 and room > 0 and (line := stream.readline(_LONGEST_LINE)):
        parts.append(line)
        quotes, room = quotes + line.count(b'"'), room - len(line)
    return b"".join(parts)


def count(content: bytes, sign: bytes) -> int:
    """Many times as quick as ``bytes.count``."""
    signs = np.frombuffer(content if sign in content else b"", np.uint8)
    return int(np.count_nonzero(signs == ord(sign)))
