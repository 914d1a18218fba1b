"""The features of dates and text, computed from the table's own columns."""

import re
from dataclasses import dataclass, replace

from bdra.data.derived import words
from bdra.data.derived.calendar import DAYS_IN_A_YEAR, DatePart, Gap
from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading import dates
from bdra.reading.dates import Spelling
from bdra.reading.schema.text import UNSPACED

_DAY = 86_400
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s?([AaPp])?"
_THREE_NUMBERS = r"(\d+)\D+(\d+)\D+(\d+)"


@dataclass(frozen=True)
class Engine:
    """What each database calls the same things. A *time* is what ``from_text`` gives."""

    from_text: str
    from_zoned_text: str
    """In UTC."""
    from_seconds: str
    to_seconds: str
    part: str
    part_names: dict[str, str]
    matches: str
    """Whether some text has a pattern of letters and classes in brackets, in any letter case."""
    anywhere: str
    """What makes a pattern fit in any place."""
    character: str
    forgives: bool = False
    """Whether a word in place of a time is NULL, and no error."""
    group: str | None = None
    """The text of a regular expression's numbered group, or NULL."""


_EXTRACTED = {"weekday": "DOW", "day of the year": "DOY"}
_EXTRACTED |= {name: name.upper() for name in ("month", "day", "hour", "year")}
_POSTGRES = Engine(
    from_text="CAST({} AS TIMESTAMP)",
    from_zoned_text="(CAST({} AS TIMESTAMPTZ) AT TIME ZONE 'UTC')",
    from_seconds="(TO_TIMESTAMP({}) AT TIME ZONE 'UTC')",
    to_seconds="CAST(EXTRACT(EPOCH FROM {}) AS DOUBLE PRECISION)",
    part="CAST(EXTRACT({} FROM {}) AS INTEGER)",
    part_names=_EXTRACTED,
    matches='LOWER(({}) COLLATE "C") ~ {}',
    anywhere="{}",
    character="CHR",
    group="(REGEXP_MATCH({}, '{}'))[{}]",
)
ENGINES = {
    "sqlite": Engine(
        from_text="{}",
        # It takes an offset only as +02:00.
        from_zoned_text=(
            "CASE WHEN {0} GLOB '*:??*[+-]??' THEN {0} || ':00' WHEN {0} GLOB "
            "'*:??*[+-][0-9][0-9][0-9][0-9]' THEN SUBSTR({0}, 1, LENGTH({0}) - 2) || ':' || "
            "SUBSTR({0}, -2) ELSE {0} END"
        ),
        from_seconds="STRFTIME('%Y-%m-%d %H:%M:%f', {}, 'unixepoch')",
        to_seconds="ROUND((JULIANDAY({}) - 2440587.5) * 86400, 3)",
        part="CAST(STRFTIME('{}', {}) AS INTEGER)",
        part_names=dict(zip(_EXTRACTED, ("%w", "%j", "%m", "%d", "%H", "%Y"), strict=True)),
        matches="LOWER({}) GLOB {}",
        anywhere="*{}*",
        character="CHAR",
        forgives=True,
    ),
    "duckdb": replace(
        _POSTGRES,
        matches="REGEXP_MATCHES({}, {}, 'i')",
        group="NULLIF(REGEXP_EXTRACT({}, '{}', {}), '')",
    ),
    "postgres": _POSTGRES,
}


def engine_for(dialect: str, feature: str) -> Engine:
    if dialect not in ENGINES:
        raise InputError(
            f"The model uses {feature!r}, which is worked out only in the SQL of postgresql, "
            "sqlite and duckdb. Name one of those with ",
            Option("dialect"),
            ", or train it with that column dropped.",
        )
    return ENGINES[dialect]


