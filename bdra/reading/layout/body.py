"""Remove the rows that are no data: empty ones, repeated headers, totals and notes."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Floats, Ints
from bdra.reading import numerals
from bdra.reading.cells import Cells
from bdra.reading.layout.header import Row

NO_OUTPUT = "The output has no row for what was skipped."
_TOTAL = r"(?i)^((grand |overall )?total(e?s)?|sum|summe|gesamt|average|mean):?( \(.*\))?$"
_SUMMARY_ROWS = 3
_FOOTER_ROWS = 30


def tidy(cells: Cells, header: Row | None, *, ends: bool, alone: bool) -> None:
    """Remove them with a note. Only rows that end the file (``ends``) can be totals or notes."""
    empty = _empty_rows(cells)
    if len(empty) and empty[0] + len(empty) < len(cells.lines):
        cells.notes.append(f"Skipped empty rows, the first on {cells.place(empty[0])}.")
    _remove(cells, empty)
    _remove_headers(cells, header)
    if ends:
        _remove_ending(cells, alone)


def tidy_but_keep_empty(cells: Cells, header: Row | None, *, ends: bool, alone: bool) -> None:
    """Remove the others with a warning. Empty rows go only if they set totals or notes apart."""
    n_notes = len(cells.notes)
    _remove_headers(cells, header)
    if ends:
        filled = replace(cells, columns=dict(cells.columns), notes=cells.notes)
        _remove(filled, _empty_rows(filled))
        n_filled = len(filled.lines)
        _remove_ending(filled, alone)
        if len(filled.lines) < n_filled:
            _remove(cells, np.flatnonzero(cells.lines > filled.lines[-1]))
    cells.warnings += [f"{note} {NO_OUTPUT}" for note in cells.notes[n_notes:]]
    del cells.notes[n_notes:]
    empty = _empty_rows(cells)
    if len(empty):
        cells.notes.append(f"Kept empty rows, the first on {cells.place(empty[0])}.")


def _empty_rows(cells: Cells) -> Ints:
    return _rows_equal(cells, [""] * len(cells.columns))


def _remove_headers(cells: Cells, header: Row | None) -> None:
    if header and len(header) > 1:
        again = _rows_equal(cells, header)
        if len(again):
            first = cells.place(again[0])
            cells.notes.append(f"Skipped the header where it repeats, first on {first}.")
            _remove(cells, again)


def _remove_ending(cells: Cells, alone: bool) -> None:
    _remove_from(cells, _footer(cells), "Skipped the notes from {} on.")
    _remove_from(cells, _totals(cells, alone), "Skipped the totals on {}.")


def first_filled(column: Any) -> int | None:
    """Return the first row in which a column is not empty, if any."""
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
        cells.lines = cells.lines[kept]
        mask = pa.array(kept)
        at_the_end = kept[: len(cells.lines)].all()
        for name, column in cells.columns.items():
            cells.columns[name] = column[: len(cells.lines)] if at_the_end else column.filter(mask)


def _remove_from(cells: Cells, row: int, note: str) -> None:
    if row < len(cells.lines):
        cells.notes.append(note.format(cells.place(row)))
        _remove(cells, np.arange(row, len(cells.lines)))


def _row(cells: Cells, row: int) -> list[str]:
    values = (column[row].as_py() for column in cells.columns.values())
    return ["" if value is None else str(value).strip() for value in values]


def _footer(cells: Cells) -> int:
    """Return the first row of any notes, which are set apart and fill only the first column."""
    end = first = len(cells.lines)
    for row in range(end - 1, max(end - _FOOTER_ROWS, 1), -1):
        text, *rest = _row(cells, row)
        if not rest or any(rest) or numerals.is_bare_numeral(text):
            break
        apart = cells.lines[row] - cells.lines[row - 1] > cells.lines[1] - cells.lines[0]
        if (apart and " " in text) or re.match(r"(?i)[#*(].* |(source|notes?)\b.*:", text):
            first = row
    return first


def _totals(cells: Cells, alone: bool) -> int:
    """Return the first of any last rows that sum up the others."""
    end = len(cells.lines)
    for row in range(max(end - _SUMMARY_ROWS, 2), end):
        labels = [next(filter(None, _row(cells, later))) for later in range(row + 1, end)]
        if all(re.match(_TOTAL, label) for label in labels) and _is_total(cells, row, alone):
            return row
    return end


def _is_total(cells: Cells, row: int, alone: bool) -> bool:
    """Tell whether a row is a total.

    The word may be a rare category, so it needs a sum to bear it out, or to be the only word in its
    row in the table's only file.
    """
    texts = _row(cells, row)
    columns = list(cells.columns.values())
    words = [at for at, text in enumerate(texts) if text and not numerals.is_numeral(text)]
    if not words:  # Then it has gaps where the others have their words, and only sums.
        gaps = [each for each, text in zip(columns, texts, strict=True) if not text]
        filled = [each for each, text in zip(columns, texts, strict=True) if text]
        suspect = row >= 5 and any(first_filled(each[:row]) is not None for each in gaps)
        return suspect and all(_adds_up(each, row) for each in filled)
    if not re.match(_TOTAL, texts[words[0]]):
        return False
    above = pc.utf8_trim_whitespace(columns[words[0]][:row])
    if pc.any(pc.match_substring_regex(above, _TOTAL)).as_py():
        return False
    if alone and words == [0] and "total" in texts[0].lower():
        return True
    return any(_adds_up(column, row, np.nansum, np.nanmean) for column in columns)


def _adds_up(column: Any, row: int, *ways: Callable[[Floats], Any]) -> bool:
    """Tell whether a cell is the sum of those above it, or what one of ``ways`` gives."""
    parsed = (numerals.parse(column[: row + 1], mark).numbers for mark in numerals.OTHER_MARK)
    return any(
        np.isclose(way(each[:-1]), each[-1], rtol=1e-3)
        for each in parsed
        if len(np.unique(each[np.isfinite(each)])) > 1
        and np.nan_to_num(each[:-1]).astype(bool).sum() > 1
        for way in ways or [np.nansum]
    )
