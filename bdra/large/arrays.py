"""Named arrays as bytes, with nothing pickled."""

import io
import json
from typing import Any

import numpy as np
import pyarrow as pa


def pack(about: Any = None, **arrays: Any) -> bytes:
    """``about`` is anything that JSON can hold."""
    file, packed = io.BytesIO(), pa.BufferOutputStream()
    np.savez(file, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
    with pa.CompressedOutputStream(packed, "zstd") as stream:
        stream.write(file.getbuffer())
    return bytes(packed.getvalue())


def unpack(content: bytes) -> tuple[Any, dict[str, Any]]:
    with pa.CompressedInputStream(pa.BufferReader(content), "zstd") as stream:
        arrays = dict(np.load(io.BytesIO(stream.read())))
    return json.loads(arrays.pop("about").tobytes()), arrays
