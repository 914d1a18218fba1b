"""A table with all of its columns typed, or as labelled rows to learn from."""

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.reading import inference, labels
from bdra.reading.categories import case_warnings
from bdra.reading.cells import Cells, Hints, place
from bdra.reading.files import naming
from bdra.reading.labelled import Labelled
from bdra.reading.names import find_all
from bdra.reading.numerals import BLANK, are_whole, largest
from bdra.reading.selection import Columns, Selection
from bdra.reading.source import Source, hints_of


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
        pieces = source.whole(
            hints.model_copy(update={"as_written": (*source.named(categorical),)})
        )
        coded = set(find_all(categorical, pieces[0].names))
        inference.settle_marks(pieces)
        columns = inference.by_column(pieces, pieces[0].names, partial(_typed, coded))
    for warning in _told(source, pieces)[1]:
        warnings.warn(f"{path}: {warning}", stacklevel=2)
    return pd.DataFrame(columns, copy=False)


def read_labelled(
    table: Any,
    target: str | int,
    *,
    drop: Columns = (),
    use: Columns = (),
    categorical: Columns = (),
    hints: Hints | None = None,
    head: bool = False,
) -> Labelled:
    """Read the labelled rows, without row numbers, identifiers, dates and free text.

    A column is given by its name or, failing that, its number from 1. ``use`` keeps columns that
    would be left out. With ``head`` only the first rows are read, and their classes go unchecked.
    """
    source = table if isinstance(table, Source) else Source(table)
    [target], *chosen = map(source.named, ([target], drop, use, categorical))
    known = () if str(target).isdecimal() else (str(target),)
    with naming(source.name):
        given = (hints or Hints()).model_copy(
            update={"known": known, "as_written": (target, *chosen[-1])}
        )
        pieces = source.head(given) if head else source.whole(given)
        selection = Selection.of(pieces[0], target, *chosen)
        as_text = source.is_frame and _is_text(pieces[0].columns[selection.target].type)
        column, written = selection.labels(pieces)
        classes = _classes(written).rename(column.name)
        declared = column.name in selection.categorical
        if not head:
            found = classes.cat.categories.tolist()
            labels.check_classes(column.name, found, classes.count(), declared)
        schema, features, dates = selection.infer(pieces, column)
    if not head:
        pieces[0].warnings += case_warnings(column.name, classes)
        dates = dates[classes.notna()].reset_index(drop=True) if dates.size else dates
        features, classes = _labelled(pieces, features, classes)
    notes, warned = _told(source, pieces)
    return Labelled(
        features,
        classes,
        notes,
        warned,
        schema.names,
        schema,
        as_text,
        declared,
        pieces[0].has_header,
        dates,
    )


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(getattr(kind, "value_type", kind)))


def _classes(written: pd.Series) -> pd.Series:
    class_of = labels.classes_of(spellings := written.cat.categories.tolist())
    return written.cat.remove_categories([each for each in spellings if each not in class_of])


def _labelled(
    pieces: list[Cells], features: pd.DataFrame, classes: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    unlabelled = classes.isna().to_numpy()
    if not unlabelled.any():
        return features, classes
    count, first = unlabelled.sum(), place(pieces, unlabelled.argmax())
    rows = "1 row with no label," if count == 1 else f"{count:,} rows with no label, the first"
    pieces[0].warnings.append(f"Dropped {rows} on {first}.")
    features = features[~unlabelled].reset_index(drop=True)
    for name in features.select_dtypes("category"):
        features[name] = features[name].cat.remove_unused_categories()
    return features, classes[~unlabelled].reset_index(drop=True)


def _told(source: Source, pieces: list[Cells]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The notes and the warnings, each once."""
    notes = (note for cells in pieces for note in cells.notes)
    warned = [*source.warnings, *(warning for cells in pieces for warning in cells.warnings)]
    return tuple(dict.fromkeys(notes)), tuple(dict.fromkeys(warned))


def _typed(coded: set[str], pieces: list[Cells], name: str) -> pd.Series:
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
    if is_long and (texts := inference.long_integers(pieces, name)) is not None:
        try:
            whole = texts.cast(pa.int64())
            values = whole.to_pandas(
                types_mapper=lambda _: pd.Int64Dtype() if whole.null_count else None
            )
        except pa.ArrowInvalid:  # Past 64 bits.
            values = inference.as_categories(pieces, name)[1]
    return values
