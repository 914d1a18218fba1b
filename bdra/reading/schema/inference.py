"""Infer a schema: which columns are learned from, and whether each is numbers or categories.

A table comes as ``pieces``, the cells of each of its files, and a column is judged by all of them.
"""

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
from bdra.messages import Message, Option
from bdra.reading import numerals
from bdra.reading.cells import Cells, Declared
from bdra.reading.names import find, find_all, listed, match
from bdra.reading.numerals import ABSENT, Mark, Parsed
from bdra.reading.schema import (
    Column,
    Schema,
    advice_to_transpose,
    categories,
    first_word_fault,
    numbers,
    text,
    times,
)
from bdra.reading.schema.categories import case_warnings
from bdra.reading.schema.leave_out import (
    DATES,
    DROPPED,
    is_free_text,
    is_named_as_identifier,
    is_named_as_personal,
    numbers_as_dates,
    reason_to_leave_out,
)

MAX_CODES = 12
"""Numbers with no more different values may be codes, among which a word is no mistake."""
STRAY_SHARE = 0.1
STRAY_SPELLINGS = 3
"""Words among numbers are mistakes up to that share, or up to so many different ones."""
EXACT = 2**53
"""A float64 holds every whole number below this."""
_ROWS_FOR_THREADS = 10_000
_FIRST_CELLS = 200
_SHORTEST_CODE = 4

Found = TypeVar("Found")
Columns = Sequence[str | int]
LAST = "last"
"""As a target, the last column, unless one has that name."""


def settle_marks(pieces: list[Cells]) -> Mark | None:
    """Settle each file's decimal mark, and return the table's.

    A file that does not show its own has that of an earlier one.
    """
    mark = None
    for cells in pieces:
        numbers.settle_mark(cells, mark)
        mark = mark or cells.mark
    return mark


def by_column(
    pieces: list[Cells], names: Sequence[str], work: Callable[[list[Cells], str], Found]
) -> dict[str, Found]:
    """Return what ``work`` gives for each column, and free its cells. Long ones use threads."""

    def alone(name: str) -> tuple[Found, list[Cells]]:
        own = [replace(c, columns={name: c.columns[name]}, notes=[], warnings=[]) for c in pieces]
        for cells in pieces:
            cells.columns[name] = pa.nulls(0)
        value = work(own, name)
        for cells in own:
            cells.columns.clear()
        return value, own

    found = {}
    is_long = sum(len(cells.lines) for cells in pieces) >= _ROWS_FOR_THREADS
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each = pool.map(alone, names) if is_long else map(alone, names)
        for name, (value, own) in zip(names, each, strict=True):
            found[name] = value
            for cells in own:
                pieces[0].notes += cells.notes
                pieces[0].warnings += cells.warnings
    return found


def is_declared(pieces: list[Cells], name: str) -> bool:
    """Tell whether a file says that the column is not numbers."""
    return any(c.declared.get(name) in (Declared.CATEGORIES, Declared.DATES) for c in pieces)


def as_categories(
    pieces: list[Cells], name: str, missing: Collection[str] | None = None
) -> tuple[Column, pd.Series]:
    column = Column(
        name=name,
        kind="categories",
        value_labels=pieces[0].value_labels.get(name, {}),
        captions=pieces[0].captions.get(name, ()),
    )
    return column, categories.read(pieces, name, missing, value_labels=column.value_labels)


def infer(
    pieces: list[Cells], name: str, missing: Collection[str] | None = None
) -> tuple[Column, pd.Series]:
    """Read a column as numbers, or else as categories. A few words among numbers are an error."""
    first = pieces[0]
    each, marks = zip(*(numbers.parse(c, name, c.mark or ".") for c in pieces), strict=True)
    unit = numbers.unit_to_hold(first, name, each[0])
    held = zip(pieces, each, strict=True)
    written = numbers.joined([numbers.as_held_in(unit, cells, name, one) for cells, one in held])
    parsed, unit = numbers.in_one_unit(written)
    largest = numerals.largest(parsed.numbers)
    are_long_codes = largest >= EXACT and _are_codes(pieces, name, parsed.numbers)
    if are_long_codes or _are_padded_codes(pieces, name):
        return as_categories(pieces, name, missing)
    if parsed.words.any() or np.isnan(largest):
        column, values = as_categories(pieces, name, missing)
        if parsed.words.any() and not np.isnan(largest):
            _check_words(pieces, name, values, written, parsed, unit)
        if parsed.words.any() or values.notna().any():
            return column, values
    if unit:
        first.notes.append(f"Read {name!r} as numbers without the unit {unit!r}.")
    stated = {numbers.unit_in_header(cells, name) for cells in pieces} - {""}
    if len(stated) > 1:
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
    """Return the column as text if each cell is missing or written as a whole number."""
    texts = pa.chunked_array([cells.text(name) for cells in pieces])
    texts = pc.if_else(pc.is_in(texts, pa.array(ABSENT)), None, texts)
    return texts if pc.all(pc.match_substring_regex(texts, r"^-?\d+$")).as_py() else None


