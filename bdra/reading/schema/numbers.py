"""Read a column as numbers: settle their decimal mark, and their unit."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.arrays import Floats
from bdra.messages import Message, Option
from bdra.reading import numerals
from bdra.reading.cells import Cells
from bdra.reading.layout.header import TYPE
from bdra.reading.numerals import OTHER_MARK, Mark, Parsed

_SAMPLE_CELLS = 10_000
_SECONDS_IN = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_DURATION = r"^-?\d+ days?,? \+?\d\d?:\d\d:\d\d"
"""As pandas and Python write one."""
_DECIMALS = 10
"""A product is rounded to so many, since 0.57 times 100 falls short of 57."""
_TO_SETTLE = Message("To settle it, give ", Option("decimal", "point"), " or comma.")
_UNIT_CAPTION = re.compile(r"[(\[](\S{1,12})[)\]]|(?![A-Z][a-z]{2})(\S{1,8})")


def settle_mark(cells: Cells, usual: Mark | None) -> None:
    """Set the file's decimal mark, by the cells that only one mark explains.

    Failing those, it is the ``usual`` one, or the one that goes with the separator.
    """
    if cells.mark_is_given:
        return
    texts = [
        chunk
        for name, column in cells.columns.items()
        if pa.types.is_string(column.type) and name not in cells.declared
        for chunk in getattr(column, "chunks", [column])
    ]
    comma = numerals.first_with(",", texts if cells.has_commas else [])
    separator = cells.separator
    expects_comma = separator == ";" or (usual == "," and separator not in ("", ","))
    if not (comma or cells.points_less_commas < 0 or expects_comma):
        return
    texts = [each for each in texts if numerals.holds(each, ",") or numerals.holds(each, ".")]
    sample = [each[: _SAMPLE_CELLS // len(texts) + 1] for each in texts]
    lead = (
        cells.points_less_commas
        or numerals.points_less_commas(sample)
        or numerals.points_less_commas(texts)
    )
    if lead < 0:
        cells.mark = ","
        cells.notes.append("Read numbers with decimal commas: 1,250 is one and a quarter.")
    elif lead > 0:
        cells.mark = "." if comma else None
        if comma:
            cells.notes.append("Read numbers with thousands commas: 1,250 is 1250.")
    elif doubtful := comma or numerals.first_with(".", texts):
        cells.mark = usual or ("," if comma and separator == ";" else ".")
        [number] = numerals.parse(pa.array([doubtful]), cells.mark).numbers
        by_custom = comma and separator == {",": ";", ".": ","}[cells.mark]
        doubt = (
            f"No cell shows whether the decimal mark is a point or a comma, so {doubtful!r} was "
            f"read as {number:.15g}. "
        )
        messages = cells.notes if by_custom else cells.warnings
        messages.append(Message(doubt, _TO_SETTLE))


def parse(cells: Cells, name: str, mark: Mark) -> tuple[Parsed, Mark]:
    """Parse with this mark, or with the other if that explains every cell. Return the mark too."""
    if mark == "," and cells.separator != ";" and not cells.mark_is_given:
        mark = _despite_commas_elsewhere(cells, name)
    if parsed := numerals.parse_plain(cells.columns[name], mark):
        return parsed, mark
    parsed = numerals.parse_distinct(cells.coded(name), mark)
    other = OTHER_MARK[mark]
    if not parsed.words.any():
        return parsed, mark
    word = str(cells.coded(name)[int(parsed.words.argmax())].as_py()).strip()
    if re.match(_DURATION, word):
        return _as_durations(cells, name, parsed), mark
    again = (
        numerals.parse_distinct(cells.coded(name), other) if numerals.is_numeral(word) else parsed
    )
    if again.words.any():
        return parsed, mark
    cells.notes.append(f"Read {name!r} with {other!r} as its decimal mark.")
    return again, other


def _as_durations(cells: Cells, name: str, parsed: Parsed) -> Parsed:
    codes, texts = cells.distinct(name)
    seconds = pd.to_timedelta([*texts, ""], errors="coerce").total_seconds().to_numpy()[codes]
    cells.seconds_in_a_tick[name] = 1
    return Parsed(seconds, parsed.words & np.isnan(seconds))


def _despite_commas_elsewhere(cells: Cells, name: str) -> Mark:
    """Return a column's own mark, in a file that has decimal commas but no semicolons.

    There another column's ``1,2`` may be two ticked boxes, and prove nothing.
    """
    column = cells.columns[name]
    if pa.types.is_primitive(column.type):
        return ","
    point, comma = (numerals.parse(column, mark) for mark in OTHER_MARK)
    differ = np.nan_to_num(point.numbers) != np.nan_to_num(comma.numbers)
    if point.words.any() or comma.words.any() or not differ.any():
        return ","
    cell = cells.text(name)[int(differ.argmax())].as_py()
    if "." in cell and cells.separator in ("", ","):
        return "."
    doubt = (
        f"Column {name!r} does not show its decimal mark, so {cell!r} was read as "
        f"{comma.numbers[differ.argmax()]:.15g}. "
    )
    cells.warnings.append(Message(doubt, _TO_SETTLE))
    return ","


def unit_to_hold(cells: Cells, name: str, parsed: Parsed) -> str:
    """Return the unit in which to learn from a column whose type or format gives it one."""
    if name not in cells.seconds_in_a_tick:
        return "%" if name in cells.percentages else ""
    longest = numerals.largest(parsed.numbers) * cells.seconds_in_a_tick[name]
    return next((unit for unit, size in _SECONDS_IN.items() if longest >= 5 * size), "seconds")


def as_held_in(unit: str, cells: Cells, name: str, parsed: Parsed) -> Parsed:
    """Turn a duration, or a workbook's percentages, into this unit. Others stay as they are."""
    sizes = [size for each, size in _SECONDS_IN.items() if same_unit(each, unit)]
    if name in cells.seconds_in_a_tick and sizes:
        numbers = parsed.numbers * cells.seconds_in_a_tick[name] / sizes[0]
    elif name in cells.percentages and unit == "%":
        numbers = parsed.numbers * 100
    else:
        return parsed
    return Parsed(numbers.round(_DECIMALS), parsed.words, np.full(len(numbers), unit, object))


