"""The largest table that is read whole."""

from typing import IO

from bdra.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 25_000
"""There are about 20,000 human genes, and a table of them has other columns too."""
MAX_CELLS = 250_000_000
MAX_BYTES = 2_000_000_000


def check_size(*, rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
        (unpacked, MAX_BYTES, "bytes unpacked"),
    ):
        if size > limit:
            raise InputError(
                f"it is past the limit of {limit:,} {unit}. Save a part of it.", kind="too-large"
            )


def check_stream(stream: IO[bytes]) -> None:
    """Refuse a stream that is too long. Seeking unpacks as far as the limit, and holds nothing."""
    stream.seek(MAX_BYTES)
    check_size(unpacked=MAX_BYTES + len(stream.read(1)))
    stream.seek(0)