def _are_codes(pieces: list[Cells], name: str, rounded: Floats) -> bool:
    """Tell whether whole numbers that are too long for a float repeat, or would merge in one."""
    texts = long_integers(pieces, name)
    if texts is None:
        return False
    present = rounded[~np.isnan(rounded)]
    distinct = pc.count_distinct(texts).as_py()
    return bool(2 * distinct <= len(present) or distinct > len(np.unique(present)))


def _are_padded_codes(pieces: list[Cells], name: str) -> bool:
    """Tell whether digits are filled up with zeros, as a postcode's are. 0930 may be a time."""
    first = pieces[0].columns[name][:_FIRST_CELLS]
    if not pa.types.is_string(getattr(first.type, "value_type", first.type)):
        return False
    widths = {len(each) for each in first.to_pylist() if each and each.strip() not in ABSENT}
    if len(widths) != 1 or min(widths) < _SHORTEST_CODE:
        return False
    distinct = [cells.coded(name).dictionary.cast(pa.string()) for cells in pieces]
    texts = pc.utf8_trim_whitespace(pa.chunked_array(distinct))
    texts = texts.filter(pc.invert(pc.is_in(texts, pa.array(ABSENT))))

    def share(pattern: str) -> float:
        return float(pc.mean(pc.match_substring_regex(texts, pattern)).as_py())

    are_clock_times = len(texts) > MAX_CODES and share(r"^([01]\d|2[0-4])[0-5]\d$") == 1
    return share("^0") > 0 and share(r"^\d+(-\d+)?$") == 1 and not are_clock_times


def _check_words(
    pieces: list[Cells], name: str, values: pd.Series, written: Parsed, parsed: Parsed, unit: str
) -> None:
    """Refuse or warn, if a column that is read as categories is mostly numbers."""
    present = parsed.numbers[~np.isnan(parsed.numbers)]
    words, strays = np.unique(values.array.codes[parsed.words], return_counts=True)
    is_coded = len(np.unique(present)) <= MAX_CODES and strays.min() > 1
    if is_coded and unit:  # Such as 1yr, 2yr and monthly.
        return
    in_two_units = not written.words.any() and len(values.cat.categories) > MAX_CODES
    # Such as the diagnoses V57 and E909 among 428 and 250.01.
    are_codes = values.cat.categories[words].str.fullmatch(r"[A-Z]{1,2}[\d.]+").all()
    is_small_share = strays.sum() <= STRAY_SHARE * len(present)
    is_few = len(strays) <= STRAY_SPELLINGS or (is_small_share and not are_codes)
    if len(present) > strays.sum() or in_two_units:
        fault = first_word_fault(pieces, name, parsed, unit)
        if (is_few or in_two_units) and not is_coded:
            advice = f"{fault}. Correct or empty the cell, or name the column with "
            raise InputError(advice, Option("categorical"), " or ", Option("drop"), ".")
        pieces[0].warnings.append(f"Read as categories: {fault}.")


