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

from bdra.arrays import Floats
from bdra.data.costs import decide, find_class
from bdra.errors import InputError, at
from bdra.methods.adrs import rules
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card
from bdra.models import file, sql
from bdra.models.fitted import Fitted
from bdra.models.inputs import Input, Moves
from bdra.models.stored_table import table_keys
from bdra.reading.cells import Hints
from bdra.reading.names import listed
from bdra.reading.schema import Schema
from bdra.reading.schema.categories import unseen_warning
from bdra.reading.source import Source

_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
"""Or a notebook would take a column called $x$ for one."""


@dataclass(frozen=True, repr=False)
class Classifier:
    """What `train` and `load_model` give.

    New rows are a path or any DataFrame. Its columns are matched by name, in any order, and only
    `selected_features_` are needed. An array is matched by position, as a file with no header is.
    """

    fitted: Fitted
    classes: tuple[str, ...]
    """As the training table spells them, in the model's order."""
    schema: Schema
    """How new rows are read."""
    text_labels: bool = False
    """Whether the labels were given as text, so that ``"1"`` must not come back as a number."""
    costs: tuple[float, ...] = ()
    """Of missing a row of each class, if they differ."""

    def __post_init__(self) -> None:
        known = {each.name: each.categories for each in self.fitted.inputs}
        object.__setattr__(self, "schema", self.schema.knowing(known, self.classes))

    @classmethod
    def of_columns(
        cls,
        fitted: Fitted,
        classes: Sequence[str],
        target: str,
        columns: Sequence[str],
        **more: Any,
    ) -> Self:
        """Where no more is known of the columns than their names and kinds."""
        numeric = {each.name: each.numeric for each in fitted.inputs}
        return cls(fitted, tuple(classes), Schema.plain(columns, target, numeric), **more)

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
        return [each.name for each in self.fitted.inputs]

    @property
    def table_(self) -> pd.DataFrame:
        """Of ADRS, the printed table: a row per rule."""
        return self._printed_if(Table)

    @property
    def card_(self) -> pd.DataFrame:
        """Of a scorecard, the printed rows."""
        return self._printed_if(Card)

    def predict(self, rows: Any) -> NDArray[Any]:
        """Each row's class: the likeliest or, with costs, the one that costs least on average."""
        probabilities = self.fitted.probabilities(self._features(rows))
        return np.asarray(self._labels[decide(probabilities, self.costs)])

    def predict_proba(self, rows: Any) -> Floats:
        """Shape (rows, classes), in the order of `classes_`. Costs do not change them."""
        return self.fitted.probabilities(self._features(rows))[:, np.argsort(self._labels)]

    def explain(self, rows: Any) -> pd.DataFrame:
        """Each row's ``prediction``, a ``p_`` column per class, and the ``rule`` behind it."""
        self.fitted.must_be_readable("explain a prediction")
        explained = self.fitted.predictions(self._features(rows), self._labels, self.costs)
        return explained.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else explained

    def to_sql(self, dialect: str | None = None, score: object = None) -> str:
        """One expression that gives the class or, with ``score``, that label's probability.

        ``dialect`` is postgresql, sqlite, duckdb, mysql, sqlserver, bigquery or snowflake. With
        neither argument, a table gives its rules as they are printed, and NULL where none applies.
        """
        model = self.fitted.must_be_readable("be written as SQL")
        if isinstance(model, Table) and dialect is None and score is None:
            return sql.rules_as_printed(model, self.classes, self.costs)
        writer = sql.Writer(dialect, self.schema, self.fitted.inputs)
        if score is None:
            return sql.decision(model, writer, self.classes, self.costs)
        return sql.probability(model, writer, self.classes.index(find_class(score, self.classes)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra classify` read."""
        file.write(Path(path).expanduser(), self.to_json())

    def __repr__(self) -> str:
        if self.fitted.readable:
            return f"Classifier for {self.target!r}\n{self.printed(self._labels).to_string()}"
        return (
            f"Classifier for {self.target!r}: {self.fitted.method} on "
            f"{listed(self.selected_features_)}"
        )

    def _repr_html_(self) -> str | None:
        if not self.fitted.readable:
            return None
        frame = self.printed(self._labels)
        return str(frame.to_html(float_format="{:.3g}".format, classes=_NO_FORMULAS))

    @property
    def class_rows(self) -> dict[str, int]:
        return dict(zip(self.classes, self.fitted.class_rows, strict=True))

    def printed(self, labels: NDArray[Any]) -> pd.DataFrame:
        model = self.fitted.must_be_readable("be printed")
        return (
            model.as_frame(labels)
            if isinstance(model, Card)
            else rules.as_frame(model, labels, self.costs)
        )

    def to_json(self) -> str:
        fitted, model = self.fitted, self.fitted.model
        content = {
            "format": file.FORMAT,
            "version": file.VERSION,
            "method": fitted.method,
            "target": self.target,
            "classes": self.classes,
            "class_rows": fitted.class_rows,
            "costs": self.costs,
            "columns": self.schema.names,
            "schema": file.schema_keys(self.schema),
            "parameters": fitted.parameters,
            "inputs": [each.model_dump() for each in fitted.inputs],
            "steps": [each.model_dump() for each in fitted.steps],
            **(table_keys(model) if isinstance(model, Table) else {"model": model.model_dump()}),
        }
        if self.text_labels and _typed(self.classes).dtype != object:
            content["text_labels"] = True
        return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        saved, model = file.parse(text)
        inputs, class_rows = saved.inputs, saved.class_rows
        if saved.version < 3 and isinstance(model, Table):
            every = (each.bins for each in model.features)
            inputs = [Input(name=b.name, numeric=b.numeric, categories=b.categories) for b in every]
            class_rows = model.class_rows.astype(int).tolist()
        fitted = Fitted(
            saved.method, saved.parameters, model, (*inputs,), (*class_rows,), (*saved.steps,)
        )
        fitted.check(saved.columns)
        return cls(
            fitted,
            (*saved.classes,),
            saved.whole_schema(inputs),
            saved.text_labels,
            (*saved.costs,),
        )

    def _printed_if(self, kind: type) -> pd.DataFrame:
        if not isinstance(self.fitted.readable, kind):
            raise AttributeError(
                f"A model of {self.fitted.method} has no {kind.__name__.lower()}_."
            )
        return self.printed(self._labels)

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object) if self.text_labels else _typed(self.classes)

    def _features(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, dict | pd.Series):
            raise InputError("Give the rows as a DataFrame. For one row: pd.DataFrame([row]).")
        read = Source(rows).all_rows(self.schema, Hints())
        unseen = (unseen_warning(*each) for each in self.schema.unseen(read.features).items())
        moved = Moves(self.fitted.inputs).add(read.features).warnings
        for warning in (*read.warnings, *unseen, *moved):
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
