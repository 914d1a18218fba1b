"""Write tables as CSV that a spreadsheet can open safely, fast enough for large data."""

import re
from collections.abc import Iterable
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra_scheduler.report.escaping import for_spreadsheet

_ROWS_AT_ONCE = 100_000
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    """UTF-8, under the first frame's headings. Numbers read back exactly."""
    for number, frame in enumerate(frames):
        if not number:
            file.write(",".join(map(_cell, frame.columns)).encode() + b"\n")
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            cells = [_cells(column) for _, column in frame[start : start + _ROWS_AT_ONCE].items()]
            lines = pc.binary_join_element_wise(*cells, ",")
            if len(cells) == 1:  # An empty line would not be read as a row.
                lines = pc.replace_substring_regex(lines, "^$", '""')
            file.write(
                pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[
                    0
                ].as_buffer()
            )
            file.write(b"\n")


def _cells(column: pd.Series) -> pa.Array:
    codes, values = pd.factorize(column)
    if column.dtype.kind in "iufb":
        texts = pa.array(values).cast(pa.string())
    else:
        texts = pa.array(map(_cell, values), pa.string())
    return texts.take(pa.array(codes, mask=codes < 0)).fill_null("")


def _cell(value: object) -> str:
    text = for_spreadsheet(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
