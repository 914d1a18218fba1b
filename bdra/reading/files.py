"""Find a table's files, and open them wherever they are."""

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
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import unquote, urlsplit

import fsspec
from pydantic import BaseModel

from bdra.errors import InputError
from bdra.reading.limits import check_size
from bdra.reading.names import listed

_OUR_FAULTS = AssertionError, AttributeError, IndexError, NameError, TypeError
_DOWNLOADED_BYTES = 250_000_000


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the name in front of an error, unless one of the table's files has been named."""
    try:
        yield
    except InputError as error:
        if not vars(error).get("names_its_file"):
            error.args, vars(error)["names_its_file"] = (f"{name}: {error}",), True
        raise


class File(BaseModel, frozen=True):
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

    def exists(self) -> bool:
        return bool(_system(self.url)[0].isfile(self.path))

    def check_unchanged(self) -> None:
        with _reading(self.name):
            if _version(_system(self.url)[0].info(self.path)) != self.version:
                raise InputError("it changed during the run. Start again when it is at rest.")

    @contextlib.contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], str]]:
        """The table's own bytes, which can be sought in, and the suffix of its own name."""
        with _reading(self.name), contextlib.ExitStack() as held:
            system, _ = _system(self.url)  # An archive's closes when it is let go.
            stream = self._fetched(system, held)
            name = urlsplit(self.path).path if "://" in self.path else self.path
            yield unpacked(stream, name, held)

    def _fetched(self, system: Any, held: contextlib.ExitStack) -> IO[bytes]:
        """Many web servers cannot send a part of a file, so a small one is taken whole."""
        if not self.url.startswith("http") or (self.size or 0) > _DOWNLOADED_BYTES:
            stream: IO[bytes] = held.enter_context(system.open(self.path))
            return stream
        copy = held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with system.open(self.path, block_size=0) as remote:
            while copy.write(remote.read(1 << 20)):
                check_size(unpacked=copy.tell())
        copy.seek(0)
        return copy


def find(place: str) -> tuple[list[File], list[str]]:
    """The files at a path, a folder, a glob or a URL, in the order of their names; any warnings."""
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
            update={"partition": _keys(name.removeprefix(root)), "alone": len(tables) == 1}
        )
        for name in tables
    ]
    others = sorted(name for name in found.keys() - tables if found[name]["size"] != 0)
    advice = "A glob takes files whatever their names."
    left_out = f"Left out what is not named as a table ({len(others):,} in all), such as"
    return files, [f"{left_out} {name}. {advice}" for name in others[:1]]


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    """Every file system and format has exceptions of its own, which are about the file."""
    with naming(name):
        try:
            yield
        except (InputError, MemoryError, *_OUR_FAULTS):
            raise
        except FileNotFoundError:
            raise InputError("No such file or directory. Check the path.") from None
        except (EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise InputError(f"it is damaged or cut short ({error}). Copy it again.") from None
        except Exception as error:
            raise InputError(f"it cannot be read ({type(error).__name__}: {error}).") from error


def _system(url: str) -> tuple[Any, str]:
    at_once = {each: {"cache_type": "all"} for each in ("http", "https") if f"::{each}:" in url}
    system, path = fsspec.url_to_fs(url or "/", **at_once)
    system.invalidate_cache()
    return system, path


def _file(name: str, url: str, path: str, info: dict[str, Any]) -> File:
    return File(name=name, url=url, path=path, size=info["size"], version=_version(info))


def _version(info: dict[str, Any]) -> str:
    """Not fsspec's own key, which has the inode, and so differs between machines."""
    marks = (info[key] for key in ("ETag", "etag", "mtime", "updated") if info.get(key))
    return f"{info['size']} {next(marks, '')}"


def _of_glob(system: Any, path: str) -> tuple[str, dict[str, Any], list[str]]:
    """The folder that it starts from, what is known of each file, and those that are tables."""
    found = _followed(system, system.glob(path, detail=True))
    found = {name: info for name, info in found.items() if info["type"] == "file"}
    return re.split(r"[*?[]", path)[0].rpartition("/")[0], found, list(found)


def _of_folder(system: Any, path: str) -> tuple[str, dict[str, Any], list[str]]:
    found = _followed(system, system.find(path, detail=True), into_folders=True)
    found = {name: found[name] for name in found if not is_hidden(name.removeprefix(path))}
    return path, found, named_as(list(found), PARTS, TABLES)


def _followed(system: Any, found: dict[str, Any], *, into_folders: bool = False) -> dict[str, Any]:
    """A listing describes a symbolic link itself. This describes what it leads to."""
    followed = {}
    for name, info in found.items():
        followed[name] = system.info(name) if info.get("islink") else info
        if into_folders and followed[name]["type"] == "directory":
            del followed[name]
            followed |= _followed(system, system.find(name, detail=True), into_folders=True)
    return followed


def _keys(path: str) -> dict[str, str | None]:
    pairs = (unquote(folder).partition("=") for folder in path.split("/")[:-1])
    return {k: None if v == "__HIVE_DEFAULT_PARTITION__" else v for k, is_, v in pairs if k and is_}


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
