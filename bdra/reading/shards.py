"""Cut a file into shards that one process can hold, and read one."""

from collections.abc import Iterator
from itertools import pairwise

import pyarrow as pa

from bdra.errors import InputError
from bdra.reading import formats
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import File
from bdra.reading.formats import delimited, parquet
from bdra.reading.formats.delimited import cutting
from bdra.reading.formats.opened import Opened, Span
from bdra.reading.packing import PACKED

SHARD_CELLS = 12_000_000
SHARD_BYTES = 32 << 20
MAX_PACKED_BYTES = 1 << 30
"""Unpacked. Each shard of a compressed file has to unpack all that comes before it."""


class Shard(File, frozen=True):
    span: Span | None = None
    """None is the whole file."""

    def read(self, hints: Hints) -> Cells:
        with self.open() as (stream, suffix):
            cells = formats.read(Opened(stream, suffix, self, self.span), hints)
        for key, value in self.partition.items():
            column = pa.repeat(pa.scalar(value, pa.string()), len(cells.lines))
            cells.columns.setdefault(key, column)
        return cells


def cut(file: File) -> list[Shard]:
    """Parquet and delimited text are cut. A file of any other format is one shard."""
    packed, spans = bool(PACKED.search(file.path)), list[Span | None]()
    with file.open() as (stream, suffix):
        opened = Opened(stream, suffix, file)
        reader = formats.reader_of(opened)
        if reader is parquet.read:
            spans += _parquet_spans(opened)
        elif reader is delimited.read and (file.size or 0) * (16 if packed else 1) > SHARD_BYTES:
            for span in cutting.spans(stream, SHARD_BYTES):
                if packed and span.start > MAX_PACKED_BYTES:
                    raise InputError("it unpacks to over 1 GB. Unpack it, or pack it in parts.")
                spans.append(span)
    return [Shard(**dict(file), span=span) for span in spans or [None]]


def _parquet_spans(opened: Opened) -> Iterator[Span]:
    """Between row groups where that will do, since a part of a group costs all before it."""
    with parquet.opened(opened.stream) as file:
        starts, most = parquet.group_starts(file).tolist(), SHARD_CELLS // len(file.schema_arrow)
    edges = [0]
    for start, stop in pairwise(starts):
        if stop - edges[-1] > most and start > edges[-1]:
            edges.append(start)
        pieces = -(-(stop - start) // (2 * most))
        edges += [start + (stop - start) * piece // pieces for piece in range(1, pieces)]
    return (Span(a, b) for a, b in pairwise([*edges, starts[-1]]) if a < b)
