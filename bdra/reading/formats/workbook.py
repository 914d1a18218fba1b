"""Read Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Sequence
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import Opened
from bdra.reading.formats import sheet_xml
from bdra.reading.formats.sheet_xml import Range
from bdra.reading.layout import Layout, lay_out
from bdra.reading.limits import check_size, check_stream
from bdra.reading.names import find, listed, respaced

_SAMPLED_NUMBERS = 20
"""How many of a column's first numbers show its format."""

_Grid = list[list[Any]]


class _Merge(NamedTuple):
    """Merged cells, by their places in the grid of the sheet's values."""

    rows: range
    columns: range


def read(source: Opened, hints: Hints) -> Cells:
    check_stream(source.stream)
    try:
        archive = zipfile.ZipFile(source.stream) if zipfile.is_zipfile(source.stream) else None
        if archive:
            check_size(unpacked=sum(member.file_size for member in archive.infolist()))
        source.stream.seek(0)
        with CalamineWorkbook.from_filelike(source.stream) as book:
            sheet, merged = _load(book, archive, hints.sheet)
            skipped = [name for name in book.sheet_names if name != sheet.name]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"it cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    check_size(rows=sheet.height, columns=sheet.width)
    rows = sheet.to_python()
    above, left = sheet.start or (0, 0)
    top = above + 1
    merges = _within(merged, sheet)
    layout = _lay_out(rows, top, hints)
    # Gaps hide the table's shape, but a title and a header are known by theirs.
    downward = [each for each in merges if each.rows.start + top > layout.top]
    if downward:
        _fill_down(rows, downward)
        layout = _lay_out(rows, top, hints)
    cells = _cells(rows[layout.start - top :], sheet.width, layout, alone=source.file.alone)
    cells.as_spelled = respaced(cells.names, [*map(_shown, rows[layout.top - top])])
    kept = (cells.lines - top).tolist()
    names = dict(zip(layout.positions, layout.names, strict=True))
    if archive:
        firsts = {at: _first_numbers(rows, kept, at) for at in names}
        sample = {left + at: [above + row for row in firsts[at]] for at in names if firsts[at]}
        found = sheet_xml.percentage_columns(archive, sheet.name, sample)
        cells.percentages = {names[column - left] for column in found}
    # Totals and notes are gone by now. Spread across their rows, they would have looked like data.
    in_body = [each for each in merges if each.rows.start + top >= layout.start]
    for at in _fill(rows, in_body, layout.positions):
        cells.columns[names[at]] = _column([rows[row][at] for row in kept])
    cells.sheets = sheet.name, *skipped
    if skipped:
        note = f"Read sheet {sheet.name!r} and skipped {listed(skipped)}; "
        cells.notes.insert(0, Message(note, Option("sheet"), " picks another."))
    return cells


def _load(
    book: CalamineWorkbook, archive: zipfile.ZipFile | None, wanted: str | int | None
) -> tuple[CalamineSheet, list[Range]]:
    """Return the sheet asked for, or else the visible one with the most cells, and its merges."""
    is_ods = archive is not None and sheet_xml.is_ods(archive)
    has_ranges = archive is None or (not is_ods and sheet_xml.may_have_merges(archive))
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = visible or book.sheet_names
    if wanted is not None:
        names = [find(wanted, book.sheet_names, "sheet")]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=has_ranges) for name in names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if archive and is_ods:
        return sheet, sheet_xml.ods_merged_ranges(archive, sheet.name)
    return sheet, sheet.merged_cell_ranges if has_ranges else []


def _lay_out(rows: _Grid, top: int, hints: Hints) -> Layout:
    texts = (list(map(_shown, row)) for row in rows)
    return lay_out(enumerate(texts, top), hints, "row")


def _cells(body: _Grid, width: int, layout: Layout, *, alone: bool) -> Cells:
    while body and not "".join(map(_shown, body[-1])).strip():
        body.pop()  # Formats and formulas often reach past the table's end.
    columns = [_column([row[at] for row in body]) for at in range(width)]
    cells = layout.cells(np.arange(len(body)) + layout.start, columns, alone=alone)
    cells.has_integers = False
    # A number among text is written with a point, whatever the text's own mark is.
    mixed = [at for at, column in enumerate(columns) if column.type == pa.string()]
    among_text = (row[at] for at in mixed for row in body)
    fractions = (isinstance(cell, float) and not cell.is_integer() for cell in among_text)
    cells.points_less_commas = sum(fractions)
    return cells


def _within(merged: list[Range], sheet: CalamineSheet) -> list[_Merge]:
    """Return the merges that start among the sheet's values, cut off where those end."""
    above, left = sheet.start or (0, 0)
    merges = []
    for (first_row, first_column), (last_row, last_column) in merged:
        rows = range(first_row - above, min(last_row - above + 1, sheet.height))
        columns = range(first_column - left, min(last_column - left + 1, sheet.width))
        if rows and columns and rows.start >= 0 and columns.start >= 0:
            merges.append(_Merge(rows, columns))
    return merges


def _fill_down(rows: _Grid, merges: list[_Merge]) -> None:
    """Copy each value down its own column. A row with nothing of its own stays empty."""
    for merge in merges:
        at = merge.columns.start
        for row in merge.rows[1:]:
            if any(cell != "" for cell in rows[row]):
                rows[row][at] = rows[merge.rows.start][at]


def _fill(rows: _Grid, merges: list[_Merge], positions: list[int]) -> set[int]:
    """Copy each value to all of its merged cells, and return the table's columns that changed."""
    in_table = set(positions)
    changed = set()
    for merge in merges:
        value = rows[merge.rows.start][merge.columns.start]
        columns = in_table.intersection(merge.columns)
        if isinstance(value, str) and len(columns) == len(in_table) > 2:
            continue  # A remark across the whole table is no value of each column.
        for row, at in product(merge.rows, columns):
            if rows[row][at] != value:
                rows[row][at] = value
                changed.add(at)
    return changed


def _first_numbers(rows: _Grid, kept: list[int], at: int) -> list[int]:
    numbers = (row for row in kept if type(rows[row][at]) in (float, int))
    return list(islice(numbers, _SAMPLED_NUMBERS))


def _column(cells: Sequence[object]) -> Any:
    """Return numbers as numbers, so that no decimal mark in the sheet's text can change them."""
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    return pa.array(map(_shown, cells), pa.string())


def _shown(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
