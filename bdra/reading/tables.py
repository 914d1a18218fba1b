"""Read a table that has no target yet: whole, with every column typed, or as a preview."""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from bdra import amounts
from bdra.arrays import Floats, Ints
from bdra.errors import InputError
from bdra.messages import Message
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import naming
from bdra.reading.names import find_all
from bdra.reading.numerals import BLANK, are_whole, largest
from bdra.reading.schema import Column, Kind, inference
from bdra.reading.schema.categories import FEW_CLASSES
from bdra.reading.schema.inference import ColumnChoice, LeftOut
from bdra.reading.source import Source, hints_of

FIRST_ROWS = 6
_BARS = 12
_NAMED = 3
_LONGEST = 24


def read_table(
    path: str | Path,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    categorical: Sequence[str | int] = (),
    decimal: str | None = None,
    transpose: bool = False,
) -> pd.DataFrame:
    """Read every column of a file, a folder, a glob or a URL, in any of bdra's formats.

    Numbers are ``int64`` where whole and complete, and otherwise ``float64``. The other columns,
    and those in ``categorical``, are ``category``. Any of them may hold labels, so there ``NA``
    and ``None`` stay text. ``sheet``, ``header``, ``encoding`` and the ``decimal`` mark are worked
    out when unset. ``transpose`` is for a table whose columns are the samples.
    Raises ``InputError`` for a file that cannot be read.
    """
    source = Source(path)
    with naming(source.name):
        hints = hints_of(sheet, header, encoding, decimal, transpose)
        as_written = tuple(source.named(categorical))
        pieces = source.whole(hints.model_copy(update={"as_written": as_written}))
        coded = set(find_all(categorical, pieces[0].names))
        inference.settle_marks(pieces)
        columns = inference.by_column(pieces, pieces[0].names, partial(_typed, coded))
    for warning in source.messages(pieces)[1]:
        warnings.warn(f"{path}: {warning}", stacklevel=2)
    return pd.DataFrame(columns, copy=False)


def _typed(coded: set[str], pieces: list[Cells], name: str) -> pd.Series:
    """Return a column as categories, as exact integers if it is whole, or else as floats."""
    if name in coded or inference.is_declared(pieces, name):
        return inference.as_categories(pieces, name, BLANK)[1]
    column, values = inference.infer(pieces, name, BLANK)
    if column.numeric:
        numbers = values.to_numpy()
        is_long = largest(numbers) >= inference.EXACT
        if not is_long and are_whole(numbers):
            values = values.astype(np.int64)
    else:
        is_long = values.cat.categories.astype(str).str.len().max() > 15
    texts = inference.long_integers(pieces, name) if is_long else None
    if texts is not None:
        try:
            whole = texts.cast(pa.int64())
            dtype = pd.Int64Dtype() if whole.null_count else None
            values = whole.to_pandas(types_mapper=lambda _: dtype)
        except pa.ArrowInvalid:  # Past 64 bits.
            values = inference.as_categories(pieces, name)[1]
    return values


class ColumnPreview(BaseModel):
    name: str
    cells: list[str]
    """The first few, as they are written."""
    kind: Kind | Literal["left out", "unreadable"]
    reason: Message = Message()
    """Why it is left out, or cannot be read."""
    missing: int = 0
    classes: list[str] = []
    """Its values, if they are few."""
    bars: list[float] = []
    """The rows in equal ranges or in the commonest categories, as shares of the largest."""
    values: str = ""
    """Its range, or its commonest categories."""


class Preview(BaseModel):
    """A table's first rows, and what is understood of each column."""

    rows: int
    is_whole: bool
    """False for a large table, of which only so many rows were read."""
    columns: list[ColumnPreview]
    notes: list[Message]
    warnings: list[Message]
    sheets: list[str] = []
    """Of a workbook: the sheet that was read, and then the others."""


def preview(source: Source, hints: Hints) -> Preview:
    """Return a preview. It shows a column that cannot be read, since the user may drop that."""
    is_whole = hints.transpose or not source.is_large
    with naming(source.name):
        pieces = source.whole(hints) if is_whole else source.head(hints)
    first = pieces[0]
    no_choice = ColumnChoice("", set(), set(), set())
    inference.settle_marks(pieces)
    row_names = first.names[0] if first.has_row_names else None
    columns = inference.by_column(
        pieces, first.names, partial(_preview_column, no_choice, row_names)
    )
    return Preview(
        rows=sum(len(cells.lines) for cells in pieces),
        is_whole=is_whole,
        columns=[*columns.values()],
        notes=[*dict.fromkeys(first.notes)],
        warnings=[*dict.fromkeys(first.warnings)],
        sheets=first.sheets,
    )


def _preview_column(
    choice: ColumnChoice, row_names: str | None, pieces: list[Cells], name: str
) -> ColumnPreview:
    written = partial(ColumnPreview, name=name, cells=pieces[0].text(name)[:FIRST_ROWS].to_pylist())
    if len(pieces[0].coded(name).dictionary) <= 2 * FEW_CLASSES:
        classes = inference.as_categories(pieces, name, BLANK)[1].cat.categories.tolist()
        written = partial(written, classes=classes if len(classes) <= FEW_CLASSES else [])
    try:
        found = choice.feature(row_names, pieces, name)
    except InputError as error:
        return written(kind="unreadable", reason=error.message)
    if isinstance(found, LeftOut):
        return written(kind="left out", reason=found.fault or found.reason)
    column, values = found
    known = values.dropna()
    bars, summary = _distribution(column, known) if len(known) else ([], "")
    return written(kind=column.kind, missing=len(values) - len(known), bars=bars, values=summary)


def _distribution(column: Column, known: pd.Series) -> tuple[list[float], str]:
    """Return a column's bars, and a few words on its values. Text has neither."""
    if column.kind == "text":
        return [], ""
    if column.kind == "categories":
        rows = known.value_counts().loc[lambda counts: counts > 0]
        counts = rows.to_numpy()[:_BARS]
        more = f" and {len(rows) - _NAMED:,} more" if len(rows) > _NAMED else ""
        summary = ", ".join(str(each)[:_LONGEST] for each in rows.index[:_NAMED]) + more
    elif column.kind == "dates":
        counts = _histogram(known.astype("int64").to_numpy(float))
        summary = f"{known.min().date()} to {known.max().date()}"
    else:
        finite = known.to_numpy()[np.isfinite(known)]
        if not len(finite):
            return [], ""
        counts = _histogram(finite)
        ends = amounts.span(finite.min(), finite.max())
        summary = " to ".join(amounts.with_unit(end, column.unit) for end in ends)
    return (counts / counts.max()).round(2).tolist(), summary


def _histogram(numbers: Floats) -> Ints:
    """Count a few values one by one, and more in equal ranges. The outer ones take the extremes."""
    _, counts = np.unique(numbers, return_counts=True)
    if len(counts) <= _BARS:
        return counts
    low, high = np.quantile(numbers / 2, [0.005, 0.995])
    places = (numbers / 2 - low).clip(0, high - low) / (high - low or 1) * _BARS
    return np.bincount(places.astype(int).clip(max=_BARS - 1), minlength=_BARS)
