"""Whether a table's first row names its columns."""

from collections import Counter
from collections.abc import Collection, Sequence

from bdra.reading.names import fold
from bdra.reading.numerals import NO_NUMBER, is_bare_numeral, is_numeral

Row = Sequence[str]


def is_header(first: Row, body: Sequence[Row], known: Collection[str]) -> bool:
    """Judge by the ``known`` names, or else by how the row differs from those below it."""
    if known and names_columns(first, known):
        return True
    if body and any(map(is_bare_numeral, body[0])) and not any(map(is_bare_numeral, first)):
        body = [row for row in body if row != first]  # joined files repeat their header
    signs = Counter(_sign(name, cells) for name, *cells in zip(first, *body, strict=False))
    if signs["word over numbers"]:
        distinct = len(set(first)) == len(first)
        return signs["word over numbers"] >= signs["number"] or (distinct and not signs["repeats"])
    if signs["number"]:
        return not signs["repeats"] and _is_scale(first, beside_a_name=signs["stands out"] > 0)
    if len(known) > 1:
        return any(fold(cell) in known for cell in first)
    return 4 * signs["repeats"] <= signs["stands out"]


def names_columns(row: Row, known: Collection[str]) -> bool:
    """Whether most of the row's cells, or most of the known names, are found in the other."""
    return 2 * len({fold(cell) for cell in row}.intersection(known)) > min(len(row), len(known))


def _sign(name: str, cells: Sequence[str]) -> str:
    if name.lower() in NO_NUMBER:
        return "none"
    if is_bare_numeral(name):
        return "number"
    present = [cell for cell in cells if cell.lower() not in NO_NUMBER]
    if name in present:
        return "repeats"
    sample = present[:20]
    if 2 * sum(map(is_numeral, sample)) > len(sample):
        same_unit = is_numeral(name) and name[-1] == sample[0][-1]
        return "number" if same_unit else "word over numbers"
    return "stands out" if 2 * len(set(present)) <= len(present) else "none"


def _is_scale(row: Row, beside_a_name: bool) -> bool:
    """Whether the row's numbers rise evenly, as years, wavelengths and pandas' 0, 1, 2 do."""
    whole = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 10]
    if len(whole) < max(2, sum(map(is_numeral, row))) or whole[1] <= whole[0]:
        return False
    if not beside_a_name:
        return len(whole) >= 4 and whole == list(range(len(row)))
    return whole == list(range(whole[0], whole[-1] + 1, whole[1] - whole[0]))
