"""Find a table's files, and open them wherever they are and however they are packed."""

import contextlib
import glob
import importlib
import re
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from urllib.parse import unquote, urlsplit

import fsspec
from pydantic import BaseModel

from bdra.errors import InputError
from bdra.messages import Message
from bdra.reading.limits import check_size
from bdra.reading.names import listed

_BUGS = AssertionError, AttributeError, IndexError, NameError, TypeError
_DOWNLOADED_BYTES = 250_000_000
_PACKINGS = {
    b"\x1f\x8b": "gzip",
    b"BZh91AY&SY": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
"""The module that opens a file that starts so."""
_PACKED = re.compile(r"(?i)(\.(gz|bz2|xz|zst|zip|tar|tgz))+$")
_PART_SUFFIXES = {".parquet", ".pq", ".csv", ".tsv", ".txt", ".data"}
"""The suffixes that a folder's files are looked for by. Failing those, the next are."""
_TABLE_SUFFIXES = {".tab", ".arff", ".xlsx", ".xls", ".ods", ".libsvm", ".svm"}
_TABLE_SUFFIXES |= {".sav", ".dta", ".sas7bdat"}
_ABOUT = re.compile(r"(?i)read.?me|licen[cs]e|index$|.*\.(names|md|pdf|docx?|html?)$")
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the name in front of an error, unless one of the table's files has been named."""
    try:
        yield
    except InputError as error:
        if not vars(error).get("names_its_file"):
            error.args = (Message(f"{name}: ", error.message),)
            vars(error)["names_its_file"] = True
        raise


class Span(NamedTuple):
    """A part of a file: rows of a Parquet file, or bytes of a text."""

    start: int = 0
    stop: int | None = None
    """None is the end."""
    line: int = 1
    """In a text, the number of the first line."""


class Detected(NamedTuple):
    """A text's encoding, as chardet names it."""

    encoding: str
    first_line_not_utf8: int | None = None


@dataclass(frozen=True)
class Opened:
    """What a format's reader is given."""

    stream: IO[bytes]
    """The table's own bytes, unpacked. It can be sought in."""
    suffix: str
    """Of the table's own name, inside any archive."""
    file: "TableFile"
    span: Span | None = None
    """None is the whole file, which must then be within the limits."""
    detected: Detected | None = None
    """For a span of a text, the encoding of the whole file."""


class TableFile(BaseModel, frozen=True):
    name: str
    """For messages."""
    url: str
    """What the user gave, which holds the host and any chained protocols. "" is this machine."""
    path: str
    size: int | None
    version: str
    """What changes when the file does: its size, and its time or ETag."""
    partition: dict[str, str | None] = {}
    """The ``key=value`` folders that it is in."""
    alone: bool = True
    """Whether it is the table's only file."""

    @property
    def is_packed(self) -> bool:
        return bool(_PACKED.search(self.path))

    def exists(self) -> bool:
        return bool(_system(self.url)[0].isfile(self.path))

    def check_unchanged(self) -> None:
        with _reading(self.name):
            if _version(_system(self.url)[0].info(self.path)) != self.version:
                raise InputError("it changed during the run. Start again when it is at rest.")

    @contextlib.contextmanager
    def open(self, span: Span | None = None) -> Iterator[Opened]:
        with _reading(self.name), contextlib.ExitStack() as held:
            system, _ = _system(self.url)  # An archive's closes when it is let go.
            stream = self._fetched(system, held)
            name = urlsplit(self.path).path if "://" in self.path else self.path
            yield Opened(*_unpacked(stream, name, held), self, span)

    def _fetched(self, system: Any, held: contextlib.ExitStack) -> IO[bytes]:
        """Open the file. Many web servers cannot send a part of one, so a small one is copied."""
        if not self.url.startswith("http") or (self.size or 0) > _DOWNLOADED_BYTES:
            stream: IO[bytes] = held.enter_context(system.open(self.path))
            return stream
        copy = held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with system.open(self.path, block_size=0) as remote:
            while copy.write(remote.read(1 << 20)):
                check_size(unpacked=copy.tell())
        copy.seek(0)
        return copy


def find(place: str) -> tuple[list[TableFile], list[str]]:
    """Return the files at a path, a folder, a glob or a URL, sorted by name, and any warnings."""
    url = place if "://" in place else ""
    if any(urlsplit(link).password for link in url.split("::")):
        raise InputError("The URL holds a password, which would be stored. Use the environment.")
    with _reading(place):
        system, path = _system(url)
        path = path if url else Path(place).absolute().as_posix()
        is_web = url.startswith("http")  # There a folder is a page, and ? starts a query.
        is_glob = glob.has_magic(path.partition("?")[0] if is_web else path)
        if not (is_web and (is_glob or path.endswith("/"))) and system.isfile(path):
            return [_file(place, url, path, system.info(path))], []
        if is_glob and (is_web or not system.isdir(path)):
            root, found, tables = _of_glob(system, path)
        elif system.isdir(path):
            root, found, tables = _of_folder(system, path)
        elif not url and Path(path).exists():
            raise InputError("it is a pipe or a device. Name a file that holds a table.")
        else:
            raise FileNotFoundError
        tables = sorted(name for name in tables if found[name]["size"] != 0)
        if not tables:
            raise InputError("it is a folder or a glob with no table in it. Check the path.")
    shown = system.unstrip_protocol if url else str
    files = [
        _file(shown(name), url, name, found[name]).model_copy(
            update={"partition": _partition(name.removeprefix(root)), "alone": len(tables) == 1}
        )
        for name in tables
    ]
    others = sorted(name for name in found.keys() - tables if found[name]["size"] != 0)
    if not others:
        return files, []
    return files, [
        f"Left out what is not named as a table ({len(others):,} in all), such as {others[0]}. "
        "A glob takes files whatever their names."
    ]


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    """Turn the exceptions of any file system or format into an `InputError` that names the file."""
    with naming(name):
        try:
            yield
        except (InputError, MemoryError, *_BUGS):
            raise
        except FileNotFoundError:
            raise InputError("No such file or directory. Check the path.") from None
        except (EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise InputError(f"it is damaged or cut short ({error}). Copy it again.") from None
        except Exception as error:
            raise InputError(f"it cannot be read ({type(error).__name__}: {error}).") from error


def _system(url: str) -> tuple[Any, str]:
    """Return fsspec's file system for a URL, and the path within it."""
    at_once = {each: {"cache_type": "all"} for each in ("http", "https") if f"::{each}:" in url}
    system, path = fsspec.url_to_fs(url or "/", **at_once)
    system.invalidate_cache()
    return system, path


def _file(name: str, url: str, path: str, info: dict[str, Any]) -> TableFile:
    return TableFile(name=name, url=url, path=path, size=info["size"], version=_version(info))


def _version(info: dict[str, Any]) -> str:
    """Return a file's size and time or ETag. fsspec's own key differs between machines."""
    marks = (info[key] for key in ("ETag", "etag", "mtime", "updated") if info.get(key))
    return f"{info['size']} {next(marks, '')}"


def _of_glob(system: Any, path: str) -> tuple[str, dict[str, Any], list[str]]:
    """Return the folder that a glob starts from, each file's details, and the tables among them."""
    found = _followed(system, system.glob(path, detail=True))
    found = {name: info for name, info in found.items() if info["type"] == "file"}
    return re.split(r"[*?[]", path)[0].rpartition("/")[0], found, list(found)


def _of_folder(system: Any, path: str) -> tuple[str, dict[str, Any], list[str]]:
    found = _followed(system, system.find(path, detail=True), into_folders=True)
    found = {name: found[name] for name in found if not _is_hidden(name.removeprefix(path))}
    return path, found, _named_as(list(found), _PART_SUFFIXES, _TABLE_SUFFIXES)


def _followed(system: Any, found: dict[str, Any], *, into_folders: bool = False) -> dict[str, Any]:
    """Return a listing in which a symbolic link has the details of what it leads to."""
    followed = {}
    for name, info in found.items():
        followed[name] = system.info(name) if info.get("islink") else info
        if into_folders and followed[name]["type"] == "directory":
            del followed[name]
            followed |= _followed(system, system.find(name, detail=True), into_folders=True)
    return followed


def _partition(path: str) -> dict[str, str | None]:
    """Return the values of a path's ``key=value`` folders."""
    pairs = (unquote(folder).partition("=") for folder in path.split("/")[:-1])
    return {
        key: None if value == "__HIVE_DEFAULT_PARTITION__" else value
        for key, equals, value in pairs
        if key and equals
    }


def _unpacked(stream: IO[bytes], name: str, held: contextlib.ExitStack) -> tuple[IO[bytes], str]:
    """Return the table inside any compression or archive, and the suffix of its own name."""
    for _ in range(3):
        start = stream.read(262)
        stream.seek(0)
        start = re.sub(rb"^BZh\d", b"BZh9", start)  # The digit is the level.
        if module := next((m for s, m in _PACKINGS.items() if start.startswith(s)), None):
            stream = held.enter_context(importlib.import_module(module).open(stream))
        elif member := _member(stream, start, name):
            stream = held.enter_context(member[0])
            name = member[1]
        else:
            break
    stream.seek(0)
    return stream, _suffix(name)


def _member(stream: IO[bytes], start: bytes, name: str) -> tuple[IO[bytes], str] | None:
    """Open the one table in an archive, and return it with its name. A workbook is no archive."""
    archive: Any
    if start.startswith(b"PK\x03\x04") and _suffix(name) not in (".xlsx", ".ods"):
        archive = zipfile.ZipFile(stream)
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            return None
        members = ((m.filename, m.file_size) for m in archive.infolist() if not m.is_dir())
        protocol = "zip"
        opened = archive.open
    elif start.endswith(b"ustar") and b"\0" in start:
        archive = tarfile.TarFile(fileobj=stream)
        members = ((m.name, m.size) for m in archive if m.isfile())
        protocol = "tar"
        opened = archive.extractfile
    else:
        return None
    names = []
    total = 0
    for member, size in members:
        total += size
        check_size(unpacked=total)
        own_name = PurePosixPath(member).name
        if not (_is_hidden(own_name) or _ABOUT.match(own_name)):
            names.append(member)
    tables = (
        _named_as(names, (_PART_SUFFIXES | _TABLE_SUFFIXES) - {".txt"}, {".txt", ".dat"}) or names
    )
    if len(tables) != 1:
        raise InputError(
            f"it holds {listed(tables) or 'no file'}, and not one table. Unpack it, or name one "
            f"as in {protocol}://{next(iter(tables), 'table.csv')}::{name}."
        )
    return opened(tables[0]), tables[0]


def _named_as(names: list[str], *suffixes: set[str]) -> list[str]:
    """Return the names with a suffix of the first set or, if there are none, of the next."""
    found = ([name for name in names if _suffix(name) in these] for these in suffixes)
    return next(filter(None, found), [])


def _is_hidden(path: str) -> bool:
    """Tell whether a path is one that Spark, macOS and others keep their own records under."""
    return any(part[0] in "._" for part in PurePosixPath(path).parts)


def _suffix(name: str) -> str:
    return PurePosixPath(_PACKED.sub("", name)).suffix.lower()
