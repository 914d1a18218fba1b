"""Judge the rows above a table's data: a title, the columns' names, and further header rows.

Those further rows are *captions* (a survey's questions, units or types), or Orange's types and
roles. Wherever ``known`` is passed, it holds the folded names that the header should have.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import median_high, mode

from bdra.reading.cells import Declared, Hints
from bdra.reading.names import fold
from bdra.reading.numerals import NO_NUMBER, is_bare_numeral, is_numeral

Row = Sequence[str]

TITLE_ROWS = 30
CAPTION_ROWS = 200
"""How many rows a further header row is compared with."""
_MAX_CAPTIONS = 3
_ENOUGH_ROWS = 10
_SAMPLE = 30
OF_SURVEYMONKEY = "Response", "Open-Ended Response"
TYPE = re.compile(
    r"(?i)(u?int|float|num|real|double|dbl|contin|decimal|text|str|char|categ|nominal|factor)\w*|<\w+>"
)
_ORANGE_UNTYPED = {"", "c", "n", "s", "continuous", "numeric", "string", "text"}
_ORANGE_TYPES = dict.fromkeys(["d", "discrete", "categorical"], Declared.CATEGORIES)
_ORANGE_TYPES |= dict.fromkeys(["t", "time"], Declared.DATES)
_ORANGE_IGNORED = {"i", "m", "w", "ignore", "meta", "weight"}
_ORANGE_ROLES = {"", "c", "class", *_ORANGE_IGNORED}


def title_height(lines: Sequence[int], head: Sequence[Row], known: Collection[str]) -> int:
    """Return how many of the first rows that are not empty, ``head``, stand above the table."""
    top = _rows_above_table(head, known)
    if names_columns(head[top], known):
        return top
    if any(map(is_bare_numeral, head[top])):
        return top + 1 if _numbers_the_names(head[top], head[top + 1 :], known) else top
    # A title as wide as the table shows only by the names below it, or by an empty line.
    for height in range(top + 1, min(TITLE_ROWS, len(head) - 1)):
        row = head[height]
        below = head[height + 1 :]
        if any(map(is_bare_numeral, row)):
            break
        cells = [cell for cell in row if cell]
        if len(set(cells)) < max(len(cells), 2):
            continue
        if names_columns(row, known):
            return height if is_header(row, below, ()) else top
        apart = lines[height - 1] + 1 < lines[height] == lines[height + 1] - 1
        over_numbers = any(map(is_bare_numeral, below[0]))
        if apart and not known and over_numbers and _filled_width(row) == len(cells):
            return height
    return top


def _numbers_the_names(row: Row, below: Sequence[Row], known: Collection[str]) -> bool:
    """Tell whether a row only has rising whole numbers, and the names stand below it."""
    cells = [cell.strip("().") for cell in row if cell]
    if len(below) < 2 or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    if any(int(left) >= int(right) for left, right in pairwise(cells)):
        return False
    names, *body = below
    over_numbers = any(map(is_bare_numeral, body[0])) and _header_follows(below, len(names))
    return names_columns(names, known) or over_numbers


def _rows_above_table(head: Sequence[Row], known: Collection[str]) -> int:
    """Count the rows above the first one that is shaped like the table's."""
    width = mode(len(row) for row in reversed(head))
    filled_width = median_high(map(_filled_width, head))
    filled = median_high(sum(map(bool, row)) for row in head)
    for height, row in enumerate(head[: min(TITLE_ROWS, len(head) - 1)]):
        cells = [cell for cell in row if cell]
        below = head[height + 1 :]
        is_named = names_columns(row, known) and len(cells) >= filled
        alike = (other for other in below if row[0] and other[0] == row[0])
        recurs = sum(sum(map(bool, other)) >= filled for other in alike) > 1  # Not as a title.
        if is_named or recurs or is_bare_numeral(cells[0]):
            return height
        short = _filled_width(row) < filled_width
        sparse = len(cells) <= max(1, filled / 2)
        odd = short or sparse or len(row) != width or row[0].startswith("#")
        if not ((short and sparse) or (odd and _header_follows(below, filled_width))):
            return height
    return 0


