import contextlib
import sqlite3

import duckdb
import pytest
from sqlglot import exp


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def engine(request):
    """Its name, and a function that selects an expression from a table."""
    if request.param == "postgresql":
        import psycopg

        url = request.getfixturevalue("postgres").new_database()
        connection = psycopg.connect(url.replace("+psycopg", ""))
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")

    def select(expression, table, types=None):
        usual = {
            "f": "DOUBLE PRECISION",
            "i": "INTEGER",
            "b": "BOOLEAN",
            "O": "TEXT",
            "M": "TIMESTAMP",
        }
        columns = [
            f"{exp.to_identifier(name, quoted=True)} {(types or {}).get(name, usual[dtype.kind])}"
            for name, dtype in table.dtypes.items()
        ]
        connection.execute("DROP TABLE IF EXISTS t")
        connection.execute(f"CREATE TABLE t (n INTEGER, {', '.join(columns)})")
        times = table.select_dtypes("datetime")
        table = table.assign(**{name: times[name].map(str, na_action="ignore") for name in times})
        rows = table.astype(object).where(table.notna(), None).itertuples()
        marks = ", ".join(["%s" if request.param == "postgresql" else "?"] * (len(columns) + 1))
        values = [value for row in rows for value in row]
        connection.execute(f"INSERT INTO t VALUES {', '.join([f'({marks})'] * len(table))}", values)
        return [
            value
            for (value,) in connection.execute(
                f"SELECT {expression} AS p FROM t ORDER BY n"
            ).fetchall()
        ]

    with contextlib.closing(connection):
        yield request.param, select
