"""A trained classifier."""

import json
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.adrs import rules
from bdra.adrs.fitting import ADRSParameters
from bdra.adrs.table import Table
from bdra.arrays import Floats
from bdra.errors import InputError, at
from bdra.models import file, sql
from bdra.reading.categories import unseen_warning
from bdra.reading.cells import Hints
from bdra.reading.schema import Schema
from bdra.reading.source import Source

_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
"""Or a notebook would take a column called $x$ for one."""


@dataclass(frozen=True, repr=False)
class Classifier:
    """What `train` and `load_model` give.

    New rows are a path or any DataFrame. Its columns are matched by name, in any order, and only
    `selected_features_` are needed. An array is matched by position, as a file with no header is.
    """

    table: Table
    classes: tuple[str, ...]
    """As the training table spells them, in the order of ``table``."""
    schema: Schema
    """How new rows are read."""
    parameters: ADRSParameters
    text_labels: bool = False
    """Whether the labels were given as text, so that ``"1"`` must not come back as a number."""

    def __post_init__(self) -> None:
        known = {each.name: each.bins.categories for each in self.table.features}
        object.__setattr__(self, "schema", self.schema.knowing(known, self.classes))

    @classmethod
    def of_columns(
        cls,
        table: Table,
        classes: Sequence[str],
        target: str,
        columns: Sequence[str],
        parameters: ADRSParameters,
        text_labels: bool = False,
    ) -> Self:
        """Where no more is known of the columns than their names and what the table shows."""
        numeric = {each.name: each.bins.numeric for each in table.features}
        schema = Schema.plain(columns, target, numeric)
        return cls(table, tuple(classes), schema, parameters, text_labels)

    @property
    def target(self) -> str:
        return self.schema.target.name

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted. They are numbers or Booleans if all are spelled as such."""
        return np.sort(self._labels)

    @property
    def selected_features_(self) -> list[str]:
        """The columns that it needs."""
        return self.table.names

    @property
    def table_(self) -> pd.DataFrame:
        """The printed table: a row per rule."""
        return rules.as_frame(self.table, self._labels)

    def predict(self, rows: Any) -> NDArray[Any]:
        levels = self.table.assign(self._features(rows))
        return np.asarray(self._labels[self.table.probabilities(levels).argmax(axis=1)])

    def predict_proba(self, rows: Any) -> Floats:
        """Shape (rows, classes), in the order of `classes_`."""
        levels = self.table.assign(self._features(rows))
        return self.table.probabilities(levels)[:, np.argsort(self._labels)]

    def explain(self, rows: Any) -> pd.DataFrame:
        """Each row's ``prediction``, a ``p_`` column per class, and the ``rule`` that it met."""
        explained = rules.explain(self.table, self._labels, self._features(rows))
        return explained.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else explained

    def to_sql(self) -> str:
        """A ``CASE`` expression that gives the class, or NULL where no single rule applies."""
        return sql.case_expression(self.table, self.classes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra classify` read."""
        file.write(Path(path).expanduser(), self.to_json())

    def __repr__(self) -> str:
        return f"Classifier for {self.target!r}\n{self.table_.to_string()}"

    def _repr_html_(self) -> str:
        return str(self.table_.to_html(float_format="{:.3g}".format, classes=_NO_FORMULAS))

    @property
    def class_rows(self) -> dict[str, int]:
        return dict(zip(self.classes, map(int, self.table.class_rows), strict=True))

    def to_json(self) -> str:
        content = {
            "format": file.FORMAT,
            "version": file.VERSION,
            "target": self.target,
            "classes": self.classes,
            "columns": self.schema.names,
            "schema": file.schema_keys(self.schema),
            "parameters": self.parameters.model_dump(),
            **file.table_keys(self.table),
        }
        if self.text_labels and _typed(self.classes).dtype != object:
            content["text_labels"] = True
        return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        saved = file.parse(text)
        classes = tuple(saved.classes)
        return cls(
            saved.table(), classes, saved.whole_schema(), saved.parameters, saved.text_labels
        )

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object) if self.text_labels else _typed(self.classes)

    def _features(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, dict | pd.Series):
            raise InputError("Give the rows as a DataFrame. For one row: pd.DataFrame([row]).")
        read = Source(rows).all_rows(self.schema, Hints())
        unseen = (unseen_warning(*each) for each in self.schema.unseen(read.features).items())
        for warning in (*read.warnings, *unseen):
            warnings.warn(warning, stacklevel=3)
        return read.features


def load_model(path: str | os.PathLike[str]) -> Classifier:
    """Read a classifier file of this or any earlier release. Nothing in it is run."""
    with at(os.fspath(path)):
        return Classifier.from_json(file.read(Path(path).expanduser()))


def _typed(classes: tuple[str, ...]) -> NDArray[Any]:
    """As Booleans, integers or floats, if that changes no spelling: ``01`` stays text."""
    for parse in ("True".__eq__, np.int64, float):
        try:
            values = [parse(name) for name in classes]
        except (ValueError, OverflowError):
            continue
        if tuple(map(str, values)) == classes and np.isfinite(np.array(values)).all():
            return np.array(values)
    return np.array(classes, object)