def _header_follows(rows: Sequence[Row], filled_width: int) -> bool:
    """Tell whether the next row that is as wide as the table is a header, all of words."""
    for at, row in enumerate(rows[: min(TITLE_ROWS, len(rows) - 1)]):
        if _filled_width(row) == filled_width and not row[0].startswith("# "):
            is_words = 2 * len(set(row)) > len(row) and not any(map(is_bare_numeral, row))
            return is_words and is_header(row, rows[at + 1 :], ())
    return False


def _filled_width(row: Row) -> int:
    """Count a row's cells up to the last one that is not empty."""
    return next(number for number in range(len(row), 0, -1) if row[number - 1])


def is_header(first: Row, body: Sequence[Row], known: Collection[str]) -> bool:
    """Tell whether a row names the columns, by the known names or by how it differs below."""
    if known and names_columns(first, known):
        return True
    over_numbers = any(is_bare_numeral(cell) for row in body[: _MAX_CAPTIONS + 1] for cell in row)
    if over_numbers and not any(map(is_bare_numeral, first)):
        body = [row for row in body if row != first]  # joined files repeat their header
    by_column = [_name_evidence(name, cells) for name, *cells in zip(first, *body, strict=False)]
    evidence = Counter(by_column)
    if not evidence["repeats"] and _numbers_its_groups(first, by_column):
        return True
    if evidence["word over numbers"]:
        distinct = len(set(first)) == len(first)
        return evidence["word over numbers"] >= evidence["number"] or (
            distinct and not evidence["repeats"]
        )
    if evidence["number"]:
        return not evidence["repeats"] and _is_scale(
            first, beside_a_name=evidence["stands out"] > 0
        )
    if len(known) > 1:
        return any(fold(cell) in known for cell in first)
    return 4 * evidence["repeats"] <= evidence["stands out"]


def _numbers_its_groups(row: Row, evidence: Sequence[str]) -> bool:
    """Tell whether a row is like ``1,call,2,call``: whole numbers, each with one word."""
    numbers = [cell for cell in row if is_bare_numeral(cell)]
    if len(set(numbers)) < max(len(numbers), 2) or not all(map(str.isdecimal, numbers)):
        return False
    counts_from_one = numbers == [str(number + 1) for number in range(len(numbers))]
    words = Counter(
        cell
        for cell, kind in zip(row, evidence, strict=False)
        if kind in ("stands out", "word over numbers")
        or (counts_from_one and cell.lower() not in NO_NUMBER)
    )
    return max(words.values(), default=0) >= max(2, len(numbers) / 2)


def names_columns(row: Row, known: Collection[str]) -> bool:
    """Tell whether most of the row's cells, or most of the known names, are found in the other."""
    return 2 * len({fold(cell) for cell in row}.intersection(known)) > min(len(row), len(known))


def _name_evidence(name: str, cells: Sequence[str]) -> str:
    """Say how a column's first cell compares with the cells below it."""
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
    """Tell whether the row's numbers rise evenly, as years, wavelengths and pandas' 0, 1, 2 do."""
    whole = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 10]
    if len(whole) < max(2, sum(map(is_numeral, row))) or whole[1] <= whole[0]:
        return False
    if not beside_a_name:
        return len(whole) >= 4 and whole == list(range(len(row)))
    return whole == list(range(whole[0], whole[-1] + 1, whole[1] - whole[0]))


def find_captions(
    names: list[str], rows: Sequence[Row], hints: Hints
) -> tuple[int, dict[str, tuple[str, ...]]]:
    """Return how many of the rows below the names are captions, and each column's captions."""
    height = 0
    while height < min(_MAX_CAPTIONS, len(rows)) and is_caption(names, rows[height:], hints):
        height += 1
    said = {
        name: tuple(filter(None, cells)) for name, *cells in zip(names, *rows[:height], strict=True)
    }
    return height, {name: cells for name, cells in said.items() if cells}


