"""Reach the table inside a compressed file or an archive, and know a table by its name."""

import contextlib
import importlib
import re
import sys
import tarfile
import zipfile
from pathlib import PurePosixPath
from typing import IO, Any

from bdra.errors import InputError
from bdra.reading.limits import check_size
from bdra.reading.names import listed

_PACKINGS = {
    b"\x1f\x8b": "gzip",
    b"BZh91AY&SY": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
"""The module that opens a file that starts so."""
PACKED = re.compile(r"(?i)(\.(gz|bz2|xz|zst|zip|tar|tgz))+$")
PARTS = {".parquet", ".pq", ".csv", ".tsv", ".txt", ".data"}
TABLES = {".tab", ".arff", ".xlsx", ".xls", ".ods", ".libsvm", ".svm", ".sav", ".dta", ".sas7bdat"}
_ABOUT = re.compile(r"(?i)read.?me|licen[cs]e|index$|.*\.(names|md|pdf|docx?|html?)$")
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}


def unpacked(stream: IO[bytes], name: str, held: contextlib.ExitStack) -> tuple[IO[bytes], str]:
    """The table's own bytes, and the suffix of its own name."""
    for _ in range(3):
        start = stream.read(262)
        stream.seek(0)
        start = re.sub(rb"^BZh\d", b"BZh9", start)  # The digit is the level.
        if module := next((m for s, m in _PACKINGS.items() if start.startswith(s)), None):
            stream = held.enter_context(importlib.import_module(module).open(stream))
        elif member := _member(stream, start, name):
            stream, name = held.enter_context(member[0]), member[1]
        else:
            break
    stream.seek(0)
    return stream, _suffix(name)


def _member(stream: IO[bytes], start: bytes, name: str) -> tuple[IO[bytes], str] | None:
    """The one table in an archive. A workbook is a zip file too, but no archive."""
    archive: Any
    if start.startswith(b"PK\x03\x04") and _suffix(name) not in (".xlsx", ".ods"):
        archive = zipfile.ZipFile(stream)
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            return None
        members = ((m.filename, m.file_size) for m in archive.infolist() if not m.is_dir())
        protocol, opened = "zip", archive.open
    elif start.endswith(b"ustar") and b"\0" in start:
        archive = tarfile.TarFile(fileobj=stream)
        members = ((m.name, m.size) for m in archive if m.isfile())
        protocol, opened = "tar", archive.extractfile
    else:
        return None
    names, total = [], 0
    for member, size in members:
        check_size(unpacked=(total := total + size))
        names += [] if is_hidden(member) and is_hidden(PurePosixPath(member).name) else [member]
    names = [each for each in names if not _ABOUT.match(PurePosixPath(each).name)]
    tables = named_as(names, (PARTS | TABLES) - {".txt"}, {".txt", ".dat"}) or names
    if len(tables) != 1:
        raise InputError(
            f"it holds {listed(tables) or 'no file'}, and not one table. Unpack it, or name one "
            f"as in {protocol}://{next(iter(tables), 'table.csv')}::{name}."
        )
    return opened(tables[0]), tables[0]


def named_as(names: list[str], *suffixes: set[str]) -> list[str]:
    """Those with one of the first suffixes or, if there are none, of the next."""
    found = ([name for name in names if _suffix(name) in these] for these in suffixes)
    return next(filter(None, found), [])


def is_hidden(path: str) -> bool:
    """Spark, macOS and others keep their records under such names."""
    return any(part[0] in "._" for part in PurePosixPath(path).parts)


def _suffix(name: str) -> str:
    return PurePosixPath(PACKED.sub("", name)).suffix.lower()
