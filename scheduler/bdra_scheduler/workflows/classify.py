"""Apply a saved classifier to new rows. Large data comes out a shard at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.methods.adrs.method import reduce
from bdra.methods.adrs.table import Table
from bdra.models.classifier import Classifier, load_model
from bdra.reading.cells import Hints
from bdra.reading.files import naming
from bdra.reading.schema import Rows
from bdra.reading.source import Source, hints_of
from bdra_scheduler.analysis.classified import Classified
from bdra_scheduler.workflows.observer import Observer


@dataclass(frozen=True)
class NewRows:
    place: str
    keep: Sequence[str | int] = ()
    """The columns to copy to the output."""
    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    transpose: bool = False

    @property
    def hints(self) -> Hints:
        return hints_of(self.sheet, self.header, self.encoding, self.decimal, self.transpose)


def classify(
    model: Path, new: NewRows, observer: Observer
) -> tuple[Iterator[pd.DataFrame], Classified]:
    """Return the predictions, and a record of them that is whole once they have all been taken."""
    classifier = load_model(model)
    classified = Classified(classifier)

    def predictions(rows: Rows) -> pd.DataFrame:
        explained = classifier.classify(rows.features)
        frame = _beside(rows.kept, explained)
        frame.insert(0, "row", np.arange(len(frame)) + classified.rows + 1)
        classified.add(rows, explained)
        return frame

    return map(predictions, _read(classifier, new, observer)), classified


def keeping_all(model: Path, new: NewRows) -> NewRows:
    """Return the same rows, with each of their columns copied to the output."""
    source = Source(new.place)
    hints = load_model(model).schema.hints(new.hints)
    with naming(source.name):
        [first, *_] = source.whole(hints) if hints.transpose else source.head(hints)
    return replace(new, keep=range(1, len(first.columns) + 1))


def transform(model: Path, new: NewRows, output: str, observer: Observer) -> Iterator[pd.DataFrame]:
    classifier = load_model(model)
    table = classifier.readable
    if output != "select" and not isinstance(table, Table):
        raise InputError(
            f"Only an ADRS table has levels, and this model is {classifier.method}. Use "
            "--output select."
        )
    if not classifier.selected_features_:
        observer.warn("The classifier keeps no feature.")
    for rows in _read(classifier, new, observer):
        features = rows.features
        if isinstance(table, Table):
            features = reduce(table.features, features, output)
        yield _beside(rows.kept, pd.concat([features, rows.labels], axis=1))


def _read(classifier: Classifier, new: NewRows, observer: Observer) -> Iterator[Rows]:
    source = Source(new.place)
    told: set[str] = set()
    for rows in source.rows(classifier.schema, new.hints, new.keep):
        warnings = (*source.warnings, *rows.warnings)
        for tell, texts in ((observer.note, rows.notes), (observer.warn, warnings)):
            for text in texts:
                if text not in told:
                    tell(text)
                    told.add(text)
        yield rows


def _beside(kept: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    clashes = {name: f"{name} (kept)" for name in kept if name in [*results, "row"]}
    return pd.concat([kept.rename(columns=clashes), results], axis=1)
