"""Read a table to learn from: its features and its labels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.arrays import Floats, Ints
from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading.cells import Cells, Hints, place
from bdra.reading.files import naming
from bdra.reading.names import find_all
from bdra.reading.sampling import Limit
from bdra.reading.schema import Schema, joined_weights
from bdra.reading.schema import target as targets
from bdra.reading.schema.categories import case_warnings, check_classes
from bdra.reading.schema.inference import ColumnChoice, Columns, LeftOut, is_declared, settle_marks
from bdra.reading.schema.target import Task
from bdra.reading.source import Source


@dataclass(frozen=True)
class Labelled:
    """Features and labels, row for row.

    Every feature has the type of a `Kind`. The labels are
    numbers or categories, spelled as in the source, named after their column, and never missing.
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
    left_out: Mapping[str, LeftOut] = field(default_factory=dict)
    """The other columns, by name."""
    weights: Floats | None = None
    """Those that the file's format gives its rows. In a sample: how many rows each stands for."""
    sampled_from: int | None = None
    """The table's rows, if these are only a sample of them."""

    def take(self, rows: Ints) -> Self:
        """Return these rows, numbered anew."""
        left_out = {
            name: each if each.values is None else replace(each, values=_taken(each.values, rows))
            for name, each in self.left_out.items()
        }
        return replace(
            self,
            features=_taken(self.features, rows),
            labels=_taken(self.labels, rows),
            left_out=left_out,
            weights=None if self.weights is None else self.weights[rows],
        )

    def without(self, columns: Collection[str]) -> Self:
        """Return it without those of these columns that are among its features."""
        if not columns:
            return self
        return replace(self, features=self.features.drop(columns=[*columns], errors="ignore"))


def read_labelled(
    table: Any,
    target: str | int,
    *,
    drop: Columns = (),
    use: Columns = (),
    categorical: Columns = (),
    task: Task | None = None,
    hints: Hints | None = None,
    head: bool = False,
    limit: Limit | None = None,
) -> Labelled:
    """Read the labelled rows, without row numbers and identifiers.

    A column is given by its name or, failing that, its number from 1. ``use`` keeps columns that
    would be left out. With ``head`` only the first rows are read, and their classes go unchecked.
    With a ``limit``, a large table gives a sample. With no ``task``, the target's values tell it.
    """
    source = table if isinstance(table, Source) else Source(table)
    [target] = source.named([target])
    categorical = source.named(categorical)
    known = () if str(target).isdecimal() else (str(target),)
    update = {"known": known, "as_written": (target, *categorical)}
    hints = (hints or Hints()).model_copy(update=update)
    with naming(source.name):
        all_rows = 0
        if limit and source.is_large and not hints.transpose:
            if limit.keeps_rare_rows and _starts_as_a_number(source, hints, target, task):
                limit = limit._replace(keeps_rare_rows=False)
            pieces, all_rows = source.sample(hints, target, limit)
        else:
            pieces = source.head(hints) if head else source.whole(hints)
        first = pieces[0]
        choice = ColumnChoice.of(first, target, source.named(drop), source.named(use), categorical)
        text_labels = source.is_frame and _is_text(first.columns[choice.target].type)
        if choice.target in find_all(categorical, first.names):
            task = _as_classes(choice.target, task)
        declared = task == "classification" or is_declared(pieces, choice.target)
        mark = settle_marks(pieces)
        column, labels = targets.read(pieces, choice.target, task)
        if column.numeric and not head:
            targets.check_numbers(column.name, labels.min(), labels.max())
        elif not head:
            check_classes(column.name, labels.cat.categories.tolist(), labels.count(), declared)
        schema, features, left_out = choice.infer(pieces, column, mark)
    if not head:
        first.warnings += case_warnings(column.name, labels)
        first.warnings += _unlabelled_warnings(pieces, labels)
    notes, warnings = source.messages(pieces)
    read = Labelled(
        features,
        labels,
        notes,
        warnings,
        columns=schema.names,
        schema=schema,
        text_labels=text_labels,
        declared_classes=declared,
        has_header=first.has_header,
        left_out=left_out,
        weights=joined_weights([(cells.weights, len(cells.lines)) for cells in pieces]),
        sampled_from=all_rows if all_rows > len(labels) else None,
    )
    return read if head else only_labelled(read)


def only_labelled(read: Labelled) -> Labelled:
    """Return the rows that have a label, with the categories that those have."""
    if not read.labels.hasnans:
        return read
    read = read.take(np.flatnonzero(read.labels.notna()))
    for name in read.features.select_dtypes("category"):
        read.features[name] = read.features[name].cat.remove_unused_categories()
    return read


def _taken(values: Any, rows: Ints) -> Any:
    return values.take(rows).reset_index(drop=True)


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(getattr(kind, "value_type", kind)))


def _as_classes(target: str, task: Task | None) -> Task:
    if task == "regression":
        raise InputError(
            f"{target!r} cannot be both categories and a number. Remove ",
            Option("categorical"),
            " or ",
            Option("task"),
            ".",
        )
    return "classification"


def _starts_as_a_number(source: Source, hints: Hints, target: str | int, task: Task | None) -> bool:
    """Tell it from the first rows, since a sample is drawn as the rows are read."""
    if task:
        return task == "regression"
    pieces = source.head(hints)
    settle_marks(pieces)
    return targets.is_a_number(pieces, ColumnChoice.of(pieces[0], target, (), (), ()).target)


def _unlabelled_warnings(pieces: list[Cells], labels: pd.Series) -> list[str]:
    unlabelled = labels.isna().to_numpy()
    if not unlabelled.any():
        return []
    count = unlabelled.sum()
    first = place(pieces, unlabelled.argmax())
    lack = f"with no {labels.name!r}" if labels.dtype == np.float64 else "with no label"
    rows = f"1 row {lack}," if count == 1 else f"{count:,} rows {lack}, the first"
    return [f"Dropped {rows} on {first}."]
