"""Find the table in a grid of text cells: below a title, between empty rows and columns.

Text files and workbooks need this. `header` and `two_rows` judge the rows above the data, and
`body` those among and below it.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.layout import body, two_rows
from bdra.reading.layout.header import (
    CAPTION_ROWS,
    TITLE_ROWS,
    Row,
    find_captions,
    find_orange_rows,
    is_header,
    title_height,
)
from bdra.reading.limits import check_size
from bdra.reading.names import column_names, fold
from bdra.reading.numerals import is_bare_numeral, is_numeral

HEAD_ROWS = 1_000
HEAD_CELLS = 200_000
_FEW_LABELS = 10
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
    heading: body.Heading = field(default_factory=body.Heading)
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
        tidy(cells, self.heading, ends=ends, alone=alone)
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
    upper = None if hints.header is False else two_rows.find(head, top, hints)
    if upper is not None:
        top = upper
    first, *below = head[top:]
    if first[0] == "#" and below and len(first) == len(below[0]) + 1:  # NumPy's header.
        first = first[1:]
    has_header = hints.header
    if has_header is None:
        has_header = upper is not None or is_header(first, below, known)
    if not has_header and len(known) > 1 and all(len(row) == len(first) for row in head[:top]):
        top = 0  # Rows to classify may be all but empty.
        first, *below = head
    lacks_a_name = (has_header or hints.transpose) and _lacks_first_name(first, below, known)
    if lacks_a_name:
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
        layout.header = _at(positions, first)
        titles = [_at(positions, row) for row in head[:top]]
        layout.heading = body.Heading(titles, [layout.header])
        if lacks_a_name and hints.known[:1] != ("column1",):
            layout.notes.append("The header is one name short, so the first column is column1.")
        height = 1
        if upper is not None:
            _name_from_two_rows(layout, _at(positions, below[0]), lines[top + 1], hints)
            height = 2
        _skip_captions(layout, head[top + height :], lines[top + height :], hints)
    else:
        layout.notes.append(NO_HEADER)
    if hints.every_row and (has_header or not top):
        # The first rows of data may be empty ones.
        header_end = max((line for line in lines if line < layout.start), default=0)
        layout.start = min(
            (line for line in (*lines, *empty_lines) if line > header_end), default=layout.start
        )
    return layout


def _name_from_two_rows(layout: Layout, lower: Row, line: int, hints: Hints) -> None:
    [upper] = layout.heading.rows
    layout.heading.rows.append(lower)
    layout.header = two_rows.header(upper, lower, hints)
    layout.start = line + 1
    named = f"Named the columns from {layout.row_word}s {layout.top} and {line}."
    is_expected = set(hints.known) & (set(layout.names) - set(column_names(upper)))
    if layout.every_row and not is_expected:
        layout.warnings.append(f"{named} The output has no row for either.")
    else:
        layout.notes.append(named)


def _skip_captions(layout: Layout, below: list[Row], lines: list[int], hints: Hints) -> None:
    """Move the layout's start past any further header rows among those ``below`` the names."""
    rows = [_at(layout.positions, row) for row in below[:CAPTION_ROWS]]
    header = layout.heading.rows[0]
    if header in rows:  # A later section repeats the captions, which is no sign of data.
        rows = rows[: rows.index(header)]
    if of_orange := find_orange_rows(layout.names, rows, lines):
        height, layout.declared = of_orange
        layout.fills_short_rows = True
    elif hints.transpose:  # They will be columns, and the class may be among them.
        height = 0
    else:
        height, layout.captions = find_captions(layout.names, rows, hints)
    layout.heading.rows += rows[:height]
    if height:
        skipped = f" {lines[0]}" if height == 1 else f"s {lines[0]} to {lines[height - 1]}"
        is_expected = bool(of_orange or hints.captions)
        what = f"{layout.row_word}{skipped}, as more of the header"
        layout.tell_skipped(what, may_be_data=not is_expected)
    layout.sample = rows[height:]
    if lines:
        layout.start = lines[height] if height < len(lines) else lines[-1] + 1


def _at(positions: Sequence[int], row: Row) -> Row:
    return [row[at] if at < len(row) else "" for at in positions]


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


def _lacks_first_name(header: Row, body: Sequence[Row], known: Collection[str]) -> bool:
    """Tell whether the header has no cell above the first column, of row names or labels.

    R writes row names so. Other numbers there may as well be cut at a decimal comma, or belong to
    a header that lacks its last name.
    """
    rows = [row for row in body if row != header]
    if any(len(row) != len(header) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    firsts = {row[0] for row in rows}
    if "column1" in known:
        return True
    if len(rows) < 2 or any("." in cell and is_numeral(cell) for cell in firsts):
        return False
    if len(firsts) == len(rows) or not any(map(is_bare_numeral, firsts)):
        return True
    return 1 < len(firsts) <= _FEW_LABELS < len({row[-1] for row in rows})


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
