"""Where the table lies among rows of text: below a title, between empty rows and columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import mode
from typing import Any

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.layout import body, captions, orange
from bdra.reading.layout.header import Row, is_header
from bdra.reading.layout.title import TITLE_ROWS, title_height
from bdra.reading.limits import check_size
from bdra.reading.names import column_names, fold
from bdra.reading.numerals import is_numeral

HEAD_ROWS = 1_000
HEAD_CELLS = 200_000
CAPTION_ROWS = 200
"""How many rows a further header row is compared with."""
NO_HEADER = "Found no header, so the columns are column1, column2 and so on."

Numbered = tuple[int, list[str]]
"""A row's place in the file, and its cells."""


@dataclass
class Layout:
    row_word: str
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
    sample: Sequence[Row] = ()
    """The first rows below a header, at ``positions``."""
    fills_short_rows: bool = False
    """As Orange does. Elsewhere a short row may have lost any of its cells."""

    @property
    def names(self) -> list[str]:
        return column_names(self.header or [""] * len(self.positions))

    def cells(
        self,
        lines: Ints,
        columns: Sequence[Any],
        short: Sequence[Numbered] = (),
        *,
        ends: bool = True,
        alone: bool = True,
    ) -> Cells:
        """From every column of the rows from ``start`` on. ``ends`` says that they are the last."""
        cells = Cells(
            dict(zip(self.names, (columns[at] for at in self.positions), strict=True)),
            lines,
            self.row_word,
            has_header=self.header is not None,
            has_row_names=self.header is not None and not self.header[0],
            declared=dict(self.declared),
            captions=dict(self.captions),
            notes=list(self.notes),
        )
        for at in sorted(set(range(len(columns))) - set(self.positions)):
            if (row := body.first_filled(columns[at])) is not None:
                raise self.ragged(
                    lines[row], [str(column[row].as_py() or "") for column in columns]
                )
        body.tidy(cells, self.header, ends=ends, alone=alone)
        for line, row_cells in short:
            if not self.fills_short_rows and line in cells.lines:
                raise self.ragged(line, row_cells)
        return cells

    def ragged(self, line: int, row: Row) -> InputError:
        return InputError(
            f"{self.row_word} {line} does not fit the table's {len(self.positions)} columns: "
            f"it has {len(row)}. It starts {row[0][:40]!r}. Mend or delete it, and put quotes "
            "around text that holds the separator."
        )


def lay_out(rows: Iterable[Numbered], hints: Hints, row_word: str) -> Layout:
    lines, head = _head(rows)
    known = {fold(name) for name in hints.known}
    top = title_height(lines, head, known)
    first, *below = head[top:]
    if first[0] == "#" and below and len(first) == len(below[0]) + 1:  # NumPy's header.
        first = first[1:]
    has_header = is_header(first, below, known) if hints.header is None else hints.header
    if not has_header and len(known) > 1 and all(len(row) == len(first) for row in head[:top]):
        top, (first, *below) = 0, head  # Rows to classify may be all but empty.
    if (has_header or hints.transpose) and _leaves_out_row_names(first, below):
        first, has_header = ["", *first], True
    width, positions = _used_columns(first, below, has_header)
    if not has_header and len(hints.known) == width:  # The last may just be empty here.
        positions = list(range(width))
    layout = Layout(row_word, lines[top], lines[top] + has_header, width, positions, None)
    if len(first) <= positions[-1] or any(first[positions[-1] + 1 :]):
        raise layout.ragged(lines[top], first)
    layout.notes += [f"Skipped the title above {row_word} {lines[top]}."] * bool(top)
    if not has_header:
        layout.notes.append(NO_HEADER)
        return layout
    layout.header = [first[at] for at in positions]
    used = [[row[at] if at < len(row) else "" for at in positions] for row in below[:CAPTION_ROWS]]
    after = lines[top + 1 :]
    if of_orange := orange.find(layout.names, used, after):
        (height, layout.declared), layout.fills_short_rows = of_orange, True
    elif hints.transpose:  # They will be columns, and the class may be among them.
        height = 0
    else:
        height, layout.captions = captions.find(layout.names, used, hints)
    if height:
        places = " to ".join(dict.fromkeys(map(str, (after[0], after[height - 1]))))
        layout.notes.append(
            f"Skipped {row_word}{'s' * (height > 1)} {places}, as more of the header."
        )
    layout.sample = used[height:]
    layout.start = after[height] if height < len(after) else lines[-1] + 1
    return layout


def _head(rows: Iterable[Numbered]) -> tuple[list[int], list[Row]]:
    """The first rows that are not empty, and their places."""
    lines: list[int] = []
    head: list[Row] = []
    for line, cells in rows:
        check_size(columns=len(cells))
        if any(row := list(map(str.strip, cells))):
            lines.append(line)
            head.append(row)
        if len(head) >= min(HEAD_ROWS, TITLE_ROWS + HEAD_CELLS // max(len(row), 1)):
            break
    if not head:
        raise InputError("it is empty. Check that the table was saved.")
    return lines, head


def _used_columns(first: Row, body: Sequence[Row], has_header: bool) -> tuple[int, list[int]]:
    """The usual number of cells, and the positions of the columns that have a name or a value."""
    width = mode(len(row) for row in [first, *body])
    rows = [row for row in [first, *body] if len(row) in (width, width - 1)]
    used = [at for at, cells in enumerate(zip_longest(*rows)) if any(cells)]
    return width, used if has_header else list(range(used[-1] + 1))


def _leaves_out_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R's write.table has no header cell above the row names."""
    wider = (row[0] for row in body if len(row) == len(header) + 1)
    names = {name for name in wider if not ("." in name and is_numeral(name))}
    return len(names) == len(body) > 1 and any(row[-1] for row in body)
