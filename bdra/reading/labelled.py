"""Read a table to learn from: its features and its labels."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from bdra.reading.cells import Cells, Hints, place
from bdra.reading.files import naming
from bdra.reading.numerals import BLANK
from bdra.reading.schema import Schema
from bdra.reading.schema.categories import case_warnings, check_classes, classes_of
from bdra.reading.schema.inference import ColumnChoice, Columns, as_categories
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
    [target] = source.named([target])
    categorical = source.named(categorical)
    known = () if str(target).isdecimal() else (str(target),)
    update = {"known": known, "as_written": (target, *categorical)}
    hints = (hints or Hints()).model_copy(update=update)
    with naming(source.name):
        pieces = source.head(hints) if head else source.whole(hints)
        first = pieces[0]
        choice = ColumnChoice.of(first, target, source.named(drop), source.named(use), categorical)
        text_labels = source.is_frame and _is_text(first.columns[choice.target].type)
        column, written = as_categories(pieces, choice.target, BLANK)
        labels = _labels(written).rename(column.name)
        declared = column.name in choice.categorical
        if not head:
            check_classes(column.name, labels.cat.categories.tolist(), labels.count(), declared)
        schema, features, dates = choice.infer(pieces, column)
    if not head:
        first.warnings += case_warnings(column.name, labels)
        if dates.size:
            dates = dates[labels.notna()].reset_index(drop=True)
        features, labels = _drop_unlabelled(pieces, features, labels)
    notes, warnings = source.messages(pieces)
    return Labelled(
        features,
        labels,
        notes,
        warnings,
        columns=schema.names,
        schema=schema,
        text_labels=text_labels,
        declared_classes=declared,
        has_header=first.has_header,
        dates=dates,
    )


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(getattr(kind, "value_type", kind)))


def _labels(written: pd.Series) -> pd.Series:
    """Return the target column, with NaN for each spelling that stands for no label."""
    spellings = written.cat.categories.tolist()
    class_of = classes_of(spellings)
    return written.cat.remove_categories([each for each in spellings if each not in class_of])


def _drop_unlabelled(
    pieces: list[Cells], features: pd.DataFrame, labels: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    unlabelled = labels.isna().to_numpy()
    if not unlabelled.any():
        return features, labels
    count = unlabelled.sum()
    first = place(pieces, unlabelled.argmax())
    rows = "1 row with no label," if count == 1 else f"{count:,} rows with no label, the first"
    pieces[0].warnings.append(f"Dropped {rows} on {first}.")
    features = features[~unlabelled].reset_index(drop=True)
    for name in features.select_dtypes("category"):
        features[name] = features[name].cat.remove_unused_categories()
    return features, labels[~unlabelled].reset_index(drop=True)
