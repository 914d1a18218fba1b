import contextlib
import sqlite3

import duckdb
import pytest
from sqlglot import exp

TYPES = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN", "O": "TEXT", "M": "TIMESTAMP"}
IGNORING_CASE = (
    "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
)


@pytest.fixture(scope="session")
def shared_database(postgres):
    """No test commits to it."""
    return postgres.new_database().replace("+psycopg", "")


def connect(name, request):
    """Each but MySQL, whose default does that, has the collation `nocase`."""
    if name == "mysql":
        return request.getfixturevalue("mysql").connect()
    if name == "postgresql":
        import psycopg

        connection = psycopg.connect(request.getfixturevalue("shared_database"))
        connection.execute(IGNORING_CASE)
        return connection
    return {"sqlite": sqlite3, "duckdb": duckdb}[name].connect(":memory:")


@pytest.fixture(params=["sqlite", "duckdb", "postgresql", "mysql"])
def engine(request):
    """Its name, and a function that selects an expression from a table."""
    connection = connect(request.param, request)
    cursor = connection.cursor()
    quoting = "mysql" if request.param == "mysql" else None
    mark = "%s" if request.param in ("postgresql", "mysql") else "?"

    def select(expression, table, types=None):
        columns = [
            f"{exp.to_identifier(name, quoted=True).sql(quoting)} "
            f"{(types or {}).get(name, TYPES[dtype.kind])}"
            for name, dtype in table.dtypes.items()
        ]
        cursor.execute("DROP TABLE IF EXISTS t")
        cursor.execute(f"CREATE TABLE t (n INTEGER, {', '.join(columns)})")
        times = table.select_dtypes("datetime")
        table = table.assign(**{name: times[name].map(str, na_action="ignore") for name in times})
        rows = table.astype(object).where(table.notna(), None).itertuples()
        marks = ", ".join([mark] * (len(columns) + 1))
        values = [value for row in rows for value in row]
        cursor.execute(f"INSERT INTO t VALUES {', '.join([f'({marks})'] * len(table))}", values)
        cursor.execute(f"SELECT {expression} AS p FROM t ORDER BY n")
        return [value for (value,) in cursor.fetchall()]

    with contextlib.closing(connection):
        yield request.param, select
