"""What the fits over shards share: a way to have a pass run, its bytes, and what a fit ends in."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from bdra.large.dataset import Part
from bdra.methods.adrs.bins import Bins
from bdra.methods.method import Readable

Ask = Callable[[Any, Sequence[Part]], bytes]
"""Has one of the `passes` run on all these parts, somewhere, and gives the total."""


@dataclass(frozen=True)
class ShardedFit:
    model: Readable
    class_rows: dict[int, int]
    """The training rows of each class that has any, by its number."""
    cache_key: str
    """What the workers keep its shards under."""
    bins: tuple[Bins, ...] = ()
    """Of ADRS: every feature's."""
    missing_cells: int | None = None


def pack(about: Any = None, **arrays: Any) -> bytes:
    """Turn named arrays, and anything that JSON can hold, into bytes. Nothing is pickled."""
    file = io.BytesIO()
    packed = pa.BufferOutputStream()
    np.savez(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
    with pa.CompressedOutputStream(packed, "zstd") as stream:
        stream.write(file.getbuffer())
    return bytes(packed.getvalue())


def unpack(content: bytes) -> tuple[Any, dict[str, Any]]:
    with pa.CompressedInputStream(pa.BufferReader(content), "zstd") as stream:
        arrays = dict(np.load(io.BytesIO(stream.read())))
    return json.loads(arrays.pop("about").tobytes()), arrays
