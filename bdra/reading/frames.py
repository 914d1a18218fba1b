"""Any library's DataFrame, as one of pandas or of Arrow."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd
import pyarrow as pa


def is_frame(thing: Any) -> bool:
    if isinstance(thing, pd.DataFrame | pa.RecordBatch):  # narwhals refuses a name that repeats.
        return True
    return isinstance(nw.from_native(thing, pass_through=True), nw.DataFrame | nw.LazyFrame)


def to_pandas(thing: Any) -> Any:
    """What is no DataFrame comes back as it is."""
    if isinstance(thing, pd.DataFrame) or not is_frame(thing):
        return thing
    return _collected(thing).to_pandas()


def to_arrow(frame: Any) -> pa.Table:
    """Not by way of pandas, which makes floats of integers that have a gap."""
    return _collected(frame).to_arrow()


def _collected(frame: Any) -> Any:
    wrapped = nw.from_native(pa.table(frame) if isinstance(frame, pa.RecordBatch) else frame)
    return wrapped.collect() if isinstance(wrapped, nw.LazyFrame) else wrapped
