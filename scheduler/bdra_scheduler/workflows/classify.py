"""Apply a saved classifier to new rows. Large data comes out a shard at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdra.adrs import outputs, rules
from bdra.errors import InputError
from bdra.large import schema, shards
from bdra.models.classifier import Classifier, load_model
from bdra.reading import Cases, read_cases
from bdra.reading.cases import cases_of
from bdra.reading.source import NoRowsError
from bdra_scheduler.analysis.classified import Classified
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer


@dataclass(frozen=True)
class NewRows:
    place: str
    keep: Sequence[str] = ()
    """The columns to copy to the output."""
    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None


def classify(
    model: Path, rows: NewRows, observer: Observer
) -> tuple[Iterator[pd.DataFrame], Classified]:
    """The predictions, and a record of them that is whole once they have all been taken."""
    classifier = load_model(model)
    classified, classes = Classified(classifier), np.array(classifier.classes, object)

    def predictions(cases: Cases) -> pd.DataFrame:
        explained = rules.explain(classifier.table, classes, cases.features)
        frame = _beside(cases.text, explained)
        frame.insert(0, "row", np.arange(len(frame)) + classified.rows + 1)
        classified.add(cases, explained)
        return frame

    return map(predictions, _cases(classifier, rows, observer)), classified


def transform(
    model: Path, rows: NewRows, output: str, observer: Observer
) -> Iterator[pd.DataFrame]:
    classifier = load_model(model)
    if not classifier.table.features:
        observer.warn("The classifier keeps no feature.")
    for cases in _cases(classifier, rows, observer):
        features = outputs.reduce(classifier.table, cases.features, output)
        yield _beside(cases.text, pd.concat([features, cases.labels], axis=1))


def _cases(classifier: Classifier, rows: NewRows, observer: Observer) -> Iterator[Cases]:
    types = classifier.feature_types
    asked: dict[str, Any] = {
        "columns": classifier.columns,
        "text": rows.keep,
        "target": classifier.target,
    }
    if not shards.is_large(rows.place):
        cases = read_cases(
            rows.place, types, **asked, sheet=rows.sheet, header=rows.header, encoding=rows.encoding
        )
        for note in cases.notes:
            observer.note(note)
        yield cases
        return
    labelled: set[bool] = set()
    numerals: dict[str, tuple[str, str]] = {}
    for shard in sharded.find(rows.place, observer):
        with schema.opened(shard, rows.header, rows.encoding, classifier.columns) as source:
            source.numerals = numerals  # Later shards are read as the first was.
            try:
                cases = cases_of(source, types, **asked)
            except NoRowsError:
                continue
            for name in source.names:
                numerals.setdefault(name, (source.decimal_mark, ""))
            labelled.add(cases.labels is not None)
            if len(labelled) > 1:
                raise InputError(f"only some of the files have the column {classifier.target!r}.")
        yield cases


def _beside(kept: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    clashes = {name: f"{name} (kept)" for name in kept if name in [*results, "row"]}
    return pd.concat([kept.rename(columns=clashes), results], axis=1)