@dataclass(frozen=True)
class LeftOut:
    """Why a column is no feature, and its values if they may say when or whose a row is."""

    reason: str
    values: pd.Series | None = None
    fault: str = ""
    """What keeps it from being read, if that is the reason."""

    @classmethod
    def of(cls, reason: str, values: pd.Series) -> "LeftOut":
        if values.dtype.kind == "M":
            return cls(reason, values)
        may_group = not (text.is_text(values) or values.dropna().is_unique)
        return cls(reason, values if may_group else None)


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that the user chose, in the table's own names."""

    target: str
    dropped: set[str]
    categorical: set[str]
    forced: set[str]
    """Kept even if they look like identifiers."""

    @classmethod
    def of(
        cls, cells: Cells, target: str | int, drop: Columns, use: Columns, categorical: Columns
    ) -> "ColumnChoice":
        if target == LAST and not match(LAST, cells.columns):
            target = len(cells.names)
        is_there = str(target).isdecimal() or match(str(target), cells.columns)
        advice = None if is_there else advice_to_transpose(cells, str(target))
        if advice:
            raise InputError(f"there is no column {target!r}, but ", advice)
        name = find(target, cells.names)
        dropped, used, coded = (set(find_all(c, cells.names)) for c in (drop, use, categorical))
        mend = Message("Mend ", Option("drop"), ".")
        if name in dropped:
            raise InputError(
                f"{name!r} is the target, so it cannot be dropped. ", mend, option="target"
            )
        if both := sorted(dropped & used):
            raise InputError(f"{listed(both)} cannot be both used and dropped. ", mend)
        return cls(name, dropped, coded, used | coded)

    def infer(
        self, pieces: list[Cells], target: Column, mark: Mark | None
    ) -> tuple[Schema, pd.DataFrame, dict[str, LeftOut]]:
        """Return the schema, the features, and the other columns. It frees the cells."""
        first = pieces[0]
        names = first.names
        row_names = names[0] if first.has_row_names else None
        used = [name for name in names if name != self.target]
        columns = []
        features = {}
        others = {}
        left_out = defaultdict(list)
        for name, found in by_column(pieces, used, partial(self.feature, row_names)).items():
            if isinstance(found, LeftOut):
                others[name] = found
                if found.fault and name not in self.dropped:
                    first.warnings.append(f"Left out {name!r}: {found.fault}")
                elif name not in self.dropped:
                    left_out[found.reason].append(name)
                continue
            column, features[name] = found
            if name in first.as_spelled:
                column = column.model_copy(update={"as_spelled": first.as_spelled[name]})
            columns.append(column)
            first.warnings += case_warnings(name, features[name])
        to_keep = Message("To keep a column, name it with ", Option("use"), ".")
        warnings = [
            Message(f"Left out {listed(left)} ({reason}). ", to_keep)
            for reason, left in left_out.items()
        ]
        if not features:
            advice = Message(" ").join([*warnings, *(e.fault for e in others.values() if e.fault)])
            advice = advice or Message("Check the separator and ", Option("drop"), ".")
            raise InputError("there is no feature left beside the target. ", advice)
        first.warnings += warnings
        schema = Schema(names=names, target=target, features=columns, decimal_mark=mark)
        return schema, pd.DataFrame(features, copy=False), others

    def feature(
        self, row_names: str | None, pieces: list[Cells], name: str
    ) -> tuple[Column, pd.Series] | LeftOut:
        """Return the column and its values, or the reason to leave it out."""
        if name not in self.dropped:
            return self._read(row_names, pieces, name)
        unheard = [replace(cells, notes=[], warnings=[]) for cells in pieces]
        try:
            found = self._read(row_names, unheard, name)
        except InputError:  # Its faults may be why it was dropped.
            return LeftOut(DROPPED)
        return found if isinstance(found, LeftOut) else LeftOut.of(DROPPED, found[1])

    def _read(
        self, row_names: str | None, pieces: list[Cells], name: str
    ) -> tuple[Column, pd.Series] | LeftOut:
        forced = name in self.forced
        declared = pieces[0].declared.get(name)
        if declared is Declared.NO_FEATURE and not forced:
            return LeftOut(str(declared))
        if name in self.categorical:
            return as_categories(pieces, name)
        if declared is Declared.DATES or times.look_like_dates(pieces[0], name):
            return _as_dates(pieces, name, forced=forced)
        names_rows = name == row_names
        may_be_left_out = names_rows or is_named_as_identifier(name) or is_named_as_personal(name)
        if not may_be_left_out and text.is_plainly_prose(pieces[0], name):
            captions = pieces[0].captions.get(name, ())
            return Column(name=name, kind="text", captions=captions), text.read(pieces, name)
        column, values = _as_numbers_or_categories(pieces, name, may_be_codes=names_rows)
        if column.numeric and (parsed := numbers_as_dates(name, values.to_numpy())):
            return Column(name=name, kind="dates", dates=parsed.spelling), pd.Series(parsed.times)
        reason = None if forced else reason_to_leave_out(name, values, names_rows)
        if reason:
            return LeftOut.of(reason, values)
        if not column.numeric and not column.value_labels and is_free_text(values):
            return column.model_copy(update={"kind": "text"}), text.read(pieces, name)
        return column, values


def _as_numbers_or_categories(
    pieces: list[Cells], name: str, *, may_be_codes: bool
) -> tuple[Column, pd.Series]:
    if is_declared(pieces, name):
        return as_categories(pieces, name)
    try:
        return infer(pieces, name)
    except InputError:  # Identifiers such as 536365 and C536379 have no typing mistake.
        found = as_categories(pieces, name)
        may_name_rows = may_be_codes or is_named_as_identifier(name)
        if may_name_rows and reason_to_leave_out(name, found[1], may_be_codes):
            return found
        raise


def _as_dates(
    pieces: list[Cells], name: str, *, forced: bool
) -> tuple[Column, pd.Series] | LeftOut:
    """Dates that cannot be read may still have a sure order, by which later rows are tested."""
    try:
        found = times.read(pieces, name)
    except InputError as error:
        column, values = as_categories(pieces, name)
        if not forced:
            return LeftOut(DATES, values, str(error))
        pieces[0].warnings.append(f"Read as categories: {error}")
        return column, values
    if found.word:
        pieces[0].notes.append(f"Took words such as {found.word[:40]!r} in {name!r} as no date.")
    captions = pieces[0].captions.get(name, ())
    return Column(name=name, kind="dates", dates=found.spelling, captions=captions), found.values
