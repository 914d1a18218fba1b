"""What every format's reader is told, `Hints`, and what it gives, `Cells`."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field

from bdra.arrays import Floats, Ints
from bdra.reading.numerals import Mark, encoded


class Hints(BaseModel, frozen=True):
    """The user's flags, and what training showed."""

    sheet: str | int | None = None
    header: bool | None = None
    encoding: str | None = None
    decimal: Mark | None = None
    transpose: bool = False
    known: tuple[str, ...] = ()
    """Names that the header should have: all of training's, or the target alone."""
    captions: dict[str, tuple[str, ...]] = {}
    """What stood below those names, in further header rows."""
    wanted: frozenset[str] | None = None
    """A reader that can may leave the other columns empty."""
    as_written: tuple[str | int, ...] | None = None
    """The columns whose spelling is needed, or None for all. Others may be read as numbers."""
    most_rows: int | None = None
    """A reader that can may stop here."""
    exact_float32: bool = False
    """See `Schema.exact_float32`."""
    every_row: bool = Field(False, exclude=True)
    """Whether each row needs an answer. An empty one then stays, and skipping any is warned of.

    It is never stored, since only rows to learn from go to workers.
    """


class Declared(StrEnum):
    """What a file itself says of a column."""

    CATEGORIES = "categories"
    DATES = "dates"
    NO_FEATURE = "marked as no feature"


@dataclass
class Cells:
    """Rows of one file or DataFrame, before any column's meaning is settled."""

    columns: dict[str, Any]
    """Arrow arrays of text, float64, integers or Booleans. A null is missing in any column."""
    lines: Ints
    """Each row's place in its file."""
    row_word: str = "row"
    has_header: bool = True
    sheets: tuple[str, ...] = ()
    """Of a workbook: the sheet that was read, and then the others."""
    has_row_names: bool = False
    """Whether the first column may only name the rows, as one with a blank name does."""
    has_integers: bool = True
    """False for a format with one type of number, whose 1.0 is spelled 1."""
    literal: bool = False
    """Whether text such as NA is a value, since the format has its own sign for a missing one."""
    is_typed: bool = False
    """Whether a null is no text. In a column that has one, all text is then a value."""
    separator: str = ""
    has_commas: bool = True
    """False if no cell has one, which saves looking."""
    points_less_commas: int = 0
    """How many cells the reader has found to have a decimal point, less those with a comma."""
    mark: Mark | None = None
    """The decimal mark, once it is settled. None if nothing called the point into question."""
    mark_is_given: bool = False
    declared: dict[str, Declared] = field(default_factory=dict)
    percentages: set[str] = field(default_factory=set)
    """The columns of numbers that a workbook shows as percentages. There 55% is held as 0.55."""
    seconds_in_a_tick: dict[str, float] = field(default_factory=dict)
    """By column of durations, what 1 stands for."""
    as_spelled: dict[str, str] = field(default_factory=dict)
    """By column, its name in the file, if that has other spaces."""
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """By column, what each code stands for."""
    captions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    file: str = ""
    """Its name, where it is read along with others."""
    weights: Floats | None = None
    """Those that the format itself gives its rows, if they are not all 1."""

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def place(self, row: int) -> str:
        """Say where a row is, for a message: "line 12", or "line 12 of a.csv"."""
        place = f"{self.row_word} {self.lines[row]}"
        return f"{place} of {self.file}" if self.file else place

    def coded(self, name: str) -> Any:
        """Return a column as an Arrow dictionary array, and keep it in that form."""
        self.columns[name] = encoded(self.columns[name])
        return self.columns[name]

    def distinct(self, name: str) -> tuple[Ints, list[str]]:
        """Return each row's place among a column's spellings, or -1, and those spellings."""
        coded = self.coded(name)
        if pa.types.is_string(coded.dictionary.type):
            texts = coded.dictionary.fill_null("").to_numpy(zero_copy_only=False).tolist()
        else:
            zero = "" if self.has_integers else ".0"
            texts = [str(value).removesuffix(zero) for value in coded.dictionary.to_pylist()]
            texts = ["" if text in ("nan", "None") else text for text in texts]
        return np.asarray(coded.indices.cast(pa.int64()).fill_null(-1)), texts

    def text(self, name: str) -> Any:
        """Return a column as it is written, with value labels in place of their codes."""
        codes, texts = self.distinct(name)
        labels = self.value_labels.get(name, {})
        shown = [labels.get(text, text).strip() for text in texts]
        return pa.array(shown, pa.string()).take(pa.array(codes, mask=codes < 0)).fill_null("")


def place(pieces: list[Cells], row: int) -> str:
    """Say where a row is, when rows are counted through several pieces."""
    for cells in pieces:
        if row < len(cells.lines):
            break
        row -= len(cells.lines)
    return cells.place(row)
