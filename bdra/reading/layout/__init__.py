"""Find the table in a grid of text cells: below a title, between empty rows and columns.

Text files and workbooks need this. `header` judges the rows above the data, and `body` those among
and below it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.layout import body
from bdra.reading.layout.header import (
    TITLE_ROWS,
    Row,
    find_captions,
    find_orange_rows,
    is_header,
    title_height,
)
from bdra.reading.limits import check_size
from bdra.reading.names import column_names, fold
from bdra.reading.numerals import is_numeral

HEAD_ROWS = 1_000
HEAD_CELLS = 200_000
CAPTION_ROWS = 200
"""How many rows a further header row is compared with."""
NO_HEADER = "Found no header, so the columns are column1, column2 and so on."

NumberedRow = tuple[int, list[str]]
"""A row's place in the file, and its cells."""


@dataclass
class Layout:
    row_word: str
    """What messages call a row: "line", "row" or "column"."""
    top: int
    """The table's first line."""
    start: int
    """The first line after its header."""
    width: int
    positions: list[int]
    """Of the columns that have a name or a value."""
    header: Row | None
    captions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    declared: dict[str, Declared] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sample: Sequence[Row] = ()
    """The first rows below a header, at ``positions``."""
    fills_short_rows: bool = False
    """As Orange does. Elsewhere a short row may have lost any of its cells."""
    every_row: bool = False
    """See `Hints.every_row`."""

    @property
    def names(self) -> list[str]:
        return column_names(self.header or [""] * len(self.positions))

    def cells(
        self,
        lines: Ints,
        columns: Sequence[Any],
        short_rows: Sequence[NumberedRow] = (),
        *,
        ends: bool = True,
        alone: bool = True,
    ) -> Cells:
        """Return the table's cells, given every column of the rows from ``start`` on.

        ``ends`` says that these rows end the file, and ``alone`` that the table has no other file.
        """
        cells = Cells(
            dict(zip(self.names, (columns[at] for at in self.positions), strict=True)),
            lines,
            self.row_word,
            has_header=self.header is not None,
            has_row_names=self.header is not None and not self.header[0],
            declared=dict(self.declared),
            captions=dict(self.captions),
            notes=list(self.notes),
            warnings=list(self.warnings),
        )
        for at in sorted(set(range(len(columns))) - set(self.positions)):
            row = body.first_filled(columns[at])
            if row is not None:
                texts = [str(column[row].as_py() or "") for column in columns]
                raise self.ragged(lines[row], texts)
        tidy = body.tidy_but_keep_empty if self.every_row else body.tidy
        tidy(cells, self.header, ends=ends, alone=alone)
        for line, row_cells in short_rows:
            if not self.fills_short_rows and line in cells.lines:
                raise self.ragged(line, row_cells)
        return cells

    def tell_skipped(self, what: str, *, may_be_data: bool) -> None:
        """Note rows above the data, or warn of them if they might have needed an answer."""
        if self.every_row and may_be_data:
            self.warnings.append(f"Skipped {what}. {body.NO_OUTPUT}")
        else:
            self.notes.append(f"Skipped {what}.")

    def ragged(self, line: int, row: Row) -> InputError:
        """Return the error for a row with too few cells, or too many."""
        return InputError(
            f"{self.row_word} {line} does not fit the table's {len(self.positions)} columns: "
            f"it has {len(row)}. It starts {row[0][:40]!r}. Mend or delete it, and put quotes "
            "around text that holds the separator."
        )


def lay_out(rows: Iterable[NumberedRow], hints: Hints, row_word: str) -> Layout:
    """Work out a table's layout from its first rows."""
    lines, head, empty_lines = _head(rows)
    known = {fold(name) for name in hints.known}
    top = title_height(lines, head, known)
    first, *below = head[top:]
    if first[0] == "#" and below and len(first) == len(below[0]) + 1:  # NumPy's header.
        first = first[1:]
    has_header = is_header(first, below, known) if hints.header is None else hints.header
    if not has_header and len(known) > 1 and all(len(row) == len(first) for row in head[:top]):
        top = 0  # Rows to classify may be all but empty.
        first, *below = head
    if (has_header or hints.transpose) and _leaves_out_row_names(first, below):
        first = ["", *first]
        has_header = True
    width, positions = _used_columns(first, below, has_header)
    if not has_header and len(hints.known) == width:  # The last may just be empty here.
        positions = list(range(width))
    layout = Layout(row_word, lines[top], lines[top] + has_header, width, positions, None)
    layout.every_row = hints.every_row
    if len(first) <= positions[-1] or any(first[positions[-1] + 1 :]):
        raise layout.ragged(lines[top], first)
    if top:
        layout.tell_skipped(f"the title above {row_word} {lines[top]}", may_be_data=not has_header)
    if has_header:
        layout.header = [first[at] for at in positions]
        _skip_captions(layout, below, lines[top + 1 :], hints)
    else:
        layout.notes.append(NO_HEADER)
    if hints.every_row and (has_header or not top):
        # The first rows of data may be empty ones.
        header_end = max((line for line in lines if line < layout.start), default=0)
        layout.start = min(
            (line for line in (*lines, *empty_lines) if line > header_end), default=layout.start
        )
    return layout


