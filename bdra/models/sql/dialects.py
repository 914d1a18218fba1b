"""What differs between database engines. sqlglot knows how each quotes names and text."""

from dataclasses import dataclass

from bdra.errors import InputError
from bdra.parameters import suggest


@dataclass(frozen=True)
class Dialect:
    sqlglot: str
    double: str
    as_text: str
    """A column of any type, as text that is compared letter for letter, whatever its collation."""
    trimmed: str
    """Text without the white space around it."""
    as_number: str
    """A numeric column, NULL where it is missing or NaN."""
    greatest_and_least: tuple[str, str] | None = "GREATEST", "LEAST"
    most_bytes: int = 1_000_000_000
    """Of a query, on the engine's default settings."""


# By way of text, so that a float32 0.7 is 0.7, as `classify` reads it, and not 0.699999988.
_BY_TEXT = "NULLIF(CAST(CAST({} AS TEXT) AS DOUBLE PRECISION), 'NaN')"

_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
"""What is stripped from a category. The last is the ideographic space."""
_ESCAPED_SPACES = _SPACES.encode("unicode_escape").decode().replace(r"\x", r"\u00")
_MYSQL_SPACES = r"[[:space:]\\x1c-\\x1f]+"

STANDARD = Dialect("", "DOUBLE PRECISION", "CAST({} AS VARCHAR)", "TRIM({})", "{}", None)
DIALECTS = {
    "postgresql": Dialect(
        "postgres",
        "DOUBLE PRECISION",
        'CAST({} AS TEXT) COLLATE "default"',  # A database's own always tells letters apart.
        f"BTRIM({{}}, E'{_ESCAPED_SPACES}')",
        _BY_TEXT,
    ),
    "sqlite": Dialect(
        "sqlite",
        "REAL",
        "CAST({} AS TEXT) COLLATE BINARY",
        f"TRIM({{}}, CHAR({','.join(str(ord(each)) for each in _SPACES)}))",
        "CAST(NULLIF({}, '') AS REAL)",  # Its own import of a CSV file stores a gap as ''.
        ("MAX", "MIN"),
    ),
    "duckdb": Dialect(
        "duckdb",
        "DOUBLE",
        "CAST({} AS TEXT) COLLATE C",
        f"TRIM({{}}, DECODE(UNHEX('{_SPACES.encode().hex()}')))",
        _BY_TEXT,
    ),
    "mysql": Dialect(
        "mysql",
        "DOUBLE",
        # As text, a BIT(1) is the character of that number.
        "REPLACE(REPLACE(CONVERT({} USING utf8mb4), x'00', '0'), x'01', '1') "
        "COLLATE utf8mb4_0900_bin",
        f"REGEXP_REPLACE({{}}, '^{_MYSQL_SPACES}|{_MYSQL_SPACES}$', '')",
        "({} + 0)",  # Beside another type in a CASE, a BIT would be bytes.
        most_bytes=64 * 2**20,
    ),
    "sqlserver": Dialect(
        "tsql",
        "FLOAT",
        "CAST({} AS NVARCHAR(4000)) COLLATE Latin1_General_BIN2",
        f"TRIM(CAST(0x{_SPACES.encode('utf-16-le').hex()} AS NVARCHAR(99)) FROM {{}})",
        "CAST({} AS FLOAT)",
        greatest_and_least=None,  # They came in 2022.
        most_bytes=128 * 2**20,  # It takes twice that, but as UTF-16.
    ),
    "bigquery": Dialect(
        "bigquery",
        "FLOAT64",
        "COLLATE(CAST({} AS STRING), '')",
        "TRIM({})",
        "IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, {0})",
        most_bytes=1_000_000,
    ),
    "snowflake": Dialect(
        "snowflake",
        "DOUBLE",
        "COLLATE(CAST({} AS VARCHAR), '')",
        f"TRIM({{}}, '{_ESCAPED_SPACES}')",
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
