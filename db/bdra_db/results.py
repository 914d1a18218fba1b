"""Read stored results, and keep the models that a report shows beside them."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from bdra_db import UnavailableError, pieces
from bdra_db.database import Database
from bdra_db.schema import models, results

_BATCH = 10_000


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
