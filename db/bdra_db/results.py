"""Read stored results, and keep the models that a report shows beside them."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from bdra_db import UnavailableError, pieces
from bdra_db.database import Database
from bdra_db.schema import models, results

_BATCH = 10_000
# An array of doubles with one dimension and no nulls, as PostgreSQL's `array_send` writes it.
_ARRAY_HEADER = 20
_ITEM = np.dtype([("length", ">i4"), ("value", ">f8")])


class Group(NamedTuple):
    key: tuple[Any, ...]
    numbers: NDArray[np.float64]
    """Shape (columns, results)."""
    documents: list[Counter[str]]
    """For each JSON column, how often each text occurs."""


def read(
    db: Database, series: str, iterations: int, columns: Sequence[str]
) -> Iterator[sa.Row[Any]]:
    """Yield those of a series' first ``iterations`` results that are stored, in order.

    They come a batch at a time, with no transaction left open while the caller works.
    """
    for query in _batches(series, iterations, [results.c[name] for name in columns]):
        with db.read() as connection:
            rows = connection.execute(query).all()
        yield from rows


def predictions(db: Database, series: str, iterations: int) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield the iteration, the predictions and the scores of each result that `read` gives."""
    columns = results.c.predictions, results.c.scores
    for row in read(db, series, iterations, ["iteration", "predictions", "scores"]):
        predicted, scores = row.predictions, row.scores
        if pieces.may_go_on(predicted) or pieces.may_go_on(scores):
            its = results.c.series == series, results.c.iteration == row.iteration
            with db.read() as connection:  # All pieces of one moment, as it may be being deleted.
                predicted, scores = (pieces.read(connection, each, *its) for each in columns)
        if predicted is not None and scores is not None:
            yield row.iteration, predicted, scores


def read_by_column(
    db: Database, series: str, iterations: int, columns: Sequence[str]
) -> Iterator[dict[str, Sequence[Any]]]:
    """Yield what `read` does, several times as fast: each batch as columns, with JSON as text."""
    chosen = [
        sa.cast(column, sa.Text).label(column.name) if isinstance(column.type, sa.JSON) else column
        for column in (results.c[name] for name in columns)
    ]
    for query in _batches(series, iterations, chosen):
        if batch := db.columns_of(query):
            yield dict(zip(columns, batch, strict=True))


def read_grouped(
    db: Database,
    series: str,
    iterations: int,
    *,
    by: Sequence[str],
    numbers: Sequence[str],
    documents: Sequence[str],
) -> Iterator[Group]:
    """Yield the results that `read` does, in groups with the same texts in the columns ``by``.

    PostgreSQL groups them, and sends the numbers as bytes: no value becomes a Python object.
    """
    keys = [results.c[name] for name in by]
    floats = [sa.cast(sa.cast(results.c[name], _via(name)), sa.Double) for name in numbers]
    texts = [sa.func.coalesce(sa.cast(results.c[name], sa.Text), "null") for name in documents]
    if db.is_sqlite:
        for query in _batches(series, iterations, [*keys, *floats, *texts]):
            with db.read() as connection:
                rows = connection.execute(query).all()
            for key, alike in groupby(rows, lambda row: row[: len(by)]):
                columns = list(zip(*alike, strict=True))[len(by) :]
                counts = list(map(Counter, columns[len(numbers) :]))
                yield Group(tuple(key), np.array(columns[: len(numbers)]), counts)
        return
    arrays = [sa.func.array_send(sa.func.array_agg(each)) for each in floats]
    # JSON that Python wrote is on one line.
    lines = [sa.func.string_agg(each, "\n") for each in texts]
    for query in _batches(series, iterations, [*keys, *arrays, *lines]):
        for row in db.rows_in_binary(query.order_by(None).group_by(*keys)):
            sent = row[len(by) : -len(documents)]
            values = [np.frombuffer(each, _ITEM, offset=_ARRAY_HEADER)["value"] for each in sent]
            counts = [Counter(each.split("\n")) for each in row[-len(documents) :]]
            yield Group(tuple(row[: len(by)]), np.array(values, float), counts)


def _via(name: str) -> type[sa.types.TypeEngine[Any]]:
    """PostgreSQL makes a float of a Boolean only by way of an integer."""
    return sa.Integer if isinstance(results.c[name].type, sa.Boolean) else sa.Double


def model(db: Database, series: str, name: str) -> bytes | None:
    query = sa.select(models.c.file).filter_by(series=series, name=name)
    with db.read() as connection:
        file = connection.scalar(query)
    return None if file is None else bytes(file)


def keep_model(db: Database, series: str, name: str, file: bytes) -> None:
    """Store a model, unless it is huge or this user may only read. It can be fitted again."""
    if len(file) > pieces.PIECE_BYTES:
        return
    insert = db.insert(models).values(series=series, name=name, file=file)
    with contextlib.suppress(UnavailableError, sa.exc.DBAPIError), db.write() as connection:
        connection.execute(insert.on_conflict_do_nothing())


def _batches(
    series: str, iterations: int, columns: Sequence[sa.ColumnElement[Any]]
) -> Iterator[sa.Select[Any]]:
    query = sa.select(*columns).where(results.c.series == series).order_by(results.c.iteration)
    for start in range(0, iterations, _BATCH):
        yield query.where(results.c.iteration.between(start, min(start + _BATCH, iterations) - 1))
