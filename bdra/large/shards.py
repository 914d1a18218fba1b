"""Find a table's files, and cut them into shards that one process can hold."""

import contextlib
import glob
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import urlsplit

import fsspec
from pydantic import BaseModel

from bdra.errors import InputError, at
from bdra.reading import parquet

LARGE_CELLS = 25_000_000
LARGE_BYTES = 250_000_000
SHARD_CELLS = 12_000_000
SHARD_BYTES = 32 << 20
HEAD_BYTES = 1 << 20
MAX_GZIP_BYTES = 1 << 30
"""Unpacked. Each shard of a gzipped file has to unpack all that comes before it."""
MAX_SHARDS = 100_000
_LONGEST_ROW = 4 << 20
_TABLES = {".parquet", ".pq", ".csv", ".tsv", ".txt", ".data"}


class Shard(BaseModel, frozen=True):
    url: str
    version: str
    """What changes when the file does: its size, and its time or ETag."""
    is_parquet: bool
    start: int = 0
    stop: int | None = None
    """Rows of a Parquet file, or bytes of a text. None is the end."""
    line: int = 1
    """A text shard's first."""
    head: int = 0
    """The bytes at the start of a text that show its layout."""
    may_end_in_total: bool = False
    """Only the end of a table that is one file."""

    @property
    def name(self) -> str:
        return self.url.removeprefix("file://")

    def check_unchanged(self) -> None:
        with naming(self.name):
            files, path = fsspec.url_to_fs(self.url)
            files.invalidate_cache()
            if _version(files.info(path)) != self.version:
                raise InputError("it changed during the run. Start again when it is at rest.")

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        files, path = fsspec.url_to_fs(self.url)
        with files.open(path, compression="gzip" if path.lower().endswith(".gz") else None) as file:
            yield file


def is_large(place: str) -> bool:
    """Whether a table is to be read by shards: a URL, a folder, a glob or a large file."""
    path = Path(place)
    if "://" in place or not path.is_file():
        return "://" in place or path.is_dir() or glob.has_magic(place)
    if not _is_table(path.name):
        return False
    with path.open("rb") as stream:
        if stream.read(4) != b"PAR1":
            return path.stat().st_size * (4 if path.suffix == ".gz" else 1) > LARGE_BYTES
    with at(place), parquet.opened(path) as file:
        return bool(file.metadata.num_rows * file.metadata.num_columns > LARGE_CELLS)


def find(place: str) -> tuple[list[Shard], list[str]]:
    """The shards of a file, a folder or a glob, in the order of their names, and any warnings."""
    if "://" in place and urlsplit(place).password:
        raise InputError("The URL holds a password, which would be stored. Use the environment.")
    with naming(place):
        files, path = fsspec.url_to_fs(place)
        files.invalidate_cache()
        found, warnings = _files(files, path)
    shards = []
    for name, info in sorted(found.items()):
        whole = Shard(url=files.unstrip_protocol(name), version=_version(info), is_parquet=False)
        with naming(whole.name), whole.open() as file:
            is_parquet = file.read(4) == b"PAR1" or name.lower().endswith((".parquet", ".pq"))
            file.seek(0)
            cuts = _parquet_cuts(file) if is_parquet else _text_cuts(file, name, info["size"])
            shards += [whole.model_copy(update=cut | {"is_parquet": is_parquet}) for cut in cuts]
        if len(shards) > MAX_SHARDS:
            raise InputError(f"{place} has over {MAX_SHARDS:,} shards. Write fewer, larger files.")
    if not shards:
        raise InputError(f"{place}: there are no rows. Check that the table was saved.")
    shards[-1] = shards[-1].model_copy(update={"may_end_in_total": len(found) == 1})
    return shards, warnings


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Every file system has exceptions of its own, so whatever it raises is about the file."""
    with at(name):
        try:
            yield
        except (InputError, MemoryError):
            raise
        except FileNotFoundError as error:
            which = "" if error.filename in (None, name) else f" as {error.filename}"
            raise InputError(f"there is no such file{which}, seen from this machine.") from None
        except UnicodeError:
            raise InputError("its text has another encoding. Name it with --encoding.") from None
        except Exception as error:
            raise InputError(f"it cannot be read ({type(error).__name__}: {error}).") from None


def _files(files: Any, path: str) -> tuple[dict[str, dict[str, Any]], list[str]]:
    if files.isfile(path):
        return {path: files.info(path)}, []
    if glob.has_magic(path) and not files.isdir(path):
        found = _followed(files, files.glob(path, detail=True))
        tables = {name: info for name, info in found.items() if info["type"] == "file"}
        others = []
    else:
        found = {
            name: info
            for name, info in _followed(
                files, files.find(path, detail=True), into_folders=True
            ).items()
            # Spark and others keep their records under such names.
            if not any(part[0] in "._" for part in PurePosixPath(name).relative_to(path).parts)
        }
        tables = {name: info for name, info in found.items() if _is_table(name)}
        others = sorted(set(found) - set(tables))
    if not tables:
        raise InputError("no Parquet or CSV file is there. Check the path.")
    advice = "A glob takes files whatever their names."
    left_out = f"Left out what is not named as a table ({len(others):,} in all), such as"
    return tables, [f"{left_out} {name}. {advice}" for name in others[:1]]


def _followed(files: Any, found: dict[str, Any], *, into_folders: bool = False) -> dict[str, Any]:
    """A listing describes a symbolic link itself. This describes what it leads to."""
    followed = {}
    for name, info in found.items():
        followed[name] = files.info(name) if info.get("islink") else info
        if into_folders and followed[name]["type"] == "directory":
            del followed[name]
            followed |= _followed(files, files.find(name, detail=True), into_folders=True)
    return followed


def _is_table(name: str) -> bool:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix in _TABLES


def _version(info: dict[str, Any]) -> str:
    """Not fsspec's own key, which has the inode, and so differs between machines."""
    marks = (info[key] for key in ("ETag", "etag", "mtime", "updated") if info.get(key))
    return f"{info['size']} {next(marks, '')}"


