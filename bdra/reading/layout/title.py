"""How many rows stand above a table."""

from collections.abc import Collection, Sequence
from statistics import median_high, mode

from bdra.reading.layout.header import Row, is_header, names_columns
from bdra.reading.numerals import is_bare_numeral

TITLE_ROWS = 30


def title_height(lines: Sequence[int], head: Sequence[Row], known: Collection[str]) -> int:
    """``head`` is the first rows that are not empty, and ``known`` any names to expect."""
    top = _odd_rows(head, known)
    if names_columns(head[top], known) or any(map(is_bare_numeral, head[top])):
        return top
    # A title as wide as the table shows only by the names below it, or by an empty line.
    for height in range(top + 1, min(TITLE_ROWS, len(head) - 1)):
        row, below = head[height], head[height + 1 :]
        if any(map(is_bare_numeral, row)):
            break
        cells = [cell for cell in row if cell]
        if len(set(cells)) < max(len(cells), 2):
            continue
        if names_columns(row, known):
            return height if is_header(row, below, ()) else top
        apart = lines[height - 1] + 1 < lines[height] == lines[height + 1] - 1
        if (
            apart
            and not known
            and any(map(is_bare_numeral, below[0]))
            and _reach(row) == len(cells)
        ):
            return height
    return top


def _odd_rows(head: Sequence[Row], known: Collection[str]) -> int:
    """The number of rows above the first that looks like part of the table."""
    width = mode(len(row) for row in reversed(head))
    reach = median_high(map(_reach, head))
    filled = median_high(sum(map(bool, row)) for row in head)
    for height, row in enumerate(head[: min(TITLE_ROWS, len(head) - 1)]):
        cells, below = [cell for cell in row if cell], head[height + 1 :]
        is_named = names_columns(row, known) and len(cells) >= filled
        recurs = row[0] and sum(row[0] == other[0] for other in below) > 1
        if is_named or recurs or is_bare_numeral(cells[0]):
            return height
        short, sparse = _reach(row) < reach, len(cells) <= max(1, filled / 2)
        odd = short or sparse or len(row) != width or row[0].startswith("#")
        if not ((short and sparse) or (odd and _header_follows(below, reach))):
            return height
    return 0


def _header_follows(rows: Sequence[Row], reach: int) -> bool:
    """Whether the next row that is as wide as the table is a header, all of words."""
    for at, row in enumerate(rows[: min(TITLE_ROWS, len(rows) - 1)]):
        if _reach(row) == reach and not row[0].startswith("# "):
            is_words = 2 * len(set(row)) > len(row) and not any(map(is_bare_numeral, row))
            return is_words and is_header(row, rows[at + 1 :], ())
    return False


def _reach(row: Row) -> int:
    return next(number for number in range(len(row), 0, -1) if row[number - 1])
