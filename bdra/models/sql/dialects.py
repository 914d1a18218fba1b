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
    trimmed: str
    """Text without the white space around it."""
    as_number: str
    """A numeric column, NULL where it is missing or NaN."""
    greatest_and_least: tuple[str, str] | None = "GREATEST", "LEAST"
    deepest_case: int = 1000


# By way of text, so that a float32 0.7 is 0.7, as `classify` reads it, and not 0.699999988.
_BY_TEXT = "NULLIF(CAST(CAST({} AS TEXT) AS DOUBLE PRECISION), 'NaN')"

_SPACES = "' ' || CHR(9) || CHR(10) || CHR(13) || CHR(160)"

STANDARD = Dialect("", "DOUBLE PRECISION", "CAST({} AS VARCHAR)", "TRIM({})", "{}", None)
DIALECTS = {
    "postgresql": Dialect(
        "postgres", "DOUBLE PRECISION", "CAST({} AS TEXT)", r"BTRIM({}, E' \t\n\r\u00a0')", _BY_TEXT
    ),
    "sqlite": Dialect(
        "sqlite",
        "REAL",
        "CAST({} AS TEXT)",
        "TRIM({}, CHAR(32, 9, 10, 13, 160))",
        "CAST(NULLIF({}, '') AS REAL)",  # Its own import of a CSV file stores a gap as ''.
        ("MAX", "MIN"),
    ),
    "duckdb": Dialect("duckdb", "DOUBLE", "CAST({} AS TEXT)", f"TRIM({{}}, {_SPACES})", _BY_TEXT),
    "mysql": Dialect(
        "mysql", "DOUBLE", "CONVERT({} USING utf8mb4) COLLATE utf8mb4_0900_bin", "TRIM({})", "{}"
    ),
    "sqlserver": Dialect(
        "tsql",
        "FLOAT",
        "CAST({} AS NVARCHAR(4000)) COLLATE Latin1_General_BIN2",
        "LTRIM(RTRIM({}))",
        "CAST({} AS FLOAT)",
        greatest_and_least=None,  # They came in 2022.
        deepest_case=10,
    ),
    "bigquery": Dialect(
        "bigquery",
        "FLOAT64",
        "CAST({} AS STRING)",
        "TRIM({})",
        "IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, {0})",
    ),
    "snowflake": Dialect(
        "snowflake",
        "DOUBLE",
        "CAST({} AS VARCHAR)",
        f"TRIM({{}}, {_SPACES})",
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
