"""Write tables as CSV that a spreadsheet can open safely, fast enough for large data."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra_scheduler.report.escaping import for_spreadsheet, for_terminal

_ROWS_AT_ONCE = 100_000
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    """Write frames as UTF-8, under the first one's headings. Numbers read back exactly."""
    cell = partial(_cell, on_terminal=file.isatty())
    for number, frame in enumerate(frames):
        if number == 0:
            file.write(",".join(map(cell, frame.columns)).encode() + b"\n")
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            part = frame[start : start + _ROWS_AT_ONCE]
            lines = pc.binary_join_element_wise(*(_cells(c, cell) for _, c in part.items()), ",")
            if part.shape[1] == 1:  # An empty line would not be read as a row.
                lines = pc.replace_substring_regex(lines, "^$", '""')
            [text] = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
            file.write(text.as_buffer())
            file.write(b"\n")


def _cells(column: pd.Series, cell: Callable[[object], str]) -> pa.Array:
    codes, values = pd.factorize(column)
    if column.dtype.kind in "iufb":
        texts = pa.array(values).cast(pa.string())
    else:
        texts = pa.array(map(cell, values), pa.string())
    return texts.take(pa.array(codes, mask=codes < 0)).fill_null("")


def _cell(value: object, on_terminal: bool) -> str:
    text = for_spreadsheet(for_terminal(str(value)) if on_terminal else str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
