"""A data set's bytes, stored in pieces of a size that any client can fetch."""

import sqlalchemy as sa

from bdra_db.schema import datasets, job_datasets, later_pieces

PIECE_BYTES = 32_000_000


def exist(connection: sa.Connection, digest: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(datasets.c.digest == digest))))


def write(connection: sa.Connection, digest: str, content: bytes) -> None:
    connection.execute(datasets.insert(), {"digest": digest, "parquet": content[:PIECE_BYTES]})
    for number, start in enumerate(range(PIECE_BYTES, len(content), PIECE_BYTES), 1):
        piece = {"number": number, "content": content[start : start + PIECE_BYTES]}
        connection.execute(later_pieces.insert(), {"digest": digest, **piece})


def read(connection: sa.Connection, digest: str) -> bytes:
    first = sa.select(datasets.c.parquet).where(datasets.c.digest == digest)
    found = [connection.execute(first).scalar_one()]
    later = sa.select(later_pieces.c.content).where(later_pieces.c.digest == digest)
    while piece := connection.scalar(later.where(later_pieces.c.number == len(found))):
        found.append(piece)
    return b"".join(found)


def size(connection: sa.Connection, job_id: int) -> int:
    """Of all the job's data sets."""
    sums = (
        sa.select(sa.func.sum(sa.func.length(content))).where(
            content.table.c.digest.in_(_held_by(job_id))
        )
        for content in (datasets.c.parquet, later_pieces.c.content)
    )
    return sum(connection.scalar(each) or 0 for each in sums)


def _held_by(job_id: int) -> sa.Select[str]:
    return sa.select(job_datasets.c.digest).where(job_datasets.c.job_id == job_id)
