"""A DataFrame, read as the Parquet file that it would make."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.reading import frames
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.formats import parquet
from bdra.reading.limits import check_size
from bdra.reading.names import column_names


def read(table: Any, hints: Hints) -> Cells:
    """Its index is no column. An array has no names, like a file with no header."""
    if isinstance(table, pd.DataFrame) or not frames.is_frame(table):
        frame = pd.DataFrame(table, copy=False)
        named = isinstance(table, pd.DataFrame) or not isinstance(frame.columns, pd.RangeIndex)
        header, columns = [str(name) if named else "" for name in frame], frame.items()
        n_rows, arrays = len(frame), [column for _, column in columns]
    else:
        arrow, named = frames.to_arrow(table), True
        header, n_rows, arrays = arrow.column_names, len(arrow), arrow.columns
    check_size(rows=n_rows, columns=len(header))
    names = column_names(header)
    taken = set(parquet.wanted(names, hints) if named else range(len(names)))
    by_name = {n: _arrow(arrays[at]) if at in taken else pa.nulls(0) for at, n in enumerate(names)}
    cells = parquet.typed(by_name, np.arange(n_rows) + 1)
    coded = (n for n, a in zip(names, arrays, strict=True) if getattr(a, "dtype", "") == "category")
    cells.declared = dict.fromkeys(coded, Declared.CATEGORIES) | cells.declared
    cells.has_header, cells.has_row_names = named, named and header[:1] == [""]
    return cells


def _arrow(column: Any) -> Any:
    if not isinstance(column, pd.Series):
        return column
    try:
        array = pa.array(column, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):
            return array
    except (pa.ArrowException, OverflowError):  # Objects of several types.
        pass
    texts = column.astype(object).map(str, na_action="ignore")
    return pa.array(texts, pa.string(), from_pandas=True)
