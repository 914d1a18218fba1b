"""A sweep's stored results as tables, a batch at a time."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.data.target import Values
from bdra.evaluation.predictions import Predictions
from bdra_db.database import Database
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning.plan import Plan

_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("dataset", "preprocessor", "model"), "string"),
        **dict.fromkeys(("config", "iteration", "n_train", "n_test"), "int64"),
        **{"error": "double", "n_features": "int64", "epochs": "int64", "diverged": "bool"},
        **dict.fromkeys(("preprocess_seconds", "train_seconds"), "double"),
        **dict.fromkeys(("backend", "device", "version"), "string"),
    }
)
_KEYS = _SCHEMA.names[:4]
_COLUMNS = _SCHEMA.names[4:]
_BATCH = 10_000


def results(db: Database, plan: Plan) -> Iterator[pd.DataFrame]:
    """Yield a row per result. ``config`` counts a model's configurations from 0."""
    yield pd.DataFrame(columns=_KEYS + _COLUMNS)
    held: list[pa.Table] = []
    n_held = 0
    for tables in db.map(lambda each: [*_tables(*each)], _series(db, plan)):
        held += tables
        n_held += sum(map(len, tables))
        if n_held >= _BATCH:
            yield _frame(held)
            held = []
            n_held = 0
    if held:
        yield _frame(held)


def _tables(keys: tuple[str | int, ...], stored: StoredResults, series: str) -> Iterator[pa.Table]:
    for batch in stored.read_by_column(series, _COLUMNS):
        size = len(batch["iteration"])
        named = {name: pa.repeat(key, size) for name, key in zip(_KEYS, keys, strict=True)}
        yield pa.table(named | batch, schema=_SCHEMA)


def _frame(tables: list[pa.Table]) -> pd.DataFrame:
    frame: pd.DataFrame = pa.concat_tables(tables).to_pandas()
    return frame.astype({"epochs": "Int64"})


def predictions(db: Database, plan: Plan) -> Iterator[pd.DataFrame]:
    """Yield a row per result and test row. ``row`` counts the data set's labelled rows from 1."""
    classes = dict.fromkeys(f"score_{name}" for data in plan.datasets for name in data.classes)
    columns = [*_KEYS, "iteration", "row", "label", "prediction", *classes]
    yield pd.DataFrame(columns=columns)
    for keys, stored, series in _series(db, plan):
        names = list(stored.about.classes)
        parts = stored.tested(series)
        while batch := list(islice(parts, 1 + _BATCH // stored.about.test_rows)):
            iterations, rows, each_split = zip(*batch, strict=True)
            tested = Predictions.joined(each_split)
            frame = pd.DataFrame(tested.scores, columns=[f"score_{n}" for n in names])
            yield frame.assign(
                **dict(zip(_KEYS, keys, strict=True)),
                iteration=np.repeat(iterations, [len(each) for each in rows]),
                row=np.concatenate(rows) + 1,
                label=_as_written(tested.truth, names),
                prediction=_as_written(tested.predicted, names),
            ).reindex(columns=columns)


def _as_written(values: Values, classes: list[str]) -> pd.Categorical | Values:
    return pd.Categorical.from_codes(values, classes) if classes else values


def _series(db: Database, plan: Plan) -> Iterator[tuple[tuple[str | int, ...], StoredResults, str]]:
    for data in plan.datasets:
        stored = StoredResults(db, plan, data)
        for method in plan.all_methods:
            for config, series in enumerate(plan.series(data, method)):
                keys = data.name, method.preprocessor.name, method.model.name, config
                yield keys, stored, series
