"""A trained classifier."""

import json
import os
import warnings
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
from bdra.reading import read_cases

_SHOWN = 8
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
    target: str
    columns: tuple[str, ...]
    """All of the training table's, in order, by which a file with no header is matched."""
    parameters: ADRSParameters
    text_labels: bool = False
    """Whether the labels were given as text, so that ``"1"`` must not come back as a number."""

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

    @property
    def feature_types(self) -> dict[str, bool]:
        """For each kept feature, whether it is numeric."""
        return {feature.name: feature.bins.numeric for feature in self.table.features}

    def unseen(self, features: pd.DataFrame) -> dict[str, set[str]]:
        """By feature, some of these rows' categories that training did not have."""
        new = {
            bins.name: sorted(set(features[bins.name].cat.categories) - set(bins.categories))
            for bins in (each.bins for each in self.table.features if not each.bins.numeric)
        }
        return {name: set(values[:_SHOWN]) for name, values in new.items() if values}

    def to_json(self) -> str:
        content = {
            "format": file.FORMAT,
            "version": file.VERSION,
            "target": self.target,
            "classes": self.classes,
            "columns": self.columns,
            "parameters": self.parameters.model_dump(),
            **file.table_keys(self.table),
        }
        if self.text_labels and _typed(self.classes).dtype != object:
            content["text_labels"] = True
        return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        saved = file.parse(text)
        names = tuple(saved.classes), saved.target, tuple(saved.columns)
        return cls(saved.table(), *names, saved.parameters, saved.text_labels)

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object) if self.text_labels else _typed(self.classes)

    def _features(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, dict | pd.Series):
            raise InputError("Give the rows as a DataFrame. For one row: pd.DataFrame([row]).")
        cases = read_cases(rows, self.feature_types, columns=self.columns, target=self.target)
        for name, values in self.unseen(cases.features).items():
            warnings.warn(unseen_warning(name, values), stacklevel=3)
        return cases.features


def load_model(path: str | os.PathLike[str]) -> Classifier:
    """Read a classifier file of this or any earlier release. Nothing in it is run."""
    with at(os.fspath(path)):
        return Classifier.from_json(file.read(Path(path).expanduser()))


def unseen_warning(feature: str, values: set[str]) -> str:
    shown = ", ".join(map(repr, sorted(values)[:_SHOWN]))
    return f"Taken as missing, since training did not have them in {feature!r}: {shown}."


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