def is_caption(names: list[str], rows: Sequence[Row], hints: Hints) -> bool:
    """Tell whether the first of these rows is a caption.

    To skip a row of data is the worse mistake, so being unlike the rest is not enough.
    """
    row = rows[0]
    below = rows[1:]
    said = [(c, hints.captions[n]) for n, c in zip(names, row, strict=True) if n in hints.captions]
    if said and all(cell in before for cell, before in said):
        return True
    if any(each[0].startswith('{"ImportId') for each in rows[:2]):  # Qualtrics.
        return True
    evidence = Counter(
        caption_evidence(cell, cells) for cell, *cells in zip(row, *below, strict=True)
    )
    if evidence["survey"]:
        return True
    if evidence["data"]:
        return False
    if any(cell and fold(cell) == fold(name) for name, cell in zip(names, row, strict=True)):
        return bool(below)  # As Start Date below StartDate.
    over_numbers = evidence["over numbers"]
    wordy = evidence["question"] + evidence["phrase"]
    over_text = wordy + evidence["type"] + evidence["new category"] + evidence["other text"]
    if over_numbers:
        new = evidence["new category"] if len(below) >= _ENOUGH_ROWS else 0
        return not over_text or over_numbers + wordy + evidence["type"] + new > 1
    is_training = len(hints.known) < 2
    return 2 * wordy > over_text > 1 and (is_training or evidence["question"] > 0)


def caption_evidence(cell: str, cells: Sequence[str]) -> str:
    """Say how a cell that may be a caption compares with the cells below it."""
    present = [each for each in cells if each.lower() not in NO_NUMBER]
    if cell.lower() in NO_NUMBER:
        return "none"
    if cell in present or is_bare_numeral(cell.lstrip("<>=~≤≥ ").rstrip("+*")):
        return "data"
    if not present:
        return "none"
    if cell in OF_SURVEYMONKEY:
        return "survey"
    sample = present[-_SAMPLE:]
    if sum(map(is_numeral, sample)) >= max(len(sample) - _MAX_CAPTIONS + 1, len(sample) / 2):
        return "data" if is_numeral(cell) else "over numbers"
    if cell.endswith("?"):
        return "question"
    if " " in cell and len(cell) > max(map(len, present[_MAX_CAPTIONS - 1 :] or present[-1:])):
        return "phrase"
    if TYPE.fullmatch(cell):
        return "type"
    return "new category" if 3 * len(set(present)) <= len(present) else "other text"


def find_orange_rows(
    names: list[str], rows: Sequence[Row], lines: Sequence[int]
) -> tuple[int, dict[str, Declared]] | None:
    """Return how many rows Orange's types and roles take and what they declare, or None.

    A list of values is a type too.
    """
    if len(rows) < 2:
        return None
    types = rows[0]
    roles = [_orange_roles(cell) for cell in rows[1]]
    words = {each for each in types if " " not in each}
    if not words <= {*_ORANGE_UNTYPED, *_ORANGE_TYPES}:
        return None
    if all(each <= _ORANGE_ROLES for each in roles):
        # A table of single letters may look the same, but then has no blank roles or long ones.
        height = 2
        sure = any(len(cell) != 1 for cell in rows[1])
    else:  # The row of roles may be empty.
        height = 1
        roles = [set()] * len(names)
        only_roles_are_empty = lines[1] == lines[0] + 2 and lines[-1] <= lines[0] + len(lines)
        sure = words >= set(types) and only_roles_are_empty
    if not (sure and (words - {""} or any("class" in each for each in roles))):
        return None
    declared = {}
    for name, kind, role in zip(names, types, roles, strict=True):
        if role & _ORANGE_IGNORED:
            declared[name] = Declared.NO_FEATURE
        elif kind not in _ORANGE_UNTYPED:
            declared[name] = _ORANGE_TYPES.get(kind, Declared.CATEGORIES)
    return height, declared


def _orange_roles(cell: str) -> set[str]:
    """Return a cell's roles, without the notes of the form key=value."""
    return {word for word in re.split(r"(?<!\\) ", cell) if "=" not in word}
