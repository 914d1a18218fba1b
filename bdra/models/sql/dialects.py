"""What differs between database engines. sqlglot knows how each quotes names and text."""

from dataclasses import dataclass

from bdra.errors import InputError
from bdra.parameters import suggest


@dataclass(frozen=True)
class Dialect:
    sqlglot: str
    double: str
    as_text: str
    """A column of any type, as text that is compared letter for letter."""
    as_number: str
    """A numeric column, NULL where it is missing or NaN."""
    greatest: str | None = "GREATEST"
    deepest_case: int = 1000


# By way of text, so that a float32 0.7 is 0.7, as `classify` reads it, and not 0.699999988.
_BY_TEXT = "NULLIF(CAST(CAST({} AS TEXT) AS DOUBLE PRECISION), 'NaN')"

STANDARD = Dialect("", "DOUBLE PRECISION", "TRIM(CAST({} AS VARCHAR))", "{}", greatest=None)
DIALECTS = {
    "postgresql": Dialect("postgres", "DOUBLE PRECISION", "TRIM(CAST({} AS TEXT))", _BY_TEXT),
    # Its own import of a CSV file stores a missing number as ''.
    "sqlite": Dialect(
        "sqlite", "REAL", "TRIM(CAST({} AS TEXT))", "CAST(NULLIF({}, '') AS REAL)", "MAX"
    ),
    "duckdb": Dialect("duckdb", "DOUBLE", "TRIM(CAST({} AS TEXT))", _BY_TEXT),
    "mysql": Dialect(
        "mysql", "DOUBLE", "TRIM(CONVERT({} USING utf8mb4)) COLLATE utf8mb4_bin", "{}"
    ),
    "sqlserver": Dialect(
        "tsql",
        "FLOAT",
        "LTRIM(RTRIM(CAST({} AS NVARCHAR(4000)))) COLLATE Latin1_General_BIN2",
        "CAST({} AS FLOAT)",
        greatest=None,  # It came in 2022.
        deepest_case=10,
    ),
    "bigquery": Dialect(
        "bigquery",
        "FLOAT64",
        "TRIM(CAST({} AS STRING))",
        "IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, {0})",
    ),
    "snowflake": Dialect(
        "snowflake",
        "DOUBLE",
        "TRIM(CAST({} AS VARCHAR))",
        "NULLIF(CAST({} AS DOUBLE), CAST('NaN' AS DOUBLE))",
    ),
}
_ALSO = {"postgres": "postgresql", "tsql": "sqlserver", "mssql": "sqlserver"}


def find(name: str | None) -> Dialect:
    if name is None:
        return STANDARD
    key = "".join(filter(str.isalnum, name.lower()))
    if (dialect := DIALECTS.get(_ALSO.get(key, key))) is None:
        raise InputError(f"There is no SQL dialect {name!r}. {suggest(key, DIALECTS)}")
    return dialect
