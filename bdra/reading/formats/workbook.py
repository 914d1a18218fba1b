"""Read Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import Opened
from bdra.reading.layout import lay_out
from bdra.reading.limits import check_size, check_stream
from bdra.reading.names import find, listed


def read(source: Opened, hints: Hints) -> Cells:
    check_stream(source.stream)
    try:
        if zipfile.is_zipfile(source.stream):
            members = zipfile.ZipFile(source.stream).infolist()
            check_size(unpacked=sum(member.file_size for member in members))
        source.stream.seek(0)
        with CalamineWorkbook.from_filelike(source.stream) as book:
            sheet = _choose(book, hints.sheet)
            skipped = [name for name in book.sheet_names if name != sheet.name]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"it cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    check_size(rows=sheet.height, columns=sheet.width)
    rows = sheet.to_python()
    top = 1 + (sheet.start or (0, 0))[0]
    texts = (list(map(_shown, row)) for row in rows)
    layout = lay_out(enumerate(texts, top), hints, "row")
    body = rows[layout.start - top :]
    while body and not "".join(map(_shown, body[-1])).strip():
        body.pop()  # Formats and formulas often reach past the table's end.
    columns = [_column([row[at] for row in body]) for at in range(sheet.width)]
    cells = layout.cells(np.arange(len(body)) + layout.start, columns, alone=source.file.alone)
    cells.has_integers = False
    # A number among text is written with a point, whatever the text's own mark is.
    mixed = [at for at, column in enumerate(columns) if column.type == pa.string()]
    among_text = (row[at] for at in mixed for row in body)
    fractions = (isinstance(cell, float) and not cell.is_integer() for cell in among_text)
    cells.points_less_commas = sum(fractions)
    if skipped:
        note = f"Read sheet {sheet.name!r} and skipped {listed(skipped)}; "
        cells.notes.insert(0, Message(note, Option("sheet"), " picks another."))
    return cells


def _choose(book: CalamineWorkbook, sheet: str | int | None) -> CalamineSheet:
    """Return the sheet asked for, or else the visible one with the most cells."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if sheet is not None:
        return load(find(sheet, book.sheet_names, "sheet"))
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = map(load, visible or book.sheet_names)
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


def _column(cells: Sequence[object]) -> Any:
    """Return numbers as numbers, so that no decimal mark in the sheet's text can change them."""
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    return pa.array(map(_shown, cells), pa.string())


def _shown(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
