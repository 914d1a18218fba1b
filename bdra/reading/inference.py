"""Whether a column holds numbers or categories, judged from all of its cells."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.reading import categories, numbers, numerals
from bdra.reading.cells import Cells, Declared
from bdra.reading.names import listed
from bdra.reading.numerals import ABSENT, Mark, Parsed
from bdra.reading.schema import Column, first_word

MAX_CODES = 12
STRAY_SHARE = 0.1
STRAY_SPELLINGS = 3
EXACT = 2**53
"""A float64 holds every whole number below this."""
_ROWS_FOR_THREADS = 10_000

Found = TypeVar("Found")


def settle_marks(pieces: list[Cells]) -> Mark | None:
    """The table's decimal mark. A file that does not show its own has that of an earlier one."""
    mark = None
    for cells in pieces:
        numbers.settle_mark(cells, mark)
        mark = mark or cells.mark
    return mark


def by_column(
    pieces: list[Cells], names: Sequence[str], work: Callable[[list[Cells], str], Found]
) -> dict[str, Found]:
    """Work on each column alone, and let its cells go. Long ones share the cores."""

    def alone(name: str) -> tuple[Found, list[str], list[str]]:
        own = [replace(c, columns={name: c.columns[name]}, notes=[], warnings=[]) for c in pieces]
        for cells in pieces:
            cells.columns[name] = pa.nulls(0)
        return (
            work(own, name),
            [note for c in own for note in c.notes],
            [w for c in own for w in c.warnings],
        )

    found, is_long = {}, sum(len(cells.lines) for cells in pieces) >= _ROWS_FOR_THREADS
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each = pool.map(alone, names) if is_long else map(alone, names)
        for name, (value, notes, warnings) in zip(names, each, strict=True):
            found[name] = value
            pieces[0].notes += notes
            pieces[0].warnings += warnings
    return found


def is_declared(pieces: list[Cells], name: str) -> bool:
    """Whether a file says that the column is not numbers."""
    return any(c.declared.get(name) in (Declared.CATEGORIES, Declared.DATES) for c in pieces)


def as_categories(
    pieces: list[Cells], name: str, missing: Collection[str] = ABSENT
) -> tuple[Column, pd.Series]:
    column = Column(
        name=name,
        kind="categories",
        value_labels=pieces[0].value_labels.get(name, {}),
        captions=pieces[0].captions.get(name, ()),
    )
    return column, categories.read(pieces, name, missing, value_labels=column.value_labels)


def infer(
    pieces: list[Cells], name: str, missing: Collection[str] = ABSENT
) -> tuple[Column, pd.Series]:
    """A few words among numbers are an error."""
    first = pieces[0]
    each, marks = zip(*(numbers.parse(c, name, c.mark or ".") for c in pieces), strict=True)
    written = numbers.joined(each)
    parsed, unit = numbers.in_one_unit(written)
    largest = numerals.largest(parsed.numbers)
    are_long_codes = largest >= EXACT and _are_codes(pieces, name, parsed.numbers)
    if parsed.words.any() or np.isnan(largest) or are_long_codes:
        column, values = as_categories(pieces, name, missing)
        if parsed.words.any() and not np.isnan(largest):
            _check_words(pieces, name, values, written, parsed, unit)
        if parsed.words.any() or values.notna().any():
            return column, values
    if unit:
        first.notes.append(f"Read {name!r} as numbers without the unit {unit!r}.")
    if len(stated := {numbers.unit_in_header(cells, name) for cells in pieces} - {""}) > 1:
        raise InputError(f"the files give {name!r} in {listed(sorted(stated))}. Use one unit.")
    column = Column(
        name=name,
        kind="numbers",
        unit=unit or next(iter(stated), ""),
        decimal_mark=marks[0] if marks[0] != (first.mark or ".") else None,
        captions=first.captions.get(name, ()),
    )
    return column, pd.Series(parsed.numbers, copy=False)


def long_integers(pieces: list[Cells], name: str) -> pa.ChunkedArray | None:
    """The column as text, if it is all whole numbers as they are written, or missing."""
    texts = pa.chunked_array([cells.text(name) for cells in pieces])
    texts = pc.if_else(pc.is_in(texts, pa.array(ABSENT)), None, texts)
    return texts if pc.all(pc.match_substring_regex(texts, r"^-?\d+$")).as_py() else None


def _are_codes(pieces: list[Cells], name: str, rounded: Floats) -> bool:
    """Whether whole numbers that are too long for a float repeat, or would merge in one."""
    if (texts := long_integers(pieces, name)) is None:
        return False
    present = rounded[~np.isnan(rounded)]
    distinct = pc.count_distinct(texts).as_py()
    return bool(2 * distinct <= len(present) or distinct > len(np.unique(present)))


def _check_words(
    pieces: list[Cells], name: str, values: pd.Series, written: Parsed, parsed: Parsed, unit: str
) -> None:
    """Refuse or warn, if a column that is read as categories is mostly numbers."""
    present = parsed.numbers[~np.isnan(parsed.numbers)]
    strays = np.unique(values.array.codes[parsed.words], return_counts=True)[1]
    is_coded = len(np.unique(present)) <= MAX_CODES and strays.min() > 1
    if is_coded and unit:  # Such as 1yr, 2yr and monthly.
        return
    in_two_units = not written.words.any() and len(values.cat.categories) > MAX_CODES
    is_few = len(strays) <= STRAY_SPELLINGS or strays.sum() <= STRAY_SHARE * len(present)
    if len(present) > strays.sum() or in_two_units:
        fault = first_word(pieces, name, parsed, unit)
        if (is_few or in_two_units) and not is_coded:
            fix = "Correct or empty the cell, or name the column with --categorical or --drop."
            raise InputError(f"{fault}. {fix}")
        pieces[0].warnings.append(f"Read as categories: {fault}.")
