"""Any library's DataFrame, as one of pandas."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd


def is_frame(thing: Any) -> bool:
    if isinstance(thing, pd.DataFrame):  # narwhals would refuse a name that repeats.
        return True
    return isinstance(nw.from_native(thing, pass_through=True), nw.DataFrame | nw.LazyFrame)


def to_pandas(thing: Any) -> Any:
    """What is no DataFrame comes back as it is."""
    if isinstance(thing, pd.DataFrame) or not is_frame(thing):
        return thing
    frame = nw.from_native(thing)
    return (frame.collect() if isinstance(frame, nw.LazyFrame) else frame).to_pandas()
