"""Read SPSS, Stata and SAS files, with their value labels."""

import re
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.files import Opened
from bdra.reading.formats import frames
from bdra.reading.limits import check_size, check_stream

_DATE_FORMAT = re.compile(
    r"%-?(t[a-zC]|d)|[AEJS]?DATE|MOYR|QYR|WKYR|YYM|YYQ|MMDD|DDMM|MONYY|.8601D"
)
"""pyreadstat leaves some dates as numbers, such as Stata's months."""


def reader(kind: str) -> Callable[[Opened, Hints], Cells]:
    """Return the reader of the format that pyreadstat calls ``kind``."""
    return partial(_read, kind)


def _read(kind: str, source: Opened, hints: Hints) -> Cells:
    import pyreadstat

    check_stream(source.stream)
    load = getattr(pyreadstat, f"read_{kind}")
    if hints.encoding and kind != "por":
        load = partial(load, encoding=hints.encoding)
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = _copied(source.stream, Path(folder, "table"))
            _, about = load(path, metadataonly=True)
            check_size(rows=about.number_rows or 0, columns=about.number_columns)
            table, about = load(path)
            sets = _catalog(source, Path(folder)) if kind == "sas7bdat" else about.value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        fault = f"it cannot be read as SPSS, Stata or SAS ({error}). Save it again, or give "
        raise InputError(fault, Option("encoding"), " if its text is the trouble.") from None
    singles = [name for name, own in about.readstat_variable_types.items() if own == "float"]
    cells = frames.read(table.astype(dict.fromkeys(singles, "float32")), hints)
    cells.has_integers = False
    for name, own in zip(cells.names, about.column_names, strict=True):
        if _DATE_FORMAT.match(about.original_variable_types.get(own) or ""):
            cells.declared[name] = Declared.DATES
        labels = sets.get(about.variable_to_label.get(own), {})
        by_code = {str(code).removesuffix(".0"): text for code, text in labels.items() if text}
        if by_code and cells.columns[name].type != pa.null():
            cells.value_labels[name] = by_code
            # A label for 99 alone, or for a scale's two ends, leaves a column numeric.
            if by_code.keys() >= {code for code in cells.distinct(name)[1] if code}:
                cells.declared[name] = Declared.CATEGORIES
    return cells


def _catalog(source: Opened, folder: Path) -> dict[str, Any]:
    """Return the value labels that SAS keeps in a file of their own, beside the table."""
    import pyreadstat

    table = PurePosixPath(source.file.path)
    for name in (f"{table.stem}.sas7bcat", "formats.sas7bcat"):
        beside = source.file.model_copy(update={"path": str(table.with_name(name)), "name": name})
        if beside.exists():
            with beside.open() as opened:
                _, about = pyreadstat.read_sas7bcat(_copied(opened.stream, folder / "catalog"))
                return dict(about.value_labels)
    return {}


def _copied(stream: Any, path: Path) -> str:
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return str(path)
