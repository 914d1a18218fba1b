"""Whether a column holds numbers or categories, judged from all of its cells."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.reading import numerals
from bdra.reading.cells import Cells, Declared
from bdra.reading.names import find, find_all, listed, match
from bdra.reading.numerals import ABSENT, BLANK, Mark, Parsed
from bdra.reading.schema import (
    Column,
    Schema,
    categories,
    first_word,
    numbers,
    transposed,
)
from bdra.reading.schema.categories import case_warnings
from bdra.reading.schema.leave_out import date_warnings, is_named_as_identifier, reason_to_leave_out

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


Columns = Sequence[str | int]
LAST = "last"
"""As a target, the last column, unless one has that name."""


@dataclass(frozen=True)
class LeftOut:
    reason: str
    dates: pd.Series | None


@dataclass(frozen=True)
class Selection:
    """What the user said, in the table's own names."""

    target: str
    dropped: set[str]
    categorical: set[str]
    forced: set[str]
    """Kept even if they look like identifiers, dates or free text."""

    @classmethod
    def of(
        cls, cells: Cells, target: str | int, drop: Columns, use: Columns, categorical: Columns
    ) -> "Selection":
        if target == LAST and not match(LAST, cells.columns):
            target = len(cells.names)
        is_there = str(target).isdecimal() or match(str(target), cells.columns)
        if not is_there and (advice := transposed(cells, str(target))):
            raise InputError(f"there is no column {target!r}, but {advice}")
        name = find(target, cells.names)
        dropped, used, coded = (set(find_all(c, cells.names)) for c in (drop, use, categorical))
        if name in dropped:
            raise InputError(f"{name!r} is the target, so it cannot be dropped. Mend --drop.")
        if both := sorted(dropped & used):
            raise InputError(f"{listed(both)} cannot be both used and dropped. Mend --drop.")
        declared = {n for n, kind in cells.declared.items() if kind is Declared.CATEGORIES}
        return cls(name, dropped, coded | declared, used | coded)

    def labels(self, pieces: list[Cells]) -> tuple[Column, pd.Series]:
        """As they are written."""
        return as_categories(pieces, self.target, BLANK)

    def infer(
        self, pieces: list[Cells], target: Column
    ) -> tuple[Schema, pd.DataFrame, pd.DataFrame]:
        """The schema, its features, and the dates left out. The cells are let go on the way."""
        first, mark = pieces[0], settle_marks(pieces)
        names, columns, features, left_out = first.names, [], {}, defaultdict(list)
        dates: dict[str, pd.Series] = {}
        row_names = names[0] if first.has_row_names else None
        used = [name for name in names if name != self.target and name not in self.dropped]
        for name, found in by_column(pieces, used, partial(self.feature, row_names)).items():
            if isinstance(found, LeftOut):
                left_out[found.reason].append(name)
                dates |= {} if found.dates is None else {name: found.dates}
            else:
                columns.append(found[0])
                features[name] = found[1]
                first.warnings += case_warnings(name, found[1])
                first.warnings += [] if name in self.forced else date_warnings(name, found[1])
        told = [
            f"Left out {listed(names)} ({reason}). To keep a column, name it with --use."
            for reason, names in left_out.items()
        ]
        if not features:
            advice = " ".join(told) or "Check the separator and --drop."
            raise InputError(f"there is no feature left beside the target. {advice}")
        first.warnings += told
        schema = Schema(names=names, target=target, features=columns, decimal_mark=mark)
        return schema, pd.DataFrame(features, copy=False), pd.DataFrame(dates, copy=False)

    def feature(
        self, row_names: str | None, pieces: list[Cells], name: str
    ) -> tuple[Column, pd.Series] | LeftOut:
        """The column and its values, or the reason to leave it out."""
        forced, declared = name in self.forced, pieces[0].declared.get(name)
        names_rows = name == row_names
        if not forced and declared in (Declared.DATES, Declared.NO_FEATURE):
            dates = as_categories(pieces, name)[1] if declared is Declared.DATES else None
            return LeftOut(str(declared), dates)
        if name in self.categorical or is_declared(pieces, name):
            found = as_categories(pieces, name)
        else:
            try:
                found = infer(pieces, name)
            except InputError:  # Identifiers such as 536365 and C536379 have no typing mistake.
                found = as_categories(pieces, name)
                may_be_codes = names_rows or is_named_as_identifier(name)
                if not (may_be_codes and reason_to_leave_out(name, found[1], names_rows)):
                    raise
        reason = None if forced else reason_to_leave_out(name, found[1], names_rows)
        return LeftOut(reason, found[1] if reason == "dates" else None) if reason else found
