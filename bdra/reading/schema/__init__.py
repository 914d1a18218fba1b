"""What each column means. It is inferred once, saved with the model, and reads all later rows.

`inference` and `target` work it out from the training table, with the help of `numbers`,
`categories`, `times`, `text` and `leave_out`. This module applies it to a later file, and `records`
to JSON rows.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.reading import dates
from bdra.reading.cells import Cells, Hints, place
from bdra.reading.dates import ISO, TIME_OF_DAY, Spelling
from bdra.reading.layout import NO_HEADER
from bdra.reading.names import column_names, find_all, fold, listed, match
from bdra.reading.numerals import Mark, Parsed
from bdra.reading.schema import categories, numbers, text, times

Kind = Literal["numbers", "categories", "dates", "text"]
DTYPES = {"numbers": "float64", "categories": "category", "dates": dates.DTYPE, "text": text.DTYPE}
"""How a DataFrame holds each kind. Categories are text, and sorted."""
LARGEST_TARGET = 1e100
"""Sums of squares stay finite below it."""


@dataclass(frozen=True)
class Rows:
    """Later rows, as a schema has read them."""

    features: pd.DataFrame
    """Under training's names, each with the type of its `Kind`."""
    labels: pd.Series | None
    """NaN for a row with no label, and None for a table with no target column."""
    kept: pd.DataFrame
    """The columns that were asked for as text."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    weights: Floats | None = None
    """See `Cells.weights`."""

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        if len(pieces) == 1:
            return pieces[0]
        labelled = [each.labels for each in pieces if each.labels is not None]
        return cls(
            stacked([each.features for each in pieces]),
            stacked_labels(labelled) if labelled else None,
            pd.concat([each.kept for each in pieces], ignore_index=True),
            tuple(dict.fromkeys(note for each in pieces for note in each.notes)),
            tuple(dict.fromkeys(warning for each in pieces for warning in each.warnings)),
            joined_weights([(each.weights, len(each.features)) for each in pieces]),
        )


def kind_of(column: pd.Series) -> Kind:
    if column.dtype == np.float64:
        return "numbers"
    if column.dtype.kind == "M":
        return "dates"
    return "text" if text.is_text(column) else "categories"


def joined_weights(pieces: Sequence[tuple[Floats | None, int]]) -> Floats | None:
    """Join some files' weights, each given with its number of rows. A file with none has ones."""
    if all(weights is None for weights, _ in pieces):
        return None
    return np.concatenate([np.ones(n) if weights is None else weights[:n] for weights, n in pieces])


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return the frames one below the other, with the categories of all."""
    coded = dict.fromkeys(frames[0].select_dtypes("category"), "category")
    return pd.concat(frames, ignore_index=True).astype(coded)


def stacked_labels(labels: Sequence[pd.Series]) -> pd.Series:
    joined = pd.concat(labels, ignore_index=True)
    return joined if labels[0].dtype == np.float64 else joined.astype("category")


def as_target(pieces: list[Cells], name: str, values: Floats) -> pd.Series:
    """Return numbers to predict. Refuse one that no model could."""
    is_too_large = np.abs(values) > LARGEST_TARGET
    if is_too_large.any():
        expected = "a finite number" if np.isinf(values[is_too_large][0]) else "one below 1e100"
        fault = _fault(pieces, name, int(is_too_large.argmax()), expected)
        raise InputError(f"{fault}. Correct or empty the cell.", option="target")
    return pd.Series(values, name=name, copy=False)


class Column(BaseModel, frozen=True):
    name: str
    kind: Kind
    as_spelled: str | None = None
    """Its name in the training table, if that has other spaces."""
    dates: Spelling | None = None
    typical: float | None = None
    """The size of its numbers in training. It is known once a model has been fitted."""
    unit: str = ""
    decimal_mark: Mark | None = None
    """Set only if it differs from the table's."""
    categories: tuple[str, ...] = ()
    """As training spelled them. There are none until a model has been fitted."""
    value_labels: dict[str, str] = {}
    captions: tuple[str, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.kind == "numbers"

    def read(self, cells: Cells, own: str, mark: Mark) -> pd.Series:
        """Read the feature that a later file calls ``own``."""
        match self.kind:
            case "numbers":
                return self.as_numbers(cells, own, mark)
            case "dates":
                return self.as_dates(cells, own)
            case "text":
                return text.read([cells], own)
        return self.as_categories(cells, own)

    def as_dates(self, cells: Cells, own: str) -> pd.Series:
        assert self.dates
        values, spelling, word = times.read([cells], own, self.dates)
        if word:
            cells.warnings.append(f"Took words such as {word[:40]!r} in {own!r} as no date.")
        if {spelling.day_first, self.dates.day_first} == {True, False}:
            first, second = ("day", "month") if spelling.day_first else ("month", "day")
            cells.warnings.append(f"In {own!r} the {first} is first. In training the {second} was.")
        are_clocks = [TIME_OF_DAY in each.formats for each in (spelling, self.dates)]
        if are_clocks == [True, False]:
            raise InputError(f"{own!r} has only times of day, and in training it had dates.")
        return values

    def as_categories(
        self, cells: Cells, own: str, missing: Collection[str] | None = None
    ) -> pd.Series:
        return categories.read([cells], own, missing, self.categories, self.value_labels)

    def as_target(self, cells: Cells, own: str, mark: Mark, *, is_optional: bool) -> pd.Series:
        """Read a later file's target. Where it is optional, a fault in it only leaves it unused."""
        if not self.numeric:
            return self.as_categories(cells, own, categories.no_label(self.categories))
        try:
            return as_target([cells], own, self.as_numbers(cells, own, mark).to_numpy())
        except InputError as error:
            if not is_optional:
                raise
            cells.warnings.append(f"The predictions are not compared with {own!r}: {error}")
            return pd.Series(np.full(len(cells.lines), np.nan))

    def as_numbers(self, cells: Cells, own: str, mark: Mark) -> pd.Series:
        """Refuse a word, or another unit."""
        parsed, _ = numbers.parse(cells, own, mark)
        if parsed.words.any():  # One program's 1 is another's TRUE.
            ones = pc.replace_substring_regex(cells.text(own), "(?i)^true$", "1")
            digits = pc.replace_substring_regex(ones, "(?i)^false$", "0")
            parsed, _ = numbers.parse(replace(cells, columns={own: digits}), own, mark)
        is_percent = own in cells.percentages and self.typical is not None
        parsed = numbers.as_held_in("%" if is_percent else self.unit, cells, own, parsed)
        if own in cells.seconds_in_a_tick and parsed.units is None:
            cells.warnings.append(
                f"{own!r} is a duration, and training had plain numbers. It is read in steps of "
                f"{cells.seconds_in_a_tick[own]:g} seconds. If that is wrong, convert the column."
            )
        parsed, unit = numbers.in_one_unit(parsed, self.unit)
        if parsed.words.any():
            converts = parsed.units is not None and parsed.units[parsed.words.argmax()] and unit
            fix = "Convert the column." if converts else "Correct or empty the cell."
            raise InputError(f"{first_word_fault([cells], own, parsed, unit)}. {fix}")
        stated = numbers.unit_in_header(cells, own)
        if stated and self.unit and not unit and not numbers.same_unit(stated, self.unit):
            raise InputError(f"{own!r} is in {stated!r}, and in training it was in {self.unit!r}.")
        if {unit or stated, self.unit} == {"", "%"}:
            factor = numbers.percent_factor(parsed.numbers, self.typical, has_sign=bool(unit))
            bare = "55" if factor == 1 else "0.55"
            cells.warnings.append(
                f"{own!r} has a % sign only {'here' if unit else 'in training'}, and 55% is taken "
                f"to be {bare}. If that is wrong, save it in the same form as the other."
            )
            return pd.Series((parsed.numbers * factor).round(12), copy=False)
        if unit and not self.unit:
            cells.notes.append(f"Read {own!r} as numbers without the unit {unit!r}.")
        elif self.unit and not (unit or stated):
            cells.notes.append(f"Took {own!r} to be in {self.unit!r}, as in training.")
        return pd.Series(parsed.numbers, copy=False)


class Schema(BaseModel, frozen=True):
    names: tuple[str, ...]
    """All of the training table's, in order, by which a file with no header is matched."""
    target: Column
    features: tuple[Column, ...]
    decimal_mark: Mark | None = None
    exact_float32: bool = False
    """Whether a float32 0.7 is 0.699999988, as it was for version 1 of the classifier file."""

    @classmethod
    def plain(
        cls,
        names: Sequence[str],
        target: str,
        kinds: Mapping[str, Kind],
        *,
        of_numbers: bool = False,
    ) -> Self:
        """Return a schema for columns of which only the kind is known."""
        iso = Spelling(formats=(ISO,))
        features = [
            Column(name=name, kind=kind, dates=iso if kind == "dates" else None)
            for name, kind in kinds.items()
        ]
        predicted = Column(name=target, kind="numbers" if of_numbers else "categories")
        return cls(names=names, target=predicted, features=features)

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.features, self.target)

    def knowing(self, known: Mapping[str, Sequence[str]], classes: Sequence[str] = ()) -> Self:
        """Return the schema with only the ``known`` features, in order, and their categories."""
        by_name = {column.name: column for column in self.features}
        features = [by_name[n].model_copy(update={"categories": (*known[n],)}) for n in known]
        target = self.target.model_copy(update={"categories": tuple(classes)})
        return self.model_copy(update={"features": tuple(features), "target": target})

    def sized(self, typical: Mapping[str, float | None]) -> Self:
        """Return the schema with the typical size of these features' numbers."""
        features = (
            each.model_copy(update={"typical": typical.get(each.name)}) for each in self.features
        )
        return self.model_copy(update={"features": tuple(features)})

    def hints(self, given: Hints, keep: Sequence[str | int] = ()) -> Hints:
        """Return the user's hints, with what training tells the reader of a later file."""
        # Rows to classify often lack the target, and known classes are found in any spelling.
        columns = self.columns
        spelled = self.features if self.target.categories else self.columns
        shown = {
            "known": self.names,
            "captions": {column.name: column.captions for column in columns if column.captions},
            "wanted": None if keep else frozenset(column.name for column in columns),
            "as_written": (*keep, *(column.name for column in spelled if not column.numeric)),
            "exact_float32": self.exact_float32,
        }
        return given.model_copy(update=shown)

    def read(
        self, cells: Cells, keep: Sequence[str | int] = (), *, to_predict: bool = False
    ) -> Rows:
        """Read a later file's cells. The columns in ``keep`` are also returned as text."""
        needed = [column.name for column in self.features]
        own = _locate(cells, self.names, self.target.name, needed)
        numbers.settle_mark(cells, self.decimal_mark)
        mark = cells.mark or "."
        as_in_training = mark == (self.decimal_mark or ".")

        def mark_of(column: Column) -> Mark:
            return (column.decimal_mark or mark) if as_in_training else mark

        features = {
            column.name: column.read(cells, own[column.name], mark_of(column))
            for column in self.features
        }
        written = None
        target = self.target
        if target.name in own:
            written = target.as_target(
                cells, own[target.name], mark_of(target), is_optional=to_predict
            ).rename(target.name)
        kept = {name: cells.text(name).to_pandas() for name in find_all(keep, cells.names)}
        index = pd.RangeIndex(len(cells.lines))
        return Rows(
            pd.DataFrame(features, index, copy=False),
            written,
            pd.DataFrame(kept, index),
            tuple(cells.notes),
            tuple(cells.warnings),
            cells.weights,
        )

    def unseen(self, features: pd.DataFrame) -> dict[str, set[str]]:
        """Return, by feature, some of these rows' categories that training did not have."""
        coded = (column for column in self.features if column.kind == "categories")
        new = {c.name: categories.unseen(features[c.name], c.categories) for c in coded}
        return {name: values for name, values in new.items() if values}


