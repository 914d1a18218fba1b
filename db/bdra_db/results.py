"""Read stored results."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from bdra_db.database import Database
from bdra_db.schema import results

_BATCH = 10_000


def read(
    db: Database, series: str, iterations: int, columns: Sequence[str]
) -> Iterator[sa.Row[Any]]:
    """The first ``iterations`` results of a series that are stored, in order.

    They come a batch at a time, with no transaction left open while the caller works.
    """
    query = sa.select(*(results.c[name] for name in columns)).where(results.c.series == series)
    for start in range(0, iterations, _BATCH):
        batch = results.c.iteration.between(start, min(start + _BATCH, iterations) - 1)
        with db.read() as connection:
            rows = connection.execute(query.where(batch).order_by(results.c.iteration)).all()
        yield from rows
