"""A fitted pipeline with its schema: it reads new rows, predicts, explains, and is saved."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling, random_state
from bdra.data.target import find_class, least_costly
from bdra.devices import CPU, Device
from bdra.errors import InputError, at
from bdra.messages import Message, Option
from bdra.methods import registry
from bdra.methods.method import Context, Inputs, Model, Readable, Transform
from bdra.methods.pipeline import Pipeline
from bdra.models import file, sql
from bdra.models.inputs import DriftMonitor, InputColumn, inputs_of
from bdra.models.sql.writer import Writer
from bdra.reading.cells import Hints
from bdra.reading.names import listed
from bdra.reading.schema import Schema
from bdra.reading.schema.categories import unseen_warning
from bdra.reading.source import Source
from bdra.stored import require

_CELLS_AT_ONCE = 5_000_000
_FOR_CUT_OFF = 0.2
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
"""Or a notebook would take a column called $x$ for one."""


@dataclass(frozen=True, repr=False)
class Classifier:
    """What `train` and `load_model` give.

    New rows are a path or any DataFrame. Its columns are matched by name, in any order, and only
    `selected_features_` are needed. An array is matched by position, as a file with no header is.
    """

    method: str
    """As a comparison names it, such as ``none+scorecard``."""
    parameters: dict[str, Any]
    """The learner's."""
    model: Model
    inputs: tuple[InputColumn, ...]
    class_rows: dict[str, int]
    """The classes as the training table spells them, in the model's order, with their rows."""
    schema: Schema
    """How new rows are read."""
    costs: tuple[float, ...] = ()
    """Of missing a row of each class, if they differ."""
    top: float | None = None
    """If the costs only stand for a cut-off: the share of rows that it is to mark."""
    steps: tuple[Transform, ...] = ()
    text_labels: bool = False
    """Whether the labels were given as text, so that ``"1"`` must not come back as a number."""
    cures: tuple[Message, ...] = ()
    """What the checks did to the training table."""

    def __post_init__(self) -> None:
        known = {each.name: each.categories for each in self.inputs}
        object.__setattr__(self, "schema", self.schema.knowing(known, self.classes))

    @classmethod
    def fit(
        cls,
        pipeline: Pipeline,
        data: Dataset,
        target: str = "class",
        *,
        seed: int = 0,
        device: Device = CPU,
        progress: Callable[[float], None] = lambda _: None,
    ) -> Self:
        """Fit on all rows, in the two steps that a split runs: what was measured is saved.

        It knows only its columns' names and kinds, until it is told more by `reading`.
        """
        registry.check_installed(pipeline.kinds)
        context = Context(random_state(seed, 0), device, progress)
        inputs = Inputs(data.features)
        transform = pipeline.preprocess(inputs, data.target, context)
        model = pipeline.learning(transform.apply(inputs), data.target, context).run().portable()
        if context.details.diverged:
            raise InputError("The network diverged, so there is no model. Lower its learning_rate.")
        step = transform.portable()
        needed = data.features.columns.tolist() if transform.kept is None else transform.kept
        if model.is_constant:
            needed = []
            step = None
        elif model.kept is not None and step is None:
            needed = model.kept
        columns = inputs_of(data.features, needed)
        numeric = {each.name: each.numeric for each in columns}
        fitted = cls(
            method=pipeline.name,
            parameters=pipeline.learner.params,
            model=model,
            inputs=columns,
            class_rows=data.classes.rows,
            schema=Schema.plain([*data.features, target], target, numeric),
            costs=data.classes.costs,
            steps=() if step is None else (step,),
        )
        if data.classes.top is None:
            return fitted
        return fitted._with_cut_off(pipeline, data, seed, device)

    def _with_cut_off(self, pipeline: Pipeline, data: Dataset, seed: int, device: Device) -> Self:
        """Mark the top share of new rows. For a model that memorises, a second fit shows those."""
        target = data.classes
        scorer: Classifier = self
        if pipeline.learner.memorises and data.n_groups > 1:
            data = replace(data, periods=None, target=replace(target, top=None))
            held_out = Resampling(test_fraction=_FOR_CUT_OFF).held_out(data, seed, 0)
            learned = data.take(np.flatnonzero(~held_out))
            if learned.target.varies:
                scorer = self.fit(pipeline, learned, seed=seed, device=device)
                data = data.take(np.flatnonzero(held_out))
        model = scorer.model
        scores = [
            model.weighed(rows, model.predict(rows)) for rows in scorer._batches(data.features)
        ]
        costs = target.with_cut_off(np.concatenate(scores), data.target.weights).costs
        return replace(self, costs=costs, top=target.top if costs else None)

    def reading(
        self, schema: Schema | None, checks: Iterable[Message] = (), *, text_labels: bool
    ) -> Self:
        """Return it with how its training table was read, and what the checks did to that."""
        cures = tuple(each for each in checks if each.action != "none")
        return replace(self, schema=schema or self.schema, cures=cures, text_labels=text_labels)

    @property
    def target(self) -> str:
        return self.schema.target.name

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.class_rows)

    @property
    def cut_off(self) -> tuple[str, float] | None:
        """If it marks a top share of rows: their class, and the probability from which it does."""
        if self.top is None:
            return None
        positive = 0 if self.costs[0] != 1 else 1
        return self.classes[positive], 1 / (1 + self.costs[positive])

    @property
    def readable(self) -> Readable | None:
        """The model, if it can be printed in the table's own terms."""
        return None if self.steps else self.model.readable

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted. They are numbers or Booleans if all are spelled as such."""
        return np.sort(self._labels)

    @property
    def selected_features_(self) -> list[str]:
        """The columns that it needs."""
        return [each.name for each in self.inputs]

    @property
    def table_(self) -> pd.DataFrame:
        """Of ADRS, the printed table: a row per rule."""
        return self._printed_if("table")

    @property
    def card_(self) -> pd.DataFrame:
        """Of a scorecard, the printed rows."""
        return self._printed_if("card")

    def predict(self, rows: Any) -> NDArray[Any]:
        """Each row's class: the likeliest, unless costs or equal priors favour another."""
        predicted, _ = self.predictions(self._read(rows))
        return np.asarray(self._labels[predicted])

    def predict_proba(self, rows: Any) -> Floats:
        """Shape (rows, classes), in the order of `classes_`. Costs do not change them."""
        return self.probabilities(self._read(rows))[:, np.argsort(self._labels)]

    def explain(self, rows: Any) -> pd.DataFrame:
        """Each row's ``prediction``, a ``p_`` column per class, and the ``rule`` behind it."""
        self._must_be_readable("explain a prediction")
        explained = self.classify(self._read(rows), self._labels)
        return explained.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else explained

    def to_sql(self, dialect: str | None = None, score: object = None) -> str:
        """One expression that gives the class or, with ``score``, that label's probability.

        ``dialect`` is postgresql, sqlite, duckdb, mysql, sqlserver, bigquery or snowflake. None is
        standard SQL.
        """
        model = self._must_be_readable("be written as SQL")
        writer = Writer(dialect, self.schema, self.inputs)
        if score is None:
            return sql.decision(model, writer, self.classes, self.costs)
        return sql.probability(model, writer, self.classes.index(find_class(score, self.classes)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra classify` read."""
        file.write(Path(path).expanduser(), self.to_json())

    def probabilities(self, features: pd.DataFrame) -> Floats:
        """Return the probabilities of rows that the schema has read."""
        return np.concatenate([self.model.predict(each) for each in self._batches(features)])

    def predictions(self, features: pd.DataFrame) -> tuple[Ints, Floats]:
        """Return the number of each such row's class, and its probabilities."""
        predicted = []
        probabilities = []
        for inputs in self._batches(features):
            scores = self.model.predict(inputs)
            predicted.append(least_costly(self.model.weighed(inputs, scores), self.costs))
            probabilities.append(scores)
        return np.concatenate(predicted), np.concatenate(probabilities)

    def _batches(self, features: pd.DataFrame) -> Iterator[Inputs]:
        """Yield the rows as the model takes them, a few at a time so that memory stays bounded."""
        width = 1 if self.readable else sum(len(each.categories) + 1 for each in self.inputs)
        size = _CELLS_AT_ONCE // max(width, 100) + 1
        for start in range(0, max(len(features), 1), size):
            inputs = Inputs(features.iloc[start : start + size])
            for step in self.steps:
                inputs = step.apply(inputs)
            yield inputs

    def classify(self, features: pd.DataFrame, labels: NDArray[Any] | None = None) -> pd.DataFrame:
        """Return ``prediction``, a ``p_`` column per class and, if it is readable, ``rule``.

        ``labels`` stand in for the classes' names.
        """
        labels = np.array(self.classes, object) if labels is None else labels
        predicted, probabilities = self.predictions(features)
        frame = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in labels])
        frame.insert(0, "prediction", pd.Categorical.from_codes(predicted, labels))
        if self.readable:
            frame["rule"] = self.readable.reasons(features, predicted)
        return frame

    def printed(self, labels: NDArray[Any] | None = None) -> pd.DataFrame:
        labels = np.array(self.classes, object) if labels is None else labels
        return self._must_be_readable("be printed").printed(labels, self.costs)

    def to_json(self) -> str:
        content = {
            "format": file.FORMAT,
            "version": file.VERSION,
            "method": self.method,
            "target": self.target,
            "classes": self.classes,
            "class_rows": list(self.class_rows.values()),
            "costs": self.costs,
            "columns": self.schema.names,
            "schema": file.schema_keys(self.schema),
            "parameters": self.parameters,
            "inputs": [each.model_dump() for each in self.inputs],
            "steps": [file.part_keys(each) for each in self.steps],
            "model": file.part_keys(self.model),
        }
        if self.top:
            content["top"] = self.top
        if self.cures:
            content["checks"] = [each.dump() for each in self.cures]
        if self.text_labels and _typed(self.classes).dtype != object:
            content["text_labels"] = True
        return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        saved = file.File.parse(text)
        classifier = cls(
            method=saved.method,
            parameters=saved.parameters,
            model=saved.loaded_model(),
            inputs=tuple(saved.inputs),
            class_rows=dict(zip(saved.classes, saved.class_rows, strict=True)),
            schema=saved.loaded_schema(),
            costs=tuple(saved.costs),
            top=saved.top,
            steps=tuple(saved.steps),
            text_labels=saved.text_labels,
            cures=tuple(saved.checks),
        )
        classifier._check_parts()
        return classifier

    def __repr__(self) -> str:
        if self.readable:
            return f"Classifier for {self.target!r}\n{self.printed(self._labels).to_string()}"
        return f"Classifier for {self.target!r}: {self.method} on {listed(self.selected_features_)}"

    def _repr_html_(self) -> str | None:
        if not self.readable:
            return None
        frame = self.printed(self._labels)
        return str(frame.to_html(float_format="{:.3g}".format, classes=_NO_FORMULAS))

    def _check_parts(self) -> None:
        """Pass a row through the parts from a file, to see that they fit each other."""
        row = {
            each.name: [np.nan] if each.numeric else pd.Categorical(["?"]) for each in self.inputs
        }
        try:
            are_columns = len(row.keys() & self.schema.names) == len(self.inputs)
            require(are_columns, "a feature is not a column")
            [found] = self.probabilities(pd.DataFrame(row, [0]))
            require(len(found) == len(self.classes), "the model has other classes")
            require(found.min() >= 0 and abs(found.sum() - 1) < 1e-6, "it gives no probabilities")
        except (ValueError, LookupError) as error:
            raise file.damaged(error) from None

    def _must_be_readable(self, to: str) -> Readable:
        if self.readable is None:
            raise InputError(
                f"Only a table or a card of the data's own columns can {to}, and this model is "
                f"{self.method}. Train one with ",
                Option("method", "scorecard"),
                ".",
            )
        return self.readable

    def _printed_if(self, noun: str) -> pd.DataFrame:
        if self.readable is None or self.readable.noun != noun:
            raise AttributeError(f"A model of {self.method} has no {noun}_.")
        return self.printed(self._labels)

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object) if self.text_labels else _typed(self.classes)

    def _read(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, dict | pd.Series):
            raise InputError("Give the rows as a DataFrame. For one row: pd.DataFrame([row]).")
        read = Source(rows).all_rows(self.schema, Hints(every_row=True))
        unseen = (unseen_warning(*each) for each in self.schema.unseen(read.features).items())
        moved = DriftMonitor(self.inputs).add(read.features).warnings
        for warning in (*read.warnings, *unseen, *moved):
            warnings.warn(warning, stacklevel=3)
        return read.features


def load_model(path: str | os.PathLike[str]) -> Classifier:
    """Read a classifier file of this or any earlier release. Nothing in it is run."""
    with at(os.fspath(path)):
        return Classifier.from_json(file.read(Path(path).expanduser()))


def _typed(classes: tuple[str, ...]) -> NDArray[Any]:
    """Return the labels as Booleans, integers or floats, if that changes no spelling."""
    for parse in ("True".__eq__, np.int64, float):
        try:
            values = [parse(name) for name in classes]
        except (ValueError, OverflowError):
            continue
        if tuple(map(str, values)) == classes and np.isfinite(np.array(values)).all():
            return np.array(values)
    return np.array(classes, object)
