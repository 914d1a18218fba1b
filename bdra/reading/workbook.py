"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from bdra.errors import InputError
from bdra.reading.layout import lay_out
from bdra.reading.limits import check_size
from bdra.reading.names import find, listed
from bdra.reading.source import Source


def open_workbook(
    path: Path, sheet: str | int | None, header: bool | None, known: Collection[str]
) -> Source:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(unpacked=sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            chosen = _choose(book, sheet)
            skipped = [name for name in book.sheet_names if name != chosen.name]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"it cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    check_size(rows=chosen.height, columns=chosen.width)
    cells = [[_shown(cell) for cell in row] for row in chosen.to_python()]
    lines = np.arange(len(cells)) + 1 + (chosen.start or (0, 0))[0]
    blocks = [(lines, pa.array(cells, pa.list_(pa.string())))] if cells else []
    source = lay_out(lambda: iter(blocks), header, known, row_word="row")
    if skipped:
        note = f"Read sheet {chosen.name!r} and skipped {listed(skipped)}; --sheet picks another."
        source.notes.insert(0, note)
    return source


def _choose(book: CalamineWorkbook, sheet: str | int | None) -> CalamineSheet:
    """The sheet asked for, or else the visible one with the most cells."""
    if sheet is not None:
        return book.get_sheet_by_name(find(sheet, book.sheet_names, "sheet"))
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = map(book.get_sheet_by_name, visible or book.sheet_names)
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


def _shown(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
