"""Where the table lies among rows of text: below a title, between empty rows and columns."""

from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import median_high, mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdra.errors import InputError
from bdra.reading.header import Row, is_header, names_columns
from bdra.reading.limits import check_size
from bdra.reading.names import column_names, fold
from bdra.reading.numerals import decimal_mark, has_comma, is_bare_numeral
from bdra.reading.source import Block, Lines, Source

HEAD_ROWS = 1_000
HEAD_CELLS = 200_000
TITLE_ROWS = 30
NO_HEADER = "Found no header, so the columns are column1, column2 and so on."

Rows = tuple[Lines, pa.ListArray]
"""Each row's place in the file, and its cells."""


def lay_out(
    rows: Callable[[], Iterator[Rows]],
    header: bool | None,
    known: Collection[str],
    *,
    row_word: str = "line",
    usual_mark: str = ".",
    part: Callable[[], Iterator[Rows]] | None = None,
) -> Source:
    """``part`` is later rows of the same file, to be read in place of all."""
    lines, head = _head(rows())
    known = {fold(name) for name in known}
    top = _title_height(head, known)
    first, *body = head[top:]
    has_header = is_header(first, body, known) if header is None else header
    kept = _used_columns(first, body, has_header)
    if has_header and _leaves_out_row_names(first, body):
        first = ["", *first]
    if len(first) <= kept[-1] or _reach(first) > kept[-1] + 1:
        raise _ragged(f"{row_word} {lines[top]}", first, len(kept))
    start = lines[top] + has_header
    sample = [cell for row in head[top + has_header :] for cell in row]
    source = Source(
        column_names(first[position] if has_header else "" for position in kept),
        lambda: (_columns(block, start, kept, row_word) for block in (part or rows)()),
        row_word,
        has_header,
        decimal_mark(sample, usual_mark),
        may_end_in_total=True,
    )
    if top:
        source.notes.append(f"Skipped the title above {row_word} {lines[top]}.")
    if not has_header:
        source.notes.append(NO_HEADER)
    if source.decimal_mark == ",":
        source.notes.append("Read numbers with decimal commas: 1,250 is one and a quarter.")
    elif any(map(has_comma, sample)):
        source.notes.append("Read numbers with thousands commas: 1,250 is 1250.")
    return source


def _head(blocks: Iterator[Rows]) -> tuple[list[int], list[Row]]:
    """The first rows that are not empty, and their places."""
    lines: list[int] = []
    head: list[Row] = []
    for block_lines, rows in blocks:
        check_size(columns=pc.max(rows.value_lengths()).as_py())
        for line, cells in zip(block_lines, rows, strict=True):
            if any(row := [cell.strip() for cell in cells.values.to_pylist()]):
                lines.append(int(line))
                head.append(row)
            if len(head) >= min(HEAD_ROWS, TITLE_ROWS + HEAD_CELLS // max(len(row), 1)):
                return lines, head
    if not head:
        raise InputError("it is empty. Check that the table was saved.")
    return lines, head


def _title_height(head: Sequence[Row], known: Collection[str]) -> int:
    """The number of rows above the first that looks like part of the table."""
    width = mode(len(row) for row in reversed(head))
    reach = median_high(map(_reach, head))
    filled = median_high(sum(map(bool, row)) for row in head)
    for height, row in enumerate(head[: min(TITLE_ROWS, len(head) - 1)]):
        cells, below = [cell for cell in row if cell], head[height + 1 :]
        is_named = names_columns(row, known) and len(cells) >= filled
        recurs = row[0] and sum(row[0] == other[0] for other in below) > 1
        if is_named or recurs or is_bare_numeral(cells[0]):
            return height
        short, sparse = _reach(row) < reach, len(cells) <= max(1, filled / 2)
        odd = short or sparse or len(row) != width or row[0].startswith("#")
        if not ((short and sparse) or (odd and _header_follows(below, reach))):
            return height
    return 0


def _header_follows(rows: Sequence[Row], reach: int) -> bool:
    """Whether the next row that is as wide as the table is a header, all of words."""
    for at, row in enumerate(rows[: min(TITLE_ROWS, len(rows) - 1)]):
        if _reach(row) == reach and not row[0].startswith("# "):
            return not any(map(is_bare_numeral, row)) and is_header(row, rows[at + 1 :], ())
    return False


def _used_columns(first: Row, body: Sequence[Row], has_header: bool) -> list[int]:
    """The positions of the columns that have a name or a value."""
    width = mode(len(row) for row in [first, *body])
    rows = [row for row in [first, *body] if len(row) in (width, width - 1)]
    used = sorted({position for row in rows for position, cell in enumerate(row) if cell})
    return used if has_header else list(range(used[-1] + 1))


def _leaves_out_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R's write.table has no header cell above the row names."""
    names = {row[0] for row in body if len(row) == len(header) + 1 and "." not in row[0]}
    return len(names) == len(body) > 1 and any(row[-1] for row in body)


def _reach(row: Row) -> int:
    return max(number for number, cell in enumerate(row, 1) if cell)


def _columns(block: Rows, start: int, kept: Sequence[int], row_word: str) -> Block:
    """Turn the rows from line ``start`` on into columns, without the empty rows."""
    skipped = int(np.searchsorted(block[0], start))
    lines, rows = block[0][skipped:], block[1][skipped:]
    cells = pc.utf8_trim_whitespace(rows.flatten())
    lengths = np.asarray(rows.value_lengths())
    firsts = np.cumsum(lengths) - lengths
    filled = np.asarray(pc.binary_length(cells)) > 0
    counts = np.bincount(np.repeat(np.arange(len(rows)), lengths)[filled], minlength=len(rows))
    lines, lengths, firsts, counts = (a[counts > 0] for a in (lines, lengths, firsts, counts))
    grid = np.add.outer(kept, firsts)
    ragged = (lengths <= kept[-1]) | (filled.take(grid, mode="clip").sum(axis=0) != counts)
    if ragged.any():
        at = ragged.argmax()
        row = cells.slice(firsts[at], lengths[at]).to_pylist()
        raise _ragged(f"{row_word} {lines[at]}", row, len(kept))
    by_column = cells.take(grid.ravel())
    return lines, [by_column.slice(at * len(lines), len(lines)) for at in range(len(kept))]


def _ragged(place: str, row: Row, width: int) -> InputError:
    return InputError(
        f"{place} does not fit the table's {width} columns: it has {len(row)}. It starts "
        f"{row[0][:40]!r}. Mend or delete it, and put quotes around text that holds the separator."
    )
