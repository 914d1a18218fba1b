"""Bring a database's tables to this release's version, or say why that cannot be done."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from bdra_db import StoreError
from bdra_db.database import Database
from bdra_db.schema import REVISION, VERSION_TABLE, metadata

SCRIPTS = "bdra_db:migrations"


def revision(db: Database) -> str | None:
    """Return the tables' version, or None if there are none yet."""
    with db.read() as connection:
        names = set(sa.inspect(connection).get_table_names())
        if VERSION_TABLE in names:
            return str(connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")))
    if clash := sorted(names & set(metadata.tables)):
        raise StoreError(
            f"{db} has another program's table {clash[0]!r}. Give bdra a database of its own."
        )
    return None


def upgrade(db: Database) -> None:
    """Migrate in one transaction. A database of a newer release is refused untouched."""
    if _is_current(db):
        return
    from alembic import command, config

    settings = config.Config()
    settings.set_main_option("script_location", SCRIPTS)
    with db.restructure() as connection, _keeping_ids(connection):
        settings.attributes["connection"] = connection
        command.upgrade(settings, "head")
    db.use_write_ahead_log()


def ensure_current(db: Database) -> None:
    """Migrate a SQLite file, or refuse an outdated server, whose operator decides when to."""
    if db.is_sqlite:
        upgrade(db)
    elif not _is_current(db):
        raise StoreError(f"{db} does not have this release's tables yet. Run `bdra migrate`.")


def _is_current(db: Database) -> bool:
    found = revision(db)
    if found is not None and found > REVISION:
        raise StoreError(
            f"{db} was written by a newer bdra: its tables are version {found}, and this release "
            f"knows up to {REVISION}. Upgrade bdra. The database has not been changed."
        )
    return found == REVISION


@contextmanager
def _keeping_ids(connection: sa.Connection) -> Iterator[None]:
    """Restore SQLite's id counters. Its copy of an altered table would reuse deleted rows' ids."""
    counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
    has_counters = sa.inspect(connection).has_table(counters.name)
    before = connection.execute(counters.select()).all() if has_counters else []
    yield
    for name, last in before:
        its = counters.update().where(counters.c.name == name)
        if not connection.execute(its.values(seq=sa.func.max(counters.c.seq, last))).rowcount:
            connection.execute(counters.insert().values(name=name, seq=last))
