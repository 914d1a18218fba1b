"""Apply a saved model to new rows. Large data comes out a shard at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.messages import Option
from bdra.methods.adrs.method import reduce
from bdra.methods.adrs.table import Table
from bdra.models.making import AnyTrained, load_model
from bdra.reading.cells import Hints
from bdra.reading.files import naming
from bdra.reading.schema import Rows
from bdra.reading.source import Source
from bdra_scheduler.analysis.predicted import PredictedRows
from bdra_scheduler.options import Options
from bdra_scheduler.workflows.observer import Listener


def classify(
    model: Path, table: str, options: Options, observer: Listener
) -> tuple[Iterator[pd.DataFrame], PredictedRows]:
    """Return the predictions, and a record of them that is whole once they have all been taken."""
    trained = load_model(model)
    predicted = PredictedRows(trained)

    def predictions(rows: Rows) -> pd.DataFrame:
        explained = trained.apply(rows.features, options.reasons or 0)
        frame = _beside(rows.kept, explained)
        frame.insert(0, "row", np.arange(len(frame)) + predicted.rows + 1)
        predicted.add(rows, explained)
        return frame

    return map(predictions, read(trained, table, options, observer)), predicted


def keeping_all(model: Path, table: str, options: Options) -> Options:
    """Return the options with each of the table's columns copied to the output."""
    source = Source(table)
    hints = load_model(model).schema.hints(_hints(options))
    with naming(source.name):
        [first, *_] = source.whole(hints) if hints.transpose else source.head(hints)
    return options.model_copy(update={"keep": [*range(1, len(first.columns) + 1)]})


def transform(
    model: Path, table: str, options: Options, observer: Listener
) -> Iterator[pd.DataFrame]:
    trained = load_model(model)
    readable = trained.readable
    if options.output != "select" and not isinstance(readable, Table):
        raise InputError(
            f"Only an ADRS table has levels, and this model is {trained.method}. Use ",
            Option("output", "select"),
            ".",
        )
    if not trained.selected_features_:
        observer.warn("The model keeps no feature.")
    n_rows = 0
    for rows in read(trained, table, options, observer):
        features = rows.features
        if isinstance(readable, Table) and options.output != "select":
            features = reduce(readable.features, trained.with_derived(features), options.output)
        frame = _beside(rows.kept, pd.concat([features, rows.labels], axis=1))
        if frame.columns.empty:  # A row needs a cell to be written.
            frame["row"] = np.arange(len(frame)) + n_rows + 1
        n_rows += len(frame)
        yield frame


def read(
    trained: AnyTrained, table: Any, options: Options, observer: Listener, *, to_judge: bool = False
) -> Iterator[Rows]:
    """Yield the rows a shard at a time, and pass on once what reading has to say.

    ``to_judge`` reads them as training does: empty rows are skipped, and a bad target is refused.
    """
    source = Source(table)
    told: set[str] = set()
    hints = options.hints if to_judge else _hints(options)
    for rows in source.rows(trained.schema, hints, options.keep):
        warnings = (*source.warnings, *rows.warnings)
        for tell, texts in ((observer.note, rows.notes), (observer.warn, warnings)):
            for text in texts:
                if text not in told:
                    tell(text)
                    told.add(text)
        yield rows


def _hints(options: Options) -> Hints:
    return options.hints.model_copy(update={"every_row": True})


def _beside(kept: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    clashes = {name: f"{name} (kept)" for name in kept if name in [*results, "row"]}
    return pd.concat([kept.rename(columns=clashes), results], axis=1)
