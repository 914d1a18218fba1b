"""What a reader is given."""

import codecs
from dataclasses import dataclass
from typing import IO, NamedTuple

from bdra.errors import InputError
from bdra.reading.files import File


class Span(NamedTuple):
    """Rows of a Parquet file, or bytes of a text."""

    start: int = 0
    stop: int | None = None
    """None is the end."""
    line: int = 1
    """A text's first."""


@dataclass(frozen=True)
class Opened:
    stream: IO[bytes]
    suffix: str
    file: File
    span: Span | None = None
    """None is the whole file, which must then be within the limits."""


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text, with every line end as a newline. Any encoding but UTF-8 is noted."""
    return with_newlines(_decoded(content, encoding, notes)[0])


def as_utf8(content: bytes, encoding: str | None, notes: list[str]) -> bytes:
    text, name = _decoded(content, encoding, notes)
    return content if name == "utf-8" and len(text) == len(content) else text.encode()


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decoded(content: bytes, encoding: str | None, notes: list[str]) -> tuple[str, str]:
    from bs4 import UnicodeDammit  # It takes a tenth of a second, which Parquet need not wait.

    if not content:
        return "", "utf-8"
    if encoding is None:
        found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
        text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    else:
        try:
            text = content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
        except LookupError:
            raise InputError(f"there is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
        except UnicodeError:
            raise InputError(f"it is not {encoding} text throughout. Mend --encoding.") from None
    name = codecs.lookup(encoding).name
    if name != "utf-8" and (note := f"Read the text as {name}.") not in notes:
        notes.append(note)
    return text, name
