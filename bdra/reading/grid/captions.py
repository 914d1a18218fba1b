"""The header rows below the names: a survey's questions, units or types."""

from collections.abc import Sequence

from bdra.reading.cells import Hints
from bdra.reading.grid.header import Row
from bdra.reading.numerals import NO_NUMBER, is_bare_numeral, is_numeral

MOST = 3
_ENOUGH_ROWS = 10
_SAMPLE = 30


def find(
    names: list[str], rows: Sequence[Row], hints: Hints
) -> tuple[int, dict[str, tuple[str, ...]]]:
    """How many rows they take, and what they say below each name."""
    height = 0
    while height < min(MOST, len(rows)) and _is_caption(names, rows[height:], hints):
        height += 1
    said = {
        name: tuple(filter(None, cells)) for name, *cells in zip(names, *rows[:height], strict=True)
    }
    return height, {name: cells for name, cells in said.items() if cells}


def _is_caption(names: list[str], rows: Sequence[Row], hints: Hints) -> bool:
    """Whether the first row is as it was in training, or is unlike those below in every column."""
    row, below = rows[0], rows[1:]
    as_before = [
        c in hints.captions[n] for n, c in zip(names, row, strict=True) if c and n in hints.captions
    ]
    if (as_before and all(as_before)) or any(each[0].startswith('{"ImportId') for each in rows[:2]):
        return True
    if not below or any(map(is_bare_numeral, row)):
        return False
    over_numbers = over_categories = over_text = 0
    for cell, *cells in zip(row, *below, strict=True):
        present = [each for each in cells if each.lower() not in NO_NUMBER]
        if cell.lower() in NO_NUMBER or not present:
            continue
        if cell in present[MOST - 1 :] or (cell in present and len(below) < _ENOUGH_ROWS):
            return False
        sample = present[-_SAMPLE:]
        if sum(map(is_numeral, sample)) >= max(len(sample) - MOST + 1, len(sample) / 2):
            if is_numeral(cell):
                return False
            over_numbers += 1
        else:
            over_text += 1
            over_categories += 3 * len(set(present[MOST - 1 :])) <= len(present)
    if len(below) < _ENOUGH_ROWS:
        return over_numbers > min(over_text, 1)
    return over_numbers > 0 or over_categories > 1
