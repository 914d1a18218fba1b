"""A DataFrame, read as the Parquet file that it would make."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra import frames
from bdra.reading.limits import check_size
from bdra.reading.names import column_names
from bdra.reading.parquet import flat
from bdra.reading.source import Source


def open_frame(table: Any) -> Source:
    """Its index is no column. An array has no names, like a file with no header."""
    frame = pd.DataFrame(frames.to_pandas(table), copy=False)
    check_size(rows=len(frame), columns=frame.shape[1])
    named = frames.is_frame(table) or not isinstance(frame.columns, pd.RangeIndex)
    names = column_names(str(name) if named else "" for name in frame.columns)
    columns = [_cells(column) for _, column in frame.items()]
    coded = {
        n for n, cells in zip(names, columns, strict=True) if pa.types.is_dictionary(cells.type)
    }
    block = np.arange(len(frame)) + 1, [flat(cells) for cells in columns]
    text = {n for n, cells in zip(names, block[1], strict=True) if pa.types.is_string(cells.type)}
    return Source(names, lambda: iter([block]), "row", named, categorical=coded, typed_text=text)


def _cells(column: pd.Series) -> pa.Array:
    try:
        cells = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Objects of several types.
        cells = pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
