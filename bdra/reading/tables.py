"""A file as a typed table, or as a data set to learn from."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bdra.reading.choice import Choice
from bdra.reading.columns import case_warnings, categories, inferred
from bdra.reading.files import errors_naming
from bdra.reading.formats import open_source
from bdra.reading.labelled import Labelled
from bdra.reading.labels import as_labels, check_classes
from bdra.reading.names import find_all
from bdra.reading.numerals import BLANK
from bdra.reading.source import Table, load


def read_table(
    path: str | Path,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    categorical: Sequence[str | int] = (),
) -> pd.DataFrame:
    """Read every column of a CSV, TSV, whitespace, Excel, Parquet or ARFF file.

    Numbers are ``int64`` where whole and complete, and otherwise ``float64``. The other columns,
    and those in ``categorical``, are ``category``. Any of them may hold labels, so there ``NA``
    and ``None`` stay text. ``sheet``, ``header`` and ``encoding`` are worked out when unset.
    Raises ``InputError`` for a file that cannot be read.
    """
    with errors_naming(path):
        source = open_source(path, sheet, header, encoding)
        text = {*find_all(categorical, source.names), *source.categorical}
        table = load(source, source.names, text)
        columns = {
            name: categories(cells, BLANK) if name in text else inferred(table, name, BLANK)
            for name, cells in table.columns.items()
        }
    for warning in source.warnings:
        warnings.warn(f"{path}: {warning}", stacklevel=2)
    return pd.DataFrame({name: _narrowed(column) for name, column in columns.items()}, copy=False)


def read_labelled(
    path: object,
    target: str | int,
    *,
    drop: Sequence[str | int] = (),
    use: Sequence[str | int] = (),
    categorical: Sequence[str | int] = (),
    sheet: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Labelled:
    """Read the labelled rows, without row numbers, identifiers, dates and free text.

    A column is given by its name or, failing that, its number from 1. ``use`` keeps columns
    that would be left out. Raises ``InputError`` for a file that cannot be read or learned from.
    """
    with errors_naming(path):
        source = open_source(path, sheet, header, encoding)
        choice = Choice.of(source, target, drop, use, categorical)
        table = choice.load(source)
        target = choice.target
        labels = as_labels(table.columns.pop(target), target)
        check_classes(target, list(labels.cat.categories), labels.count(), target in choice.text)
        features = choice.features(table)
    source.warnings += case_warnings(target, labels)
    features, labels = _labelled(table, features, labels)
    notes, names = tuple(source.notes), tuple(source.names)
    return Labelled(
        features, labels, notes, tuple(source.warnings), names, target in source.typed_text
    )


def _labelled(
    table: Table, features: pd.DataFrame, labels: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    unlabelled = labels.isna().to_numpy()
    if not unlabelled.any():
        return features, labels
    count, first = unlabelled.sum(), table.place(unlabelled.argmax())
    rows = "1 row with no label," if count == 1 else f"{count:,} rows with no label, the first"
    table.source.warnings.append(f"Dropped {rows} on {first}.")
    features = features[~unlabelled].reset_index(drop=True)
    for name in features.select_dtypes("category"):
        features[name] = features[name].cat.remove_unused_categories()
    return features, labels[~unlabelled].reset_index(drop=True)


def _narrowed(column: pd.Series) -> pd.Series:
    if column.dtype == "category":
        return column
    numbers = column.to_numpy()
    is_whole = ((np.abs(numbers) < 2**53) & (numbers == np.round(numbers))).all()
    return column.astype(np.int64) if is_whole else column