def first_word_fault(pieces: list[Cells], name: str, parsed: Parsed, unit: str) -> str:
    """Say where a column of numbers first has something else."""
    expected = f"a number in {unit!r}" if unit else "a number"
    return _fault(pieces, name, int(np.argmax(parsed.words)), expected)


def _fault(pieces: list[Cells], name: str, row: int, expected: str) -> str:
    word = pa.chunked_array([cells.text(name) for cells in pieces])[row].as_py()
    return (
        f"{place(pieces, row)} has {word[:40]!r} in column {name!r}, where {expected} is expected"
    )


def _locate(
    cells: Cells, names: Sequence[str], target: str, needed: Sequence[str]
) -> dict[str, str]:
    """Return the file's own name for each needed column, and for the target if it has one."""
    if not cells.has_header or _cannot_match_by_name(cells, names):
        _name_by_position(cells, names, target)
    # A column that is surely one of training's is no other's, whatever the letter case.
    taken = set(names)
    free = [name for name in cells.columns if name not in taken]
    found = {}
    for name in (*needed, target):
        if own := (name if name in cells.columns else match(name, free)):
            found[name] = own
    if missing := [name for name in needed if name not in found]:
        raise InputError(
            f"the model needs {listed(missing)}, but the table has only {listed(cells.names)}. ",
            advice_to_transpose(cells, missing[0]) or "Add or rename the columns.",
        )
    return found


