"""The header rows below the names: a survey's questions, units or types."""

import re
from collections import Counter
from collections.abc import Sequence

from bdra.reading.cells import Hints
from bdra.reading.layout.header import Row
from bdra.reading.names import fold
from bdra.reading.numerals import NO_NUMBER, is_bare_numeral, is_numeral

MOST = 3
_ENOUGH_ROWS = 10
_SAMPLE = 30
_OF_SURVEYMONKEY = "Response", "Open-Ended Response"
TYPE = re.compile(
    r"(?i)(u?int|float|num|real|double|dbl|contin|decimal|text|str|char|categ|nominal|factor)\w*|<\w+>"
)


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
    """To skip a row of data is the worse mistake, so being unlike the rest is not enough."""
    row, below = rows[0], rows[1:]
    said = [(c, hints.captions[n]) for n, c in zip(names, row, strict=True) if n in hints.captions]
    if said and all(cell in before for cell, before in said):
        return True
    if any(each[0].startswith('{"ImportId') for each in rows[:2]):  # Qualtrics.
        return True
    signs = Counter(_sign(cell, cells) for cell, *cells in zip(row, *below, strict=True))
    if signs["survey"]:
        return True
    if signs["data"]:
        return False
    if any(cell and fold(cell) == fold(name) for name, cell in zip(names, row, strict=True)):
        return bool(below)  # As Start Date below StartDate.
    over_numbers, wordy = signs["over numbers"], signs["question"] + signs["phrase"]
    over_text = wordy + signs["type"] + signs["new category"] + signs["other text"]
    if over_numbers:
        new = signs["new category"] * (len(below) >= _ENOUGH_ROWS)
        return not over_text or over_numbers + wordy + signs["type"] + new > 1
    is_training = len(hints.known) < 2
    return 2 * wordy > over_text > 1 and (is_training or signs["question"] > 0)


def _sign(cell: str, cells: Sequence[str]) -> str:
    """What a cell of the row shows, against those below it."""
    present = [each for each in cells if each.lower() not in NO_NUMBER]
    if cell.lower() in NO_NUMBER:
        return "none"
    if cell in present or is_bare_numeral(cell.lstrip("<>=~≤≥ ").rstrip("+*")):
        return "data"
    if not present:
        return "none"
    if cell in _OF_SURVEYMONKEY:
        return "survey"
    sample = present[-_SAMPLE:]
    if sum(map(is_numeral, sample)) >= max(len(sample) - MOST + 1, len(sample) / 2):
        return "data" if is_numeral(cell) else "over numbers"
    if cell.endswith("?"):
        return "question"
    if " " in cell and len(cell) > max(map(len, present[MOST - 1 :] or present[-1:])):
        return "phrase"
    if TYPE.fullmatch(cell):
        return "type"
    return "new category" if 3 * len(set(present)) <= len(present) else "other text"
