"""Values of any size. A row holds a value's first piece, and a table beside it holds the rest.

PostgreSQL cannot send a value of over 537 MB as text, which is how pg_dump asks for it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from bdra_db.database import Database
from bdra_db.schema import LATER_PIECES

PIECE_BYTES = 32_000_000

Row = Mapping[Any, Any]
"""A row's values by their columns' names, with its primary key among them."""


def may_go_on(value: bytes | None) -> bool:
    """Tell from a value, or from its first piece, whether it can have later ones."""
    return value is not None and len(value) >= PIECE_BYTES


def first(value: bytes | None) -> bytes | None:
    return value and value[:PIECE_BYTES]


def write_rest(connection: sa.Connection, column: sa.Column[bytes], row: Row) -> None:
    """Store what follows the first piece of a row's value."""
    value = row[column.name]
    if not may_go_on(value):
        return
    later = LATER_PIECES[column]
    key = _key(column, row)
    connection.execute(later.delete().filter_by(**key))
    for number, start in enumerate(range(PIECE_BYTES, len(value), PIECE_BYTES), 1):
        piece = {"number": number, "content": value[start : start + PIECE_BYTES]}
        connection.execute(later.insert(), key | piece)


def insert_new(
    db: Database, connection: sa.Connection, table: sa.Table, rows: Sequence[Row]
) -> None:
    """Insert rows in their order. One whose key is stored already changes nothing."""
    insert = db.insert(table).on_conflict_do_nothing()
    columns = [column for column in LATER_PIECES if column.table is table]
    if not any(may_go_on(row[column.name]) for row in rows for column in columns):
        connection.execute(insert, rows)
        return
    for row in rows:
        firsts = {column.name: first(row[column.name]) for column in columns}
        if connection.execute(insert.returning(*table.primary_key), {**row, **firsts}).first():
            for column in columns:
                write_rest(connection, column, row)


def whole(connection: sa.Connection, column: sa.Column[bytes], row: Row) -> bytes:
    """Return a value, given a row that has its first piece."""
    later = LATER_PIECES[column]
    query = sa.select(later.c.content).filter_by(**_key(column, row))
    found = [row[column.name]]
    while piece := connection.scalar(query.filter_by(number=len(found))):
        found.append(piece)
    return b"".join(found)


def read(
    connection: sa.Connection, column: sa.Column[bytes], *which: sa.ColumnElement[bool]
) -> bytes | None:
    """Return the value of one row, or None if there is no such row or it has no value."""
    query = sa.select(*column.table.primary_key, column).where(*which, column.is_not(None))
    row = connection.execute(query).mappings().first()
    return None if row is None else whole(connection, column, row)


def length(column: sa.Column[bytes]) -> sa.ColumnElement[int]:
    """Return a whole value's bytes, for a query of its table."""
    later = LATER_PIECES[column]
    its = [later.c[key.name] == key for key in column.table.primary_key]
    rest = sa.select(sa.func.sum(sa.func.length(later.c.content))).where(*its)
    return sa.func.length(column) + sa.func.coalesce(rest.scalar_subquery(), 0)


def _key(column: sa.Column[bytes], row: Row) -> dict[str, Any]:
    return {key.name: row[key.name] for key in column.table.primary_key}
