"""Turn a text file's bytes into text, and cut them into pieces between rows."""

import codecs
import sys
from collections.abc import Iterator
from typing import IO

import numpy as np

from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading.files import Span

PIECE_BYTES = 1 << 21
"""The size of a piece of up to 200 columns, which stays in the processor's cache."""
START_BYTES = 1 << 16
"""How much of a file shows what kind of file it is."""
_LONGEST_LINE = 4 << 20
_UTF8 = ("utf-8", "utf-8-sig")
_DETECTED = (*_UTF8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1")
"""What chardet chooses among. A table has too few words to tell one code page from another: with
a free choice it takes a cp1252 table's Tromsø for cp1257, and Größe for Mac Icelandic."""


class Decoder:
    """Decodes the pieces of one file, in the encoding that is given or else that chardet names.

    ASCII says nothing about the encoding, so chardet gets the first piece that has more.
    """

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding

    @property
    def notes(self) -> list[str]:
        """What to tell the user: any encoding but UTF-8."""
        name = codecs.lookup(self.encoding or "utf-8").name
        return [] if name in _UTF8 else [f"Read the text as {name}."]

    def detect(self, content: bytes) -> None:
        """Settle the encoding by these bytes, unless it is known."""
        if self.encoding is None:
            import chardet  # It is slow to load, and Parquet and ASCII do without it.

            self.encoding = chardet.detect(
                content, max_bytes=len(content), include_encodings=_DETECTED, prefer_superset=True
            )["encoding"]
        if self.encoding is None:
            raise not_text()

    def text(self, content: bytes) -> str:
        """Return the text, with every line end as a newline."""
        return with_newlines(self._decode(content))

    def utf8(self, content: bytes) -> bytes:
        """Return the text in UTF-8, with its line ends as they are."""
        if self.encoding is None and content.isascii():
            return content
        return self._decode(content).encode()

    def _decode(self, content: bytes) -> str:
        if not content.isascii():
            self.detect(content)
        encoding = self.encoding or "ascii"
        try:
            codecs.lookup(encoding)  # An empty file would decode under any name.
            return content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
        except LookupError:
            message = f"there is no encoding {encoding!r}. Try utf-8 or cp1252."
            raise InputError(message, option="encoding") from None
        except UnicodeError:
            fault = f"it is not {encoding} text throughout. Name its encoding with "
            raise InputError(fault, Option("encoding"), ", or save it as UTF-8.") from None


def not_text() -> InputError:
    return InputError(
        "it holds NUL or other control bytes, and is in no format that bdra reads. "
        "Save it as CSV or Parquet, or give ",
        Option("encoding"),
        " if it is text.",
    )


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def start_of(stream: IO[bytes]) -> bytes:
    """Return a stream's first bytes, and rewind it."""
    start = stream.read(START_BYTES)
    stream.seek(0)
    return start


def can_be_cut(start: bytes) -> bool:
    """Tell whether the byte 10 ends each line. It does not in UTF-16, or on old Macs."""
    return b"\0" not in start and (b"\n" in start or b"\r" not in start)


def spans(stream: IO[bytes], size: int) -> Iterator[Span]:
    """Yield spans of whole rows of about ``size`` bytes, from one quick pass over the file."""
    if not can_be_cut(start_of(stream)):
        return
    start = stop = 0
    first_line = line = 1
    for piece in pieces(stream):
        if stop - start >= size:
            yield Span(start, stop, first_line)
            start = stop
            first_line = line
        stop += len(piece)
        line += count(piece, b"\n")
    yield Span(start, None, first_line)


def pieces(stream: IO[bytes], stop: int | None = None, columns: int = 1) -> Iterator[bytes]:
    """Yield pieces of whole rows, from the stream's position up to the byte ``stop``."""
    size = PIECE_BYTES * min(1 + columns // 200, 16)
    end = stop or sys.maxsize
    while stream.tell() < end:
        room = end - stream.tell()
        piece = whole_rows(stream, size)
        if not piece:
            return
        yield piece[:room]


def whole_rows(stream: IO[bytes], size: int) -> bytes:
    """Read about ``size`` bytes, up to a line end outside quotes.

    A lone quote, as in 5", looks like an open one, so the search for its mate is bounded. If that
    ever cuts a quoted cell, the piece before the cut ends in an open quote and is refused.
    """
    parts = [stream.read(size), stream.readline(_LONGEST_LINE)]
    if len(parts[1]) == _LONGEST_LINE:
        raise InputError("it has a line of over 4 MB. Save it with one row to a line.")
    quotes = sum(count(part, b'"') for part in parts)
    room = _LONGEST_LINE
    while quotes % 2 and room > 0:
        line = stream.readline(_LONGEST_LINE)
        if not line:
            break
        parts.append(line)
        quotes += line.count(b'"')
        room -= len(line)
    return b"".join(parts)


def count(content: bytes, byte: bytes) -> int:
    """Count one byte, many times as quickly as ``bytes.count``."""
    if byte not in content:
        return 0
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord(byte)))
