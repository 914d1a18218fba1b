"""A table's first rows, and what is understood of each column, before a target is chosen."""

from functools import partial
from typing import Literal

from pydantic import BaseModel

from bdra.errors import InputError
from bdra.reading import inference
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import naming
from bdra.reading.labels import FEW_CLASSES
from bdra.reading.numerals import BLANK
from bdra.reading.selection import LeftOut, Selection
from bdra.reading.source import Source

FIRST_ROWS = 6


class Understood(BaseModel):
    name: str
    cells: list[str]
    """The first, as they are written."""
    kind: Literal["numbers", "categories", "left out", "unreadable"]
    reason: str = ""
    """Why it is left out, or cannot be read."""
    missing: int = 0
    classes: list[str] = []
    """Its values, if they are few."""


class Preview(BaseModel):
    rows: int
    is_whole: bool
    """False for a large table, of which only so many rows were read."""
    columns: list[Understood]
    notes: list[str]
    warnings: list[str]


def preview(source: Source, hints: Hints) -> Preview:
    """A column that cannot be read does not stop it, since the user may yet leave that out."""
    is_whole = hints.transpose or not source.is_large
    with naming(source.name):
        pieces = source.whole(hints) if is_whole else source.head(hints)
    first, uncorrected = pieces[0], Selection("", set(), set(), set())
    inference.settle_marks(pieces)
    row_names = first.names[0] if first.has_row_names else None
    columns = inference.by_column(pieces, first.names, partial(_understood, uncorrected, row_names))
    return Preview(
        rows=sum(len(cells.lines) for cells in pieces),
        is_whole=is_whole,
        columns=[*columns.values()],
        notes=[*dict.fromkeys(first.notes)],
        warnings=[*dict.fromkeys(first.warnings)],
    )


def _understood(
    selection: Selection, row_names: str | None, pieces: list[Cells], name: str
) -> Understood:
    written = partial(Understood, name=name, cells=pieces[0].text(name)[:FIRST_ROWS].to_pylist())
    if len(pieces[0].coded(name).dictionary) <= 2 * FEW_CLASSES:
        classes = inference.as_categories(pieces, name, BLANK)[1].cat.categories.tolist()
        written = partial(written, classes=classes if len(classes) <= FEW_CLASSES else [])
    try:
        found = selection.feature(row_names, pieces, name)
    except InputError as error:
        return written(kind="unreadable", reason=str(error))
    if isinstance(found, LeftOut):
        return written(kind="left out", reason=found.reason)
    return written(kind=found[0].kind, missing=found[1].isna().sum())