def _skip_captions(layout: Layout, below: list[Row], lines: list[int], hints: Hints) -> None:
    """Move the layout's start past any further header rows among those ``below`` the names."""
    positions = layout.positions
    rows = [[row[at] if at < len(row) else "" for at in positions] for row in below[:CAPTION_ROWS]]
    if of_orange := find_orange_rows(layout.names, rows, lines):
        height, layout.declared = of_orange
        layout.fills_short_rows = True
    elif hints.transpose:  # They will be columns, and the class may be among them.
        height = 0
    else:
        height, layout.captions = find_captions(layout.names, rows, hints)
    if height:
        skipped = f" {lines[0]}" if height == 1 else f"s {lines[0]} to {lines[height - 1]}"
        is_expected = bool(of_orange or hints.captions)
        what = f"{layout.row_word}{skipped}, as more of the header"
        layout.tell_skipped(what, may_be_data=not is_expected)
    layout.sample = rows[height:]
    if lines:
        layout.start = lines[height] if height < len(lines) else lines[-1] + 1


def _head(rows: Iterable[NumberedRow]) -> tuple[list[int], list[Row], list[int]]:
    """Return the places of the first rows that are not empty, those rows, and the other places."""
    empty_lines: list[int] = []
    lines: list[int] = []
    head: list[Row] = []
    for line, cells in rows:
        check_size(columns=len(cells))
        row = list(map(str.strip, cells))
        if any(row):
            lines.append(line)
            head.append(row)
        else:
            empty_lines.append(line)
        if len(head) >= min(HEAD_ROWS, TITLE_ROWS + HEAD_CELLS // max(len(row), 1)):
            break
    if not head:
        raise InputError("it is empty. Check that the table was saved.")
    return lines, head, empty_lines


def _used_columns(first: Row, body: Sequence[Row], has_header: bool) -> tuple[int, list[int]]:
    """Return the usual number of cells, and where the columns with a name or a value are."""
    width = mode(len(row) for row in [first, *body])
    rows = [row for row in [first, *body] if len(row) in (width, width - 1)]
    used = [at for at, cells in enumerate(zip_longest(*rows)) if any(cells)]
    return width, used if has_header else list(range(used[-1] + 1))


def _leaves_out_row_names(header: Row, body: Sequence[Row]) -> bool:
    """Tell whether the header has no cell above the row names, as with R's write.table."""
    wider = (row[0] for row in body if len(row) == len(header) + 1)
    names = {name for name in wider if not ("." in name and is_numeral(name))}
    return len(names) == len(body) > 1 and any(row[-1] for row in body)


def transposed(cells: Cells, hints: Hints) -> Cells:
    """Transpose a table whose columns are the samples. Its first column gives the names."""
    width = len(cells.lines) + cells.has_header
    check_size(columns=width)
    rows = []
    for name in cells.names:
        first = pa.array([name] if cells.has_header else [], pa.string())
        rows.append(pa.concat_arrays([first, cells.text(name)]))
    texts = (row.to_pylist() for row in rows)
    layout = lay_out(enumerate(texts, 1), hints.model_copy(update={"transpose": False}), "column")
    flat = pa.concat_arrays([pa.array([], pa.string()), *rows[layout.start - 1 :]])
    columns = [flat.take(np.arange(at, len(flat), width)) for at in range(width)]
    turned = layout.cells(np.arange(layout.start, len(rows) + 1), columns, ends=False)
    turned.separator = cells.separator
    turned.has_row_names = turned.has_header
    turned.notes = [note for note in cells.notes if note != NO_HEADER] + turned.notes
    return turned
