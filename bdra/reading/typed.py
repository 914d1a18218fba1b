"""Read all of a DataFrame's columns as `train` would, where there is no target to find."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bdra.reading import formats
from bdra.reading.cells import Cells, Hints
from bdra.reading.names import column_names
from bdra.reading.schema import Column, Schema, leave_out, numbers
from bdra.reading.schema.inference import ColumnChoice, LeftOut


def infer(frame: pd.DataFrame) -> tuple[tuple[Column, ...], pd.DataFrame]:
    """Return what each column means, and its values. None is left out."""
    columns = {name: Column(name=name, kind="numbers") for name in frame}
    names = [
        name
        for name, column in frame.items()
        if column.dtype != np.float64 or leave_out.numbers_as_dates(name, column.to_numpy())
    ]
    if not names:
        return tuple(columns.values()), frame
    cells = _cells(frame[names])
    numbers.settle_mark(cells, None)
    choice = ColumnChoice("", set(), set(), set(names))
    values = {}
    for name in names:
        found = choice.feature(None, [cells], name)
        assert not isinstance(found, LeftOut)
        column, values[name] = found
        is_usual = column.decimal_mark or cells.mark != "," or not column.numeric
        columns[name] = column if is_usual else column.model_copy(update={"decimal_mark": ","})
    _warn(cells.warnings)
    return tuple(columns.values()), _with(frame, values)


def read(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """Return the frame with these columns read as a saved model reads them."""
    types = frame.dtypes
    to_read = [c for c in columns if not (c.numeric and not c.unit and types[c.name] == np.float64)]
    if not to_read:
        return frame
    names = [column.name for column in to_read]
    schema = Schema(names=names, target=Column(name="", kind="categories"), features=to_read)
    rows = schema.read(_cells(frame[names]))
    _warn(rows.warnings)
    return _with(frame, dict(rows.features.items()))


def _cells(frame: pd.DataFrame) -> Cells:
    """The columns keep their own names, spaces and all."""
    plain = column_names([""] * frame.shape[1])
    cells = formats.read_frame(frame.set_axis(plain, axis=1), Hints())
    own = dict(zip(plain, frame.columns, strict=True))
    cells.columns = {own[name]: each for name, each in cells.columns.items()}
    cells.declared = {own[name]: each for name, each in cells.declared.items()}
    cells.seconds_in_a_tick = {own[name]: each for name, each in cells.seconds_in_a_tick.items()}
    return cells


def _with(frame: pd.DataFrame, values: dict[str, pd.Series]) -> pd.DataFrame:
    arrays = {name: values.get(name, column).array for name, column in frame.items()}
    return pd.DataFrame(arrays, frame.index, copy=False)


def _warn(messages: Sequence[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=5)
