"""A connection to SQLite or PostgreSQL, and the few things in which the two differ."""

import copy
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from bdra_db import StoreError, UnavailableError

_PLANNING_LOCK = int.from_bytes(b"bdra")
_SQLITE_BUSY_SECONDS = 60
_ORPHANS = "PRAGMA foreign_key_check"
_READ_AHEAD = 2
_NO_TRANSACTION = {"isolation_level": "AUTOCOMMIT"}

Item = TypeVar("Item")
Value = TypeVar("Value")


class Database:
    """SQLite or PostgreSQL.

    A process that freezes inside a transaction loses its locks after ``patience`` seconds.
    """

    def __init__(self, url: str, *, patience: float = 600) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._engine = _sqlite(self.url) if self.is_sqlite else _postgresql(self.url)
        self._patience = f"idle_in_transaction_session_timeout = {math.ceil(1000 * patience)}"
        self.now: sa.ColumnElement[float] = sa.literal_column(
            "((julianday('now') - 2440587.5) * 86400.0)"
            if self.is_sqlite
            else "CAST(extract(epoch FROM statement_timestamp()) AS double precision)",
            sa.Double,
        )

    def __str__(self) -> str:
        """Return its address, without the password."""
        if self.is_sqlite:
            return str(self.url.database)
        return self.url.set(query={}).render_as_string(hide_password=True)

    @property
    def file(self) -> Path | None:
        return Path(str(self.url.database)).resolve() if self.is_sqlite else None

    def read(self) -> AbstractContextManager[sa.Connection]:
        """Begin a transaction that sees one moment of the database, and blocks nobody."""
        return self._begin(
            {"begin": "BEGIN"} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        )

    def write(self) -> AbstractContextManager[sa.Connection]:
        # SQLite fails at once, whatever its timeout, where a read has to become a write.
        return self._begin({"begin": "BEGIN IMMEDIATE"})

    def single(self, *, writes: bool = False) -> AbstractContextManager[sa.Connection]:
        """Connect for one statement, which PostgreSQL runs with no BEGIN and COMMIT around it."""
        if self.is_sqlite:
            return self.write() if writes else self.read()
        return self._begin(_NO_TRANSACTION)

    @contextmanager
    def plan(self) -> Iterator[sa.Connection]:
        """Begin a write during which nobody else submits, deletes or migrates."""
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_PLANNING_LOCK)))
            yield connection

    @contextmanager
    def restructure(self) -> Iterator[sa.Connection]:
        """Begin a `plan` in which tables may be altered.

        SQLite alters a table by copying it and dropping the original, which would cascade to every
        row that refers to it. So its foreign keys are checked at the end instead.
        """
        unguarded = copy.copy(self)
        if self.is_sqlite:
            unguarded._engine = _sqlite(self.url, foreign_keys=False)
        with closing(unguarded), unguarded.plan() as connection:
            yield connection
            row = connection.exec_driver_sql(_ORPHANS).first() if self.is_sqlite else None
            if row:
                raise StoreError(
                    f"Migrating {self} would leave rows of {row[0]} without theirs in {row[2]}. "
                    "It has not been changed."
                )

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """Return an insert that can be told what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def columns_of(self, query: sa.Select[Any]) -> list[Sequence[Any]]:
        """Return a query's columns, or none if it has no rows. PostgreSQL sends binary arrays."""
        if self.is_sqlite:
            with self.single() as connection:
                return [*zip(*connection.execute(query).all(), strict=True)]
        # With no type, SQLAlchemy does not visit every item.
        arrays = (sa.func.array_agg(c, type_=sa.types.NullType) for c in query.subquery().c)
        return [each for each in self.rows_in_binary(sa.select(*arrays))[0] if each]

    def rows_in_binary(self, query: sa.Executable) -> Sequence[sa.Row[Any]]:
        """Return a query's rows, which PostgreSQL sends in its binary format."""
        with self.single() as connection:
            sa.event.listen(connection, "before_cursor_execute", _in_binary)
            return connection.execute(query).all()

    def map(self, read: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
        """Yield ``read`` of each item. PostgreSQL reads two items ahead of the caller."""
        if self.is_sqlite:  # It runs in this process, where threads would only take turns.
            yield from map(read, items)
            return
        from multiprocessing.pool import AsyncResult, ThreadPool  # Most commands never need it.

        # An executor's threads are waited for, so Ctrl-C would hang on a query that is blocked.
        with ThreadPool(_READ_AHEAD) as threads:
            begun: deque[AsyncResult[Value]] = deque()
            for item in items:
                begun.append(threads.apply_async(read, [item]))
                if len(begun) > _READ_AHEAD:
                    yield begun.popleft().get()
            yield from (each.get() for each in begun)

    def use_write_ahead_log(self) -> None:
        """Let SQLite's readers and its writer work at once. The file remembers it."""
        if self.is_sqlite:
            with self._begin({"begin": "PRAGMA journal_mode = WAL"}):
                pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _begin(self, options: dict[str, Any]) -> Iterator[sa.Connection]:
        try:
            with (
                self._engine.connect().execution_options(**options) as connection,
                connection.begin(),
            ):
                if not self.is_sqlite and options != _NO_TRANSACTION:
                    # A pooler gives each transaction any session, so none can keep a setting.
                    connection.exec_driver_sql(f"SET LOCAL {self._patience}")
                yield connection
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            if isinstance(error, sa.exc.OperationalError) or error.connection_invalidated:
                raise UnavailableError(f"The database {self} cannot be used now: {cause}") from None
            if type(error) is sa.exc.DatabaseError:
                raise StoreError(f"{self} cannot be read: {cause}. Check BDRA_DB.") from None
            raise


def _in_binary(_: sa.Connection, cursor: Any, *__: object) -> None:
    from psycopg.pq import Format

    cursor.format = Format.BINARY


def _parse(text: str) -> sa.URL:
    example = "such as sqlite:///bdra.db or postgresql+psycopg://user:password@host/bdra"
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise StoreError(f"BDRA_DB must be a database URL, {example}.") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        if text.count("@") > 1:  # Part of the password would pass for the host, and be shown.
            raise StoreError("BDRA_DB has more than one @. Write one in a password as %40.")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise StoreError(f"BDRA_DB must name a SQLite file or a PostgreSQL database, {example}.")
    return url


def _sqlite(url: sa.URL, *, foreign_keys: bool = True) -> sa.Engine:
    engine = sa.create_engine(url, connect_args={"timeout": _SQLITE_BUSY_SECONDS})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # The driver would choose its own kind of BEGIN.
        connection.execute(f"PRAGMA foreign_keys = {foreign_keys}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql(connection.get_execution_options()["begin"]).close()

    return engine


def _postgresql(url: sa.URL) -> sa.Engine:
    # Without these, a server whose machine has vanished is waited for for hours.
    options: dict[str, Any] = {
        "connect_timeout": 10,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        "tcp_user_timeout": 30_000,
    }
    unset = {name: value for name, value in options.items() if name not in url.query}
    unset["prepare_threshold"] = None  # A pooler's next session would not have the statement.
    return sa.create_engine(url, connect_args=unset, hide_parameters=True)
