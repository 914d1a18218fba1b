"""A column's cells as numbers: their decimal mark, and their unit."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from bdra.reading import numerals
from bdra.reading.cells import Cells
from bdra.reading.layout.captions import TYPE
from bdra.reading.numerals import OTHER_MARK, Mark, Parsed

_SAMPLE_CELLS = 10_000
_UNIT_CAPTION = re.compile(r"[(\[](\S{1,12})[)\]]|(?![A-Z][a-z]{2})(\S{1,8})")


def settle_mark(cells: Cells, usual: Mark | None) -> None:
    """By the cells that only one mark explains. Failing those, ``usual`` or the separator."""
    if cells.mark_is_given:
        return
    texts = [
        chunk
        for name, column in cells.columns.items()
        if pa.types.is_string(column.type) and name not in cells.declared
        for chunk in getattr(column, "chunks", [column])
    ]
    comma, separator = numerals.first_with(",", texts if cells.has_commas else []), cells.separator
    if not (
        comma or cells.lead < 0 or separator == ";" or (usual == "," and separator not in ("", ","))
    ):
        return
    texts = [each for each in texts if numerals.holds(each, ",") or numerals.holds(each, ".")]
    sample = [each[: _SAMPLE_CELLS // len(texts) + 1] for each in texts]
    if (
        lead := cells.lead
        or numerals.lead_of_the_point(sample)
        or numerals.lead_of_the_point(texts)
    ):
        cells.mark = "," if lead < 0 else "." if comma else None
        if cells.mark == ",":
            cells.notes.append("Read numbers with decimal commas: 1,250 is one and a quarter.")
        elif comma:
            cells.notes.append("Read numbers with thousands commas: 1,250 is 1250.")
    elif doubtful := comma or numerals.first_with(".", texts):
        cells.mark = usual or ("," if comma and separator == ";" else ".")
        [number] = numerals.parse(pa.array([doubtful]), cells.mark).numbers
        by_custom = comma and separator == {",": ";", ".": ","}[cells.mark]
        (cells.notes if by_custom else cells.warnings).append(
            f"No cell shows whether the decimal mark is a point or a comma, so {doubtful!r} was "
            f"read as {number:.15g}. To settle it, give --decimal point or comma."
        )


def parse(cells: Cells, name: str, mark: Mark) -> tuple[Parsed, Mark]:
    """With this mark, or with the other if that explains every cell."""
    if mark == "," and cells.separator != ";" and not cells.mark_is_given:
        mark = _despite_commas_elsewhere(cells, name)
    if parsed := numerals.plainly(cells.columns[name], mark):
        return parsed, mark
    parsed, other = numerals.by_spelling(cells.coded(name), mark), OTHER_MARK[mark]
    if not parsed.words.any():
        return parsed, mark
    word = str(cells.coded(name)[int(parsed.words.argmax())].as_py()).strip()
    again = numerals.by_spelling(cells.coded(name), other) if numerals.is_numeral(word) else parsed
    if again.words.any():
        return parsed, mark
    cells.notes.append(f"Read {name!r} with {other!r} as its decimal mark.")
    return again, other


def _despite_commas_elsewhere(cells: Cells, name: str) -> Mark:
    """Without semicolons, another column's ``1,2`` may be two ticked boxes and prove nothing."""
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
    cells.warnings.append(
        f"Column {name!r} does not show its decimal mark, so {cell!r} was read as "
        f"{comma.numbers[differ.argmax()]:.15g}. To settle it, give --decimal point or comma."
    )
    return ","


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
    """Numbers in any other unit than this, or than the commonest, become words.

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
    return parsed._replace(
        numbers=np.where(others, np.nan, parsed.numbers), words=parsed.words | others
    ), unit


def same_unit(one: str, other: str) -> bool:
    """``1 day`` and ``2 Days`` have one unit. ``m`` and ``ms`` are two, as are mW and MW."""
    stems = {re.sub(r"(?i)(?<=..)s?\.?$", "", unit) for unit in (one, other)}
    if all(len(stem) <= 3 and not stem.islower() for stem in stems):
        return len({re.sub("[^MB]+", lambda rest: rest[0].lower(), stem) for stem in stems}) == 1
    return len({stem.lower() for stem in stems}) == 1


def unit_in_header(cells: Cells, name: str) -> str:
    """What a row of units says of a column. A question or a type is no unit."""
    for caption in cells.captions.get(name, ()):
        found = _UNIT_CAPTION.fullmatch(caption)
        if found and not TYPE.fullmatch(caption) and caption.lower() not in numerals.NO_NUMBER:
            return found[1] or found[2]
    return ""