def as_part_of(cells: Cells, names: Sequence[str]) -> Cells:
    """Give one of a table's files the first one's column names. Refuse other columns."""
    own = {name: name if name in cells.columns else match(name, cells.columns) for name in names}
    lacks = [name for name in names if own[name] is None]
    extra = sorted(cells.columns.keys() - own.values())
    faults = []
    if lacks:
        faults.append(f"lacks {listed(lacks)}")
    if extra:
        faults.append(f"has {listed(extra)}")
    if faults:
        raise InputError(
            f"its columns differ from the first file's: it {' and '.join(faults)}. "
            "Mend it, or leave it out with a glob."
        )
    _rename(cells, {theirs: name for name, theirs in own.items() if theirs})
    return cells


def advice_to_transpose(cells: Cells, wanted: str) -> str | None:
    """Return advice if the wanted name is that of a row, and otherwise None."""
    first = cells.names[0]
    if fold(wanted) in map(fold, (*cells.captions.get(first, ()), *cells.distinct(first)[1])):
        advice = f"{wanted!r} is a row. If each column is one sample, give "
        return Message(advice, Option("transpose"), ".")
    return None


def _cannot_match_by_name(cells: Cells, names: Sequence[str]) -> bool:
    """Tell whether training made its names up: for no header, or for numbered columns."""
    unnamed = list(names) == column_names([""] * len(names))
    numbered = names[0] == "x0" and all(name.isdecimal() for name in cells.columns)
    return (unnamed or numbered) and set(names).isdisjoint(cells.columns)


def _name_by_position(cells: Cells, names: Sequence[str], target: str) -> None:
    layouts = [list(names), [name for name in names if name != target]]
    fitting = [layout for layout in layouts if len(layout) == len(cells.columns)]
    if not fitting:
        raise InputError(
            f"it has none of the training file's column names, and {len(cells.columns)} columns "
            f"where that had {len(names)}: {listed(names)}. Add a header with those names."
        )
    _rename(cells, dict(zip(cells.names, fitting[0], strict=True)))
    cells.notes = [note for note in cells.notes if note != NO_HEADER]
    cells.notes.append("Matched the columns to the training file's by position.")


def _rename(cells: Cells, new: dict[str, str]) -> None:
    for field in ("columns", "declared", "value_labels", "captions", "seconds_in_a_tick"):
        by_name = getattr(cells, field)
        setattr(cells, field, {new[name]: by_name[name] for name in new if name in by_name})
    cells.percentages = {new[name] for name in cells.percentages if name in new}