def _parquet_cuts(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    """Between row groups where that will do, since a part of a group costs all before it."""
    with parquet.opened(stream) as file:
        starts, most = parquet.group_starts(file).tolist(), SHARD_CELLS // len(file.schema_arrow)
    edges = [0]
    for start, stop in pairwise(starts):
        if stop - edges[-1] > most and start > edges[-1]:
            edges.append(start)
        pieces = -(-(stop - start) // (2 * most))
        edges += [start + (stop - start) * piece // pieces for piece in range(1, pieces)]
    yield from ({"start": a, "stop": b} for a, b in pairwise([*edges, starts[-1]]) if a < b)


def _text_cuts(stream: IO[bytes], name: str, size: int) -> Iterator[dict[str, Any]]:
    """At line ends outside quotes, which takes one quick reading of the file."""
    gzipped = name.lower().endswith(".gz")
    if size * (16 if gzipped else 1) <= SHARD_BYTES:
        yield {}
        return
    head = _rows(stream, HEAD_BYTES)
    if b"\0" in head:
        raise InputError("a file this large must be Parquet, or text in an encoding such as UTF-8.")
    start, line, piece = 0, 1, head + _rows(stream, SHARD_BYTES - len(head))
    while piece:
        following = _rows(stream, SHARD_BYTES)
        stop = start + len(piece)
        if gzipped and stop > MAX_GZIP_BYTES:
            raise InputError("it unpacks to over 1 GB. Unpack it, or gzip it in parts.")
        yield {"start": start, "stop": stop if following else None, "line": line, "head": len(head)}
        start, line, piece = stop, line + piece.count(b"\n"), following


def _rows(stream: IO[bytes], size: int) -> bytes:
    """About ``size`` bytes of whole rows.

    A lone quote, as in 5", looks like an open one, so the search for its mate is bounded. If that
    ever cuts a quoted cell, the shard before the cut ends in an open quote and is refused.
    """
    pieces = [stream.read(size) + stream.readline(_LONGEST_ROW)]
    if not pieces[0].endswith(b"\n") and stream.read(1):
        raise InputError("it has a line of over 4 MB. Save it with one row to a line.")
    quotes, room = pieces[0].count(b'"'), _LONGEST_ROW
    while quotes % 2 and room > 0 and (line := stream.readline()):
        pieces.append(line)
        quotes, room = quotes + line.count(b'"'), room - len(line)
    return b"".join(pieces)