def percent_factor(numbers: Floats, typical: float | None, *, has_sign: bool) -> float:
    """Return what turns numbers into training's scale, where only one side has a % sign.

    ``typical`` is the size of training's values, and ``has_sign`` says that these have the sign.
    """
    if typical is None:
        return 1
    if has_sign:
        return 0.01 if typical <= 1 else 1
    present = np.abs(numbers[~np.isnan(numbers)])
    return 100 if typical > 2 and len(present) >= 5 and 0 < present.mean() < typical / 20 else 1


def joined(pieces: Sequence[Parsed]) -> Parsed:
    if len(pieces) == 1:
        return pieces[0]
    units = None
    if any(each.units is not None for each in pieces):
        units = np.concatenate(
            [np.full(len(p.words), "", object) if p.units is None else p.units for p in pieces]
        )
    numbers, words, _ = zip(*pieces, strict=True)
    return Parsed(np.concatenate(numbers), np.concatenate(words), units)


def in_one_unit(parsed: Parsed, unit: str = "") -> tuple[Parsed, str]:
    """Turn numbers in any unit but this, or but the commonest, into words. Return the unit too.

    One that few of them have, as in ``3 million``, is no unit. A currency sign may be left off.
    """
    if parsed.units is None:
        return parsed, ""
    counts = Counter(parsed.units[~np.isnan(parsed.numbers)].tolist())
    bare = counts.pop("", 0)
    if not unit and counts:
        [(commonest, _)] = counts.most_common(1)
        unit = commonest if counts.total() >= bare or commonest in numerals.CURRENCIES else ""
    others = np.isin(parsed.units, [each for each in counts if not same_unit(each, unit)])
    if unit == "%":  # Is 0.05 beside 5% the same, or a hundredth of it?
        others |= (parsed.units == "") & (np.abs(parsed.numbers) < 1) & (parsed.numbers != 0)
    numbers = np.where(others, np.nan, parsed.numbers)
    return Parsed(numbers, parsed.words | others, parsed.units), unit


def same_unit(one: str, other: str) -> bool:
    """Tell whether two units are one: ``day`` and ``Days`` are, but not m and ms, or mW and MW."""
    stems = {re.sub(r"(?i)(?<=..)s?\.?$", "", unit) for unit in (one, other)}
    if all(len(stem) <= 3 and not stem.islower() for stem in stems):
        return len({re.sub("[^MB]+", lambda rest: rest[0].lower(), stem) for stem in stems}) == 1
    return len({stem.lower() for stem in stems}) == 1


def unit_in_header(cells: Cells, name: str) -> str:
    """Return the unit that a row of units gives a column, or "". A question or a type is none."""
    for caption in cells.captions.get(name, ()):
        found = _UNIT_CAPTION.fullmatch(caption)
        if found and not TYPE.fullmatch(caption) and caption.lower() not in numerals.NO_NUMBER:
            return found[1] or found[2]
    return ""
