"""Remove the rows that are no data: empty ones, repeated headings, totals and notes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Floats, Ints
from bdra.reading import numerals
from bdra.reading.cells import Cells
from bdra.reading.layout.header import CAPTION_ROWS, TITLE_ROWS, Row

NO_OUTPUT = "The output has no row for what was skipped."
_TOTAL = r"(?i)^((grand |overall )?total(e?s)?|sum|summe|gesamt|average|mean):?( \(.*\))?$"
_SUMMARY_ROWS = 3
_FOOTER_ROWS = 30


@dataclass
class Heading:
    """The rows above the data as they are written, which each later section may repeat."""

    titles: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    """The header, then its further rows."""


def tidy(cells: Cells, heading: Heading, *, ends: bool, alone: bool) -> None:
    """Remove them with a note. Only rows that end the file (``ends``) can be totals or notes."""
    _remove_headings(cells, heading)
    empty = _empty_rows(cells)
    if len(empty) and empty[0] + len(empty) < len(cells.lines):
        cells.notes.append(f"Skipped empty rows, the first on {cells.place(empty[0])}.")
    _remove(cells, empty)
    if ends:
        _remove_ending(cells, alone)


def tidy_but_keep_empty(cells: Cells, heading: Heading, *, ends: bool, alone: bool) -> None:
    """Remove the others with a warning. Empty rows go only if they set any of those apart."""
    n_notes = len(cells.notes)
    _remove_headings(cells, heading)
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


def _remove_headings(cells: Cells, heading: Heading) -> None:
    """Remove the header where it repeats, with its further rows below and any title above."""
    if not heading.rows or len(heading.rows[0]) < 2:
        return
    again = _rows_equal(cells, heading.rows[0])
    if not len(again):
        return
    cells.notes.append(f"Skipped the header where it repeats, first on {cells.place(again[0])}.")
    removed = [again]
    for row in heading.rows[1:]:
        removed.append(np.intersect1d(removed[-1] + 1, _rows_equal(cells, row)))
    titles = [row for at in again for row in range(_title_start(cells, at, heading.titles), at)]
    if titles:
        first = next(row for row in titles if any(_row(cells, row)))
        text = next(filter(None, _row(cells, first)))
        cells.notes.append(f"Skipped later titles, the first on {cells.place(first)}: {text!r}.")
    _remove(cells, np.concatenate([*removed, np.array(titles, np.int64)]))


def _title_start(cells: Cells, header: int, first_titles: list[Row]) -> int:
    """Return where the title above a repeat of the header starts, with the empty rows around it.

    A row of data can have a title's shape. So a title is also set apart by an empty line, or is a
    word that stands where the first section has its title, or in a column of numbers.
    """
    start = header
    n_rows = 0
    for row in range(header - 1, max(header - 1 - TITLE_ROWS, 0), -1):
        texts = _row(cells, row)
        if not any(texts):
            continue
        if not _has_a_titles_shape(texts, first_titles):
            break
        n_rows += 1
        above = _row(cells, row - 1)
        is_apart = not any(above) or _follows_a_gap(cells, row)
        is_a_word = not numerals.is_numeral(texts[0]) and texts[0].lower() not in numerals.NO_NUMBER
        among_numbers = is_a_word and numerals.is_numeral(above[0])
        in_its_place = is_a_word and n_rows <= len(first_titles) and _starts_anew(cells, row)
        if is_apart or among_numbers or in_its_place or texts in first_titles:
            start = row
        if is_apart and n_rows >= len(first_titles):
            break
    while 0 < start < header and not any(_row(cells, start - 1)):
        start -= 1
    return start


def _starts_anew(cells: Cells, row: int) -> bool:
    """Tell whether a row's first cell differs from those in the rows before it."""
    before = next(iter(cells.columns.values()))[max(row - CAPTION_ROWS, 0) : row]
    return not pc.any(_equal(before, _row(cells, row)[0])).as_py()


def _has_a_titles_shape(texts: Row, first_titles: list[Row]) -> bool:
    """Tell whether a row fills only its first cell, or the same few cells as a first title."""
    filled = [bool(text) for text in texts]
    if not any(filled[1:]) or texts in first_titles:
        return True
    return not all(filled) and any(filled == [*map(bool, title)] for title in first_titles)


def _follows_a_gap(cells: Cells, row: int) -> bool:
    return bool(cells.lines[row] - cells.lines[row - 1] > cells.lines[1] - cells.lines[0])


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
        apart = _follows_a_gap(cells, row)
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
