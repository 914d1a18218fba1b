"""Whether the database's disk is full. Reading still works then, so nothing else shows it."""

import contextlib
import shutil

import sqlalchemy as sa

from bdra_db.database import Database

_PROBE_BYTES = 1_000_000
_ROW_BYTES = 32
_DISK_FULL = "53100"


def complaint(db: Database) -> str | None:
    if not (shutil.disk_usage(db.file.parent).free < _PROBE_BYTES if db.file else _refuses(db)):
        return None
    return (
        f"The disk of the database {db} is full, so no result can be stored. Make room on it. "
        "Workers keep their finished tasks until then."
    )


def _refuses(db: Database) -> bool:
    """SQL cannot ask for a disk's free space, so this writes a table and takes it back."""
    rows = _PROBE_BYTES // _ROW_BYTES
    probe = sa.text(f"CREATE TEMPORARY TABLE probe AS SELECT generate_series(1, {rows})")
    with db.write() as connection, contextlib.closing(connection):
        try:
            connection.execute(probe)
        except sa.exc.DBAPIError as error:  # A user who may only read cannot tell.
            return getattr(error.orig, "sqlstate", None) == _DISK_FULL
    return False
