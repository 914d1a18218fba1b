"""The rows among a table's own that are no data: empty ones, repeated headers, totals and notes."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Ints
from bdra.reading import numerals
from bdra.reading.cells import Cells
from bdra.reading.grid.header import Row

_TOTAL = "(?i)^((grand |overall )?totals?|sum|gesamt|summe|totale?s?):?$"
_FOOTER_ROWS = 30


def tidy(cells: Cells, header: Row | None, *, ends: bool, alone: bool) -> None:
    """``ends`` says that these rows end the file, and ``alone`` that it is the table's only one."""
    _remove(cells, _rows_equal(cells, [""] * len(cells.columns)))
    if header and len(header) > 1 and len(again := _rows_equal(cells, header)):
        cells.notes.append(
            f"Skipped the header where it repeats, first on {cells.place(again[0])}."
        )
        _remove(cells, again)
    if ends and (first := _footer(cells)) < len(cells.lines):
        cells.notes.append(f"Skipped the notes from {cells.place(first)} on.")
        _remove(cells, np.arange(first, len(cells.lines)))
    if ends and _ends_in_totals(cells, alone):
        cells.notes.append(f"Skipped the totals on {cells.place(-1)}.")
        _remove(cells, np.array([len(cells.lines) - 1]))


def first_filled(column: Any) -> int | None:
    row = pc.index(_equal(column, ""), False).as_py()
    return None if row < 0 else int(row)


def _equal(column: Any, text: str) -> Any:
    if not pa.types.is_string(column.type):
        return pc.and_(pc.is_null(column), not text)
    return pc.equal(pc.utf8_trim_whitespace(column), text).fill_null(not text)


def _rows_equal(cells: Cells, row: Row) -> Ints:
    rows = np.arange(len(cells.lines))
    for column, text in zip(cells.columns.values(), row, strict=True):
        if not len(rows):
            break
        candidates = column if len(rows) == len(column) else column.take(rows)
        rows = rows[np.asarray(_equal(candidates, text))]
    return rows


def _remove(cells: Cells, rows: Ints) -> None:
    if len(rows):
        kept = np.ones(len(cells.lines), np.bool_)
        kept[rows] = False
        cells.lines, mask = cells.lines[kept], pa.array(kept)
        at_the_end = kept[: len(cells.lines)].all()
        for name, column in cells.columns.items():
            cells.columns[name] = column[: len(cells.lines)] if at_the_end else column.filter(mask)


def _row(cells: Cells, row: int) -> list[str]:
    values = (column[row].as_py() for column in cells.columns.values())
    return ["" if value is None else str(value).strip() for value in values]


def _footer(cells: Cells) -> int:
    """The first row of any notes, which are set apart and have words in the first column alone."""
    end = first = len(cells.lines)
    for row in range(end - 1, max(end - _FOOTER_ROWS, 1), -1):
        text, *rest = _row(cells, row)
        if not rest or any(rest) or numerals.is_bare_numeral(text):
            break
        apart = cells.lines[row] - cells.lines[row - 1] > cells.lines[1] - cells.lines[0]
        if (apart and " " in text) or re.match(r"(?i)[#*(]|(source|notes?)\b.*:", text):
            first = row
    return first


def _ends_in_totals(cells: Cells, alone: bool) -> bool:
    """In one of several files, the word may just be a rare category, so a sum must bear it out."""
    if len(cells.lines) < 3:
        return False
    last, columns = _row(cells, len(cells.lines) - 1), list(cells.columns.values())
    at = next(at for at, text in enumerate(last) if text)
    if not re.match(_TOTAL, last[at]):
        return False
    if pc.any(pc.match_substring_regex(pc.utf8_trim_whitespace(columns[at][:-1]), _TOTAL)).as_py():
        return False
    if alone and at == 0 and "total" in last[at].lower():
        return True
    parsed = (numerals.parse(column, mark).numbers for column in columns for mark in (".", ","))
    return any(each[-1] and np.isclose(np.nansum(each[:-1]), each[-1]) for each in parsed)
