"""Read any library's DataFrame, as the Parquet file that it would make."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.formats import parquet
from bdra.reading.limits import check_size
from bdra.reading.names import column_names, respaced


def is_frame(thing: Any) -> bool:
    if isinstance(thing, pd.DataFrame | pa.RecordBatch):  # narwhals refuses a name that repeats.
        return True
    return isinstance(nw.from_native(thing, pass_through=True), nw.DataFrame | nw.LazyFrame)


def to_pandas(thing: Any) -> Any:
    """Convert a DataFrame to pandas. Anything else comes back as it is."""
    if isinstance(thing, pd.DataFrame) or not is_frame(thing):
        return thing
    return _collected(thing).to_pandas()


def _collected(frame: Any) -> Any:
    wrapped = nw.from_native(pa.table(frame) if isinstance(frame, pa.RecordBatch) else frame)
    return wrapped.collect() if isinstance(wrapped, nw.LazyFrame) else wrapped


def read(table: Any, hints: Hints) -> Cells:
    """Return its cells, without its index. An array has no names, like a file with no header."""
    if isinstance(table, pd.DataFrame) or not is_frame(table):
        frame = pd.DataFrame(table, copy=False)
        named = isinstance(table, pd.DataFrame) or not isinstance(frame.columns, pd.RangeIndex)
        header = [str(name) if named else "" for name in frame]
        n_rows = len(frame)
        arrays = [column for _, column in frame.items()]
    else:
        # Not by way of pandas, which makes floats of integers that have a gap.
        arrow = _collected(table).to_arrow()
        named = True
        header = arrow.column_names
        n_rows = len(arrow)
        arrays = arrow.columns
    check_size(rows=n_rows, columns=len(header))
    names = column_names(header)
    taken = set(parquet.wanted(names, hints) if named else range(len(names)))
    by_name = {n: _arrow(arrays[at]) if at in taken else pa.nulls(0) for at, n in enumerate(names)}
    cells = parquet.typed(by_name, np.arange(n_rows) + 1)
    coded = (n for n, a in zip(names, arrays, strict=True) if getattr(a, "dtype", "") == "category")
    cells.declared = dict.fromkeys(coded, Declared.CATEGORIES) | cells.declared
    cells.has_header = named
    cells.as_spelled = respaced(names, header)
    cells.has_row_names = named and header[:1] == [""]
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
