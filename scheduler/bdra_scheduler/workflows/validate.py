"""Does a saved model still do what was promised? Large data is read a shard at a time."""

import hashlib
import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data import weights
from bdra.errors import InputError, at
from bdra.evaluation import promising
from bdra.evaluation.validation import Validation, Validator
from bdra.evaluation.validation.recalibration import recalibrated
from bdra.messages import Option
from bdra.methods.method import Adjustment
from bdra.models import file
from bdra.models.making import AnyTrained
from bdra.reading import typed
from bdra.reading.schema import Column, Rows
from bdra.reading.source import Source
from bdra_scheduler.options import Options
from bdra_scheduler.workflows import classify
from bdra_scheduler.workflows.observer import Listener


class Recalibrated(NamedTuple):
    change: Adjustment
    after: Validation
    """Of the new model on the same rows, held to the old promise."""


@dataclass(frozen=True)
class Validated:
    found: Validation
    source: str
    recalibrated: Recalibrated | None

    @property
    def digest(self) -> str:
        """Of the model, as `save` writes it."""
        return hashlib.sha256(self.found.trained.to_json().encode()).hexdigest()


def validate(trained: AnyTrained, table: Any, options: Options, observer: Listener) -> Validated:
    if options.weight is not None and options.count is not None:
        raise InputError("Give ", Option("weight"), " or ", Option("count"), ", not both.")
    if options.save:
        file.check_writable(options.save)
    found = _judged(trained, table, options, observer)
    name = Source(table).name
    if not options.save:
        return Validated(found, name, None)
    try:
        model, change = recalibrated(found)
    except InputError as error:
        raise InputError(
            error.message, " For the verdict, leave out ", Option("save"), "."
        ) from None
    ungrouped = options.model_copy(update={"by": None})
    after = _judged(replace(model, promise=trained.promise), table, ungrouped, _Silent())
    assert after.tally
    metric = trained.promise.metric if trained.promise else model.predicts.error_metric
    promising.promised(model, metric, after.tally.metrics[metric], after.sample).save(options.save)
    return Validated(found, name, Recalibrated(change, after))


def _judged(trained: AnyTrained, table: Any, options: Options, observer: Listener) -> Validation:
    weight = options.count if options.weight is None else options.weight
    beside = [each for each in (options.by, weight) if each is not None]
    validator = Validator(trained, weights_are_counts=options.count is not None or weight is None)
    columns = _OtherColumns(observer)
    keeping = options.model_copy(update={"keep": beside})
    for rows in classify.read(trained, table, keeping, observer, to_judge=True):
        if len(rows.kept.columns) != len(beside):
            raise InputError("Give one column each to ", Option("by"), " and for the weights.")
        names = rows.kept.columns
        by = None if options.by is None else columns.read(rows, names[0])
        given = rows.weights if weight is None else _as_weights(columns.read(rows, names[-1]))
        validator.add(rows.features, rows.labels, by, given)
    with at(Source(table).name):
        return validator.result()


class _Silent:
    """For a second reading of the rows, which has nothing new to say."""

    def note(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


class _OtherColumns:
    """Reads columns that the model may not know. The first shard with values says what they are."""

    def __init__(self, observer: Listener) -> None:
        self._observer = observer
        self._known: dict[str, Column] = {}

    def read(self, rows: Rows, name: str) -> pd.Series:
        if name in rows.features:
            return rows.features[name]
        texts = rows.kept[[name]]
        with warnings.catch_warnings(record=True, action="always") as caught:
            if name in self._known:
                column = self._known[name]
                values = typed.read(texts, [column])[name]
            else:
                [column], frame = typed.infer(texts)
                values = frame[name]
        for each in caught if name not in self._known else ():
            self._observer.warn(str(each.message))
        if column.kind == "categories":  # So that later shards are spelled as earlier ones were.
            seen = {*column.categories, *values.cat.categories}
            column = column.model_copy(update={"categories": tuple(sorted(seen))})
        if values.notna().any():
            self._known[name] = column
        return values


def _as_weights(column: pd.Series) -> Floats:
    if column.dtype != float or not weights.is_weight(column.to_numpy()).all():
        raise InputError(f"Every row needs a number of 0 or more in {column.name!r}.")
    return np.asarray(column)
