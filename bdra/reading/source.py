"""What every format gives: named columns, a block of rows at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.reading.limits import check_size
from bdra.reading.numerals import parse

Lines = NDArray[np.int64]
Block = tuple[Lines, Sequence[pa.Array]]
"""Each row's place in the file, and each column's cells: numbers, or text with no nulls."""


class NoRowsError(InputError):
    """No fault in one part of a table."""


@dataclass
class Source:
    names: list[str]
    blocks: Callable[[], Iterator[Block]]
    row_word: str = "line"
    has_header: bool = True
    decimal_mark: str = "."
    numerals: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The decimal mark and the unit of each column for which they have been settled."""
    categorical: Collection[str] = ()
    """The columns that the file itself declares to be categories."""
    typed_text: Collection[str] = ()
    """The columns that a DataFrame holds as text."""
    may_end_in_total: bool = False
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def place(self, line: int) -> str:
        return f"{self.row_word} {line}"


@dataclass
class Table:
    source: Source
    columns: dict[str, Any]
    """``Floats``, or a pyarrow array of text."""
    lines: Lines

    def place(self, row: int) -> str:
        return self.source.place(int(self.lines[row]))


def load(source: Source, wanted: Collection[str], text: Collection[str]) -> Table:
    """Read the wanted columns: as numbers where all cells are, and otherwise as text.

    Numbers are parsed block by block, because their text takes three times the memory.
    """
    wanted, text = set(wanted), set(text)
    pieces: dict[str, list[Floats | pa.Array]] = {n: [] for n in source.names if n in wanted}
    lines: list[Lines] = []
    for block_lines, block in source.blocks():
        lines.append(block_lines)
        check_size(rows=sum(map(len, lines)), columns=len(source.names))
        for name, cells in zip(source.names, block, strict=True):
            if name in wanted:
                mark, _ = source.numerals.get(name, (source.decimal_mark, ""))
                numbers = None if name in text else _numbers(cells, mark)
                pieces[name].append(_text(cells) if numbers is None else numbers)
                text.update([name] if numbers is None else [])
    if not any(map(len, lines)):
        raise NoRowsError("it has column names but no rows. Check that all of it was saved.")
    if any(isinstance(pieces[name][0], np.ndarray) for name in text & wanted):
        pieces.clear()
        return load(source, wanted, text)  # words came late, after text had been let go
    columns = {
        name: (pa.concat_arrays if name in text else np.concatenate)(pieces.pop(name))
        for name in list(pieces)
    }
    table = Table(source, columns, np.concatenate(lines))
    return _without_total(table) if source.may_end_in_total else table


def _text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type) or pa.types.is_boolean(cells.type):
        coded = cells.dictionary_encode()
        cells = pa.array(map(str, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
    # A copy, since a slice would keep its whole block in memory.
    return pa.concat_arrays([cells.cast(pa.string()).fill_null("")])


def _numbers(cells: pa.Array, mark: str) -> Floats | None:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return np.array(cells, dtype=np.float64)
    numbers, words = parse(_text(cells), mark)
    return None if words.any() or np.isnan(numbers).all() else numbers


def _without_total(table: Table) -> Table:
    first = next(iter(table.columns.values()), None)
    if not isinstance(first, pa.Array) or len(first) < 3:
        return table
    totals = pc.match_substring_regex(first, "(?i)^(grand )?totals?:?$")
    if pc.index(totals, True).as_py() != len(first) - 1:
        return table
    table.source.notes.append(f"Skipped the totals on {table.place(-1)}.")
    columns = {name: cells[:-1] for name, cells in table.columns.items()}
    return Table(table.source, columns, table.lines[:-1])
