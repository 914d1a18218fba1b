"""A labelled table in the one form that sweeps and commands work on."""

from dataclasses import dataclass

import pandas as pd

from bdra.reading.schema import Schema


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
