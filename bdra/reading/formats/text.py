"""Turn a text file's bytes into text, and cut them into pieces between rows."""

import codecs
import sys
from collections.abc import Iterator
from typing import IO

import numpy as np

from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading.files import Detected, Span

PIECE_BYTES = 1 << 21
"""The size of a piece of up to 200 columns, which stays in the processor's cache."""
START_BYTES = 1 << 16
"""How much of a file shows what kind of file it is."""
_LONGEST_LINE = 4 << 20
_UTF8 = ("utf-8", "utf-8-sig")
_CODE_PAGES = ("cp1252", "iso8859-1")
_DETECTED = (*_UTF8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", *_CODE_PAGES)
"""What chardet chooses among. A table has too few words to tell one code page from another: with
a free choice it takes a cp1252 table's Tromsø for cp1257, and Größe for Mac Icelandic."""


class Decoder:
    """Decodes the pieces of one file, in the encoding that is given or else that chardet names.

    ASCII says nothing about the encoding, so chardet gets the first piece that has more. A
    ``line`` is the number of a piece's first line.
    """

    def __init__(self, given: str | None, detected: Detected | None = None) -> None:
        self.given = given
        self.detected = None if given else detected

    @property
    def encoding(self) -> str | None:
        return self.detected.encoding if self.detected else self.given

    @property
    def notes(self) -> list[str]:
        """What to tell the user: any encoding but UTF-8."""
        name = codecs.lookup(self.encoding or "utf-8").name
        return [] if name in _UTF8 else [f"Read the text as {name}."]

    def detect(self, content: bytes, line: int = 1) -> bool:
        """Settle the encoding by these bytes, unless it is known. Return False for binary."""
        if self.encoding is None:
            import chardet  # It is slow to load, and Parquet and ASCII do without it.

            name = chardet.detect(
                content, max_bytes=len(content), include_encodings=_DETECTED, prefer_superset=True
            )["encoding"]
            if name is None:
                return False
            self.detected = Detected(name)
            if codecs.lookup(name).name in _CODE_PAGES:
                self.detected = Detected(name, _first_line(content, line, is_utf8=False))
        return True

    def text(self, content: bytes) -> str:
        """Return the text from a file's start, with every line end as a newline."""
        return with_newlines(self._decode(content, 1))

    def utf8(self, content: bytes, line: int) -> bytes:
        """Return the text in UTF-8, with its line ends as they are."""
        if self.encoding is None and content.isascii():
            return content
        return self._decode(content, line).encode()

    def _decode(self, content: bytes, line: int) -> str:
        if not content.isascii():
            if not self.detect(content, line):
                raise not_text()
            self._refuse_a_mixture(content, line)
        encoding = self.encoding or "ascii"
        try:
            codecs.lookup(encoding)  # An empty file would decode under any name.
            return content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
        except LookupError:
            message = f"there is no encoding {encoding!r}. Try utf-8 or cp1252."
            raise InputError(message, option="encoding") from None
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(encoding, "replace")
                line += with_newlines(before).count("\n")
            raise _wrong_encoding(f"line {line} is not {encoding} text") from None

    def _refuse_a_mixture(self, content: bytes, line: int) -> None:
        """Refuse UTF-8 in a file that was taken for a code page, which would make Ã© of its é."""
        if not self.detected or not self.detected.first_line_not_utf8:
            return
        if content.decode("utf-8", "ignore").isascii():  # This is far quicker than line by line.
            return
        if in_utf8 := _first_line(content, line, is_utf8=True):
            other = self.detected.first_line_not_utf8
            raise _wrong_encoding(f"line {other} is not utf-8 text, though line {in_utf8} is")


def _first_line(content: bytes, line: int, *, is_utf8: bool) -> int | None:
    """Return the first line with more than ASCII that is, or is not, valid UTF-8."""
    for number, row in enumerate(content.splitlines(), line):
        if not row.isascii() and (row.decode("utf-8", "ignore").encode() == row) == is_utf8:
            return number
    return None


def _wrong_encoding(fault: str) -> InputError:
    return InputError(
        f"{fault}. Mend that line, save the file as UTF-8, or name its encoding with ",
        Option("encoding"),
        ".",
    )


def not_text() -> InputError:
    return InputError(
        "it is not a table in any format that bdra reads: it holds NUL or other control bytes, as "
        "a picture or a PDF does. Give a CSV, Excel or Parquet file.",
        kind="not-text",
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


def spans(stream: IO[bytes], size: int, decoder: Decoder) -> Iterator[Span]:
    """Yield spans of whole rows of about ``size`` bytes, from one quick pass over the file.

    The same pass settles the decoder's encoding.
    """
    if not can_be_cut(start_of(stream)):
        return
    start = stop = 0
    first_line = line = 1
    for piece in pieces(stream):
        if stop - start >= size:
            yield Span(start, stop, first_line)
            start = stop
            first_line = line
        if not piece.isascii():
            decoder.detect(piece, line)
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
