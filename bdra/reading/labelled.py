"""A labelled table in the one form that sweeps and commands work on."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from bdra.reading.cells import Cells, Hints, place
from bdra.reading.files import naming
from bdra.reading.schema import Schema, categories
from bdra.reading.schema.categories import case_warnings
from bdra.reading.schema.inference import Columns, Selection
from bdra.reading.source import Source


@dataclass(frozen=True)
class Labelled:
    """Features and labels, row for row.

    Every feature is ``float64``, or ``category`` with sorted text categories. The labels are
    ``category`` too, spelled as in the source, named after their column, and never missing.
    """

    features: pd.DataFrame
    labels: pd.Series
    notes: tuple[str, ...] = ()
    """What was understood of the source, such as a title that was skipped."""
    warnings: tuple[str, ...] = ()
    """What the user may want to change, such as a column that was left out."""
    columns: tuple[str, ...] = ()
    """All of the source's column names in order, with the target and those left out."""
    schema: Schema | None = None
    """How later rows are to be read. A data set of the catalogue has none."""
    text_labels: bool = False
    """Whether a DataFrame held the labels as text, whatever they look like."""
    declared_classes: bool = False
    """Whether the user or the file said that the target is categories."""
    has_header: bool = True
    dates: pd.DataFrame | None = None
    """The columns that were left out as dates."""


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
            categories.check_classes(column.name, found, classes.count(), declared)
        schema, features, dates = selection.infer(pieces, column)
    if not head:
        pieces[0].warnings += case_warnings(column.name, classes)
        dates = dates[classes.notna()].reset_index(drop=True) if dates.size else dates
        features, classes = _labelled(pieces, features, classes)
    notes, warned = told(source, pieces)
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
    class_of = categories.classes_of(spellings := written.cat.categories.tolist())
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


def told(source: Source, pieces: list[Cells]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The notes and the warnings, each once."""
    notes = (note for cells in pieces for note in cells.notes)
    warned = [*source.warnings, *(warning for cells in pieces for warning in cells.warnings)]
    return tuple(dict.fromkeys(notes)), tuple(dict.fromkeys(warned))