def time(engine: Engine, name: str, text: str, spelling: Spelling) -> str:
    """Read a column's text, which is trimmed, as training did. A real date's text is ISO's."""
    if not (engine.forgives and spelling.formats == (dates.ISO,)):
        text = f"CASE WHEN {engine.matches.format(text, _pattern(engine, '[1-9]'))} THEN {text} END"
    [*others, last] = spelling.formats
    if last != dates.SPREADSHEET_DAYS and last not in dates.PER_SECOND:
        text = f"CASE WHEN SUBSTR({text}, 1, 10) NOT LIKE '%{dates.NO_END}%' THEN {text} END"
    if spelling.formats == (dates.ISO,):
        if spelling.utc_offset is None:
            return engine.from_text.format(text)
        in_utc = engine.to_seconds.format(engine.from_zoned_text.format(text))
        return engine.from_seconds.format(f"{in_utc} + {60 * spelling.utc_offset}")
    number = f"CAST({text} AS DOUBLE PRECISION)"
    if last == dates.SPREADSHEET_DAYS:
        seconds = f"ROUND(({number} - {dates.SPREADSHEET_1970}) * {_DAY}000) / 1e3"
        written = engine.from_seconds.format(seconds)
    elif last in dates.PER_SECOND:
        written = engine.from_seconds.format(f"{number} / {dates.PER_SECOND[last]}")
    elif last == "%Y%m%d":
        parts = (f"SUBSTR({text}, {start}, {size})" for start, size in ((1, 4), (5, 2), (7, 2)))
        written = engine.from_text.format("(" + " || '-' || ".join(parts) + ")")
    elif engine.group and not others and spelling.utc_offset is None and _is_of_numbers(last):
        written = _from_fields(engine, text, last)
    else:
        raise InputError(
            f"This SQL cannot read dates as {name!r} spells them. Train on a table that has them "
            "as dates, or written as 2024-01-31."
        )
    is_iso = f"{text} LIKE '____-__-__%' AND UPPER({text}) NOT LIKE '%M%'"
    return f"CASE WHEN {is_iso} THEN {engine.from_text.format(text)} ELSE {written} END"


def _is_of_numbers(found: str) -> bool:
    return bool(re.fullmatch(r"%[dmYy]-%[dm]-%[dYy]", found))


def _from_fields(engine: Engine, text: str, found: str) -> str:
    def field(pattern: str, place: int) -> str:
        assert engine.group
        return engine.group.format(text, pattern, place)

    def number(pattern: str, place: int) -> str:
        return f"CAST({field(pattern, place)} AS INTEGER)"

    fields = {
        code[1].lower(): number(_THREE_NUMBERS, at) for at, code in enumerate(found.split("-"), 1)
    }
    year = fields["y"]
    if "%y" in found:
        year += f" + CASE WHEN {year} > {dates.LAST_SHORT_YEAR} THEN 1900 ELSE 2000 END"
    midnight = engine.to_seconds.format(f"MAKE_DATE({year}, {fields['m']}, {fields['d']})")
    hour = number(_CLOCK, 1)
    halves = f"WHEN 'a' THEN MOD({hour}, 12) WHEN 'p' THEN MOD({hour}, 12) + 12"
    hour = f"CASE LOWER({field(_CLOCK, 4)}) {halves} ELSE {hour} END"
    second = f"COALESCE(CAST({field(_CLOCK, 3)} AS DOUBLE PRECISION), 0)"
    clock = f"COALESCE(3600 * {hour} + 60 * {number(_CLOCK, 2)} + {second}, 0)"
    return engine.from_seconds.format(f"{midnight} + {clock}")


def part(engine: Engine, feature: DatePart, time: str) -> str:
    """A weekday is 0 on Sunday, and a month is 1 in January."""

    def extracted(name: str) -> str:
        return engine.part.format(engine.part_names[name], time)

    if feature.part != "date":
        return extracted(feature.part)
    days = f"CAST({extracted('day of the year')} - 1 AS DOUBLE PRECISION)"
    return f"({extracted('year')} + {days} / {DAYS_IN_A_YEAR})"


def gap(engine: Engine, feature: Gap, start: str, end: str) -> str:
    start, end = map(engine.to_seconds.format, (start, end))
    return f"(({end} - {start}) / {feature.seconds})"


def without_returns(engine: Engine, text: str) -> str:
    return f"REPLACE({text}, {engine.character}(13), '')"


def has(engine: Engine, text: str, term: str) -> str:
    """Return whether the text has the term. A pattern holds only letters, digits and classes."""
    apart = f"[^{words.LETTERS}]"
    between = f"[^{words.LETTERS}{UNSPACED}]"
    spelled = ["".join(map(_in_either_case, word)) for word in term.split(" ")]
    pattern = "".join(spelled) if words.is_unspaced(term) else apart + between.join(spelled) + apart
    padded = f"' ' || COALESCE({text}, '') || ' '"
    return engine.matches.format(padded, _pattern(engine, pattern))


def _pattern(engine: Engine, pattern: str) -> str:
    return f"'{engine.anywhere.format(pattern)}'"


def _in_either_case(letter: str) -> str:
    """Not every database knows the letter case of more than ASCII."""
    capital = words.DOTTED_I if letter == words.DOTLESS_I else letter.upper()
    has_a_capital = capital == words.DOTTED_I or (capital != letter and capital.lower() == letter)
    return f"[{letter}{capital}]" if has_a_capital and not letter.isascii() else letter
