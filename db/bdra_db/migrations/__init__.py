"""The steps from each version of the tables to the next. `make migration` starts a new one."""

from contextlib import AbstractContextManager

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations


def altering(table: str) -> AbstractContextManager[BatchOperations]:
    """Alter a table in either database. SQLite copies it, and must be told of AUTOINCREMENT."""
    connection = op.get_bind()
    counts_ids = False
    if connection.dialect.name == "sqlite":
        definition = sa.text("SELECT sql FROM sqlite_master WHERE name = :table")
        counts_ids = "AUTOINCREMENT" in connection.scalar(definition, {"table": table})
    return op.batch_alter_table(table, table_kwargs={"sqlite_autoincrement": counts_ids})
