"""A file's bytes and text, gzipped or not."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from bdra.errors import InputError
from bdra.reading.limits import check_size

PIECE_BYTES = 4 << 20


@contextmanager
def errors_naming(table: object) -> Iterator[None]:
    """Turn whatever is wrong with the file into an InputError that starts with its name."""
    path = table if isinstance(table, str | os.PathLike) else "the DataFrame"
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeError as error:
        cause = f"it is not {getattr(error, 'encoding', 'valid')} text throughout"
        raise InputError(f"{path}: {cause}. Name its encoding with --encoding.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError(f"{path}: the gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path.") from None


def open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    if path.exists() and not path.is_file():
        raise InputError("it is a folder or a pipe. Name a file that holds a table.")
    with path.open("rb") as stream:
        gzipped = stream.read(2) == b"\x1f\x8b"
    return gzip.open(path) if gzipped else path.open("rb")


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        return io.TextIOWrapper(open_bytes(path), "utf-8-sig" if is_utf8 else encoding)
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}. Try utf-8 or cp1252.") from None


def survey(path: Path) -> bytes:
    """Check a text file against the limits, and return its first piece that is not ASCII."""
    sample, size, lines = b"", 0, 0
    with open_bytes(path) as stream:
        while piece := stream.read(PIECE_BYTES) + stream.readline(PIECE_BYTES):
            if stream.peek(1).startswith(b"\0"):  # the second byte of a UTF-16 line end
                piece += stream.read(1)
            if len(piece) > PIECE_BYTES and b"\n" not in piece and b"\r" not in piece:
                raise InputError("it has a line of over 4 MB. Save it with one row to a line.")
            size, lines = size + len(piece), lines + piece.count(b"\n")
            check_size(rows=lines - 1, unpacked=size)
            sample = sample or (b"" if piece.isascii() else piece)
    return sample


def encoding_of(sample: bytes) -> str:
    # Strictest first: the library's own ranking can put cp1252 above valid UTF-8.
    usual = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(sample, cp_isolation=usual, threshold=1)
    if not matches:
        raise InputError("it is not UTF-8, UTF-16 or cp1252 text. If it is text, give --encoding.")
    return min((match.encoding for match in matches), key=usual.index).replace("_", "-")
