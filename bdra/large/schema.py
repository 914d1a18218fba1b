"""What a large table's columns are, judged from its first rows, and reading shards by that."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from bdra.errors import InputError
from bdra.large.shards import Shard, naming
from bdra.reading import parquet
from bdra.reading.choice import Choice, Columns
from bdra.reading.columns import categories, numeric
from bdra.reading.delimited import open_delimited
from bdra.reading.files import encoding_of, survey
from bdra.reading.labelled import Labelled
from bdra.reading.names import listed
from bdra.reading.numerals import BLANK
from bdra.reading.source import Block, NoRowsError, Source, Table, load

HEAD_ROWS = 100_000
HEAD_CELLS = 10_000_000
MAX_FEATURES = 2000
_LINES = 2**40


class Schema(BaseModel, frozen=True):
    columns: tuple[str, ...]
    target: str
    declared_classes: bool
    features: dict[str, bool]
    """Whether each is numeric."""
    numerals: dict[str, tuple[str, str]]
    """Each numeric one's decimal mark and unit. One shard alone may not show them."""
    header: bool | None
    encoding: str | None

    def read(self, shard: Shard, features: Collection[str]) -> tuple[pd.DataFrame, pd.Series]:
        """Some features, and the labels as they are written."""
        wanted = {self.columns[0], self.target, *features}
        text = {self.target, *(name for name in features if not self.features[name])}
        with opened(shard, self.header, self.encoding, self.columns, wanted) as source:
            _check_columns(source, self.columns)
            source.numerals.update(self.numerals)
            try:
                table = load(
                    source, wanted if source.may_end_in_total else {*features, *text}, text
                )
            except NoRowsError:
                nothing = {
                    n: pa.array([], pa.string()) if n in text else np.empty(0) for n in wanted
                }
                table = Table(source, nothing, np.empty(0, np.int64))
            typed = {
                name: categories(table.columns[name]) if name in text else numeric(table, name)
                for name in features
            }
        labels = categories(table.columns[self.target], BLANK)
        return pd.DataFrame(typed, labels.index, copy=False), labels


def inspect(
    shards: Sequence[Shard],
    target: str | int,
    *,
    drop: Columns = (),
    use: Columns = (),
    categorical: Columns = (),
    header: bool | None = None,
    encoding: str | None = None,
) -> tuple[Schema, Labelled]:
    """The schema, and the first rows' features, by the rules that hold for a small file."""
    with opened(shards[0], header, encoding) as first:
        choice = Choice.of(first, target, drop, use, categorical)
    head = _Head(**vars(first), shards=shards)
    head.blocks = lambda: _first_blocks(shards, first, encoding)
    table = choice.load(head)
    labels = categories(table.columns.pop(choice.target), BLANK)
    features = choice.features(table)
    if features.shape[1] > MAX_FEATURES:
        raise InputError(f"Large data may have {MAX_FEATURES:,} features. Leave out some.")
    numbers = features.select_dtypes("float64").columns
    schema = Schema(
        columns=tuple(first.names),
        target=choice.target,
        declared_classes=choice.target in choice.text,
        features={name: name in numbers for name in features},
        numerals={name: head.numerals.get(name, (head.decimal_mark, "")) for name in numbers},
        header=header if first.has_header else False,
        encoding=encoding,
    )
    return schema, Labelled(features, labels, tuple(head.notes), tuple(head.warnings))


@contextlib.contextmanager
def opened(
    shard: Shard,
    header: bool | None,
    encoding: str | None,
    known: Collection[str] = (),
    wanted: Collection[str] | None = None,
) -> Iterator[Source]:
    """Errors raised inside name the shard's file. One that changed meanwhile says so."""
    shard.check_unchanged()
    with naming(shard.name), shard.open() as stream:
        if shard.is_parquet:
            with parquet.opened(stream) as file:
                yield parquet.source_of(file, range(shard.start, shard.stop or 0), wanted)
        else:
            with tempfile.TemporaryDirectory() as folder:
                head, body = Path(folder, "head"), Path(folder, "body")
                head.write_bytes(stream.read(shard.head))
                stream.seek(shard.start)
                body.write_bytes(stream.read(shard.stop - shard.start if shard.stop else -1))
                encoding = encoding or encoding_of(survey(head) or survey(body))
                part = (body, shard.line) if shard.start else None
                source = open_delimited(head if part else body, encoding, header, known, part)
                source.may_end_in_total = shard.may_end_in_total
                yield source
    shard.check_unchanged()


@dataclass
class _Head(Source):
    """The first rows of several shards. A line number also says which shard it is in."""

    shards: Sequence[Shard] = ()

    def place(self, line: int) -> str:
        shard, line = divmod(line, _LINES)
        return f"{super().place(line)} of {self.shards[shard].name}"


def _first_blocks(shards: Sequence[Shard], first: Source, encoding: str | None) -> Iterator[Block]:
    room = min(HEAD_ROWS, HEAD_CELLS // len(first.names))
    for number, shard in enumerate(shards):
        with opened(shard, None if first.has_header else False, encoding, first.names) as source:
            _check_columns(source, first.names)
            for lines, cells in source.blocks():
                by_name = dict(zip(source.names, cells, strict=True))
                yield lines[:room] + number * _LINES, [by_name[n][:room] for n in first.names]
                if (room := room - len(lines)) <= 0:
                    return


def _check_columns(source: Source, columns: Sequence[str]) -> None:
    lacks = [name for name in columns if name not in source.names]
    extra = [name for name in source.names if name not in columns]
    if lacks or extra:
        faults = [f"lacks {listed(lacks)}"] * bool(lacks) + [f"has {listed(extra)}"] * bool(extra)
        raise InputError(
            f"its columns differ from the first file's: it {' and '.join(faults)}. "
            "Mend it, or leave it out with a glob."
        )
