"""A reader for each format, chosen by what the file starts with or else by its suffix."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import Opened
from bdra.reading.formats import arff, delimited, frames, libsvm, parquet, statistical, workbook
from bdra.reading.formats.text import start_of
from bdra.reading.layout import transposed

Reader = Callable[[Opened, Hints], Cells]

_FORMATS: list[tuple[Reader, bytes, set[str]]] = [
    (workbook.read, rb"PK\x03\x04|\xd0\xcf\x11\xe0", {".xlsx", ".ods"}),
    (parquet.read, rb"PAR1\x15", {".parquet", ".pq"}),
    (statistical.reader("sav"), rb"\$FL[23]", {".sav", ".zsav"}),
    (statistical.reader("por"), rb"(?s).{40}ASCII SPSS PORT FILE", {".por"}),
    (statistical.reader("dta"), rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", {".dta"}),
    (statistical.reader("sas7bdat"), rb"\x00{12}\xc2\xea\x81\x60", {".sas7bdat"}),
    (statistical.reader("xport"), rb"HEADER RECORD\*{7}LIB", {".xpt"}),
    (arff.read, rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s", {".arff"}),
    (libsvm.read, libsvm.START, {".libsvm", ".svm", ".svmlight"}),
]
"""Each with a pattern for its first bytes. Anything else is delimited text."""


def reader_of(opened: Opened) -> Reader:
    start = start_of(opened.stream)
    by_content = (reader for reader, pattern, _ in _FORMATS if re.match(pattern, start))
    by_name = (reader for reader, _, suffixes in _FORMATS if opened.suffix in suffixes)
    return next(by_content, None) or next(by_name, delimited.read)


def read(opened: Opened, hints: Hints) -> Cells:
    reader = reader_of(opened)
    if hints.sheet is not None and reader is not workbook.read:
        raise InputError(
            "it is not a workbook, so it has no sheets. Leave out ", Option("sheet"), "."
        )
    return _read_with(lambda given: reader(opened, given), hints)


def read_frame(table: Any, hints: Hints) -> Cells:
    if (hints.sheet, hints.header, hints.encoding) != (None, None, None):
        raise InputError("sheet, header and encoding are for files. Leave them out.")
    return _read_with(lambda given: frames.read(table, given), hints)


def _read_with(reader: Callable[[Hints], Cells], hints: Hints) -> Cells:
    """Call a reader, and do what all formats share: float32, transposing, the decimal mark."""
    flags = hints.model_dump(include={"sheet", "encoding", "transpose"})
    cells = reader(Hints(header=False, **flags) if hints.transpose else hints)
    if not cells.columns:
        raise InputError("it has no columns.")
    for name, column in cells.columns.items():
        if column.type == pa.float32() and not hints.exact_float32:
            from bdra.reading.formats import float32  # numba takes a second to load.

            cells.columns[name] = pa.array(float32.as_typed(np.asarray(column)))
    if hints.transpose:
        cells = transposed(cells, hints)
    cells.mark = hints.decimal
    cells.mark_is_given = bool(hints.decimal)
    return cells
