"""Read the column to predict: as classes, or as a number."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.reading.cells import Cells
from bdra.reading.numerals import BLANK, Parsed, are_whole, is_numeral
from bdra.reading.schema import Column, as_target, first_word_fault, numbers
from bdra.reading.schema.categories import FEW_CLASSES, classes_of, is_measurement
from bdra.reading.schema.inference import as_categories, infer, is_declared

Task = Literal["classification", "regression"]
_MAY_BE_CODES = 100


def read(pieces: list[Cells], name: str, task: Task | None) -> tuple[Column, pd.Series]:
    """Return the target, with NaN for a row that has none. The decimal marks must be settled."""
    if task is None and not is_declared(pieces, name) and is_a_number(pieces, name):
        column, values = _as_numbers(pieces, name)
        if column.numeric:
            pieces[0].notes += _may_be_classes(name, values)
            return column, values
    if task == "regression":
        return _as_numbers(pieces, name, must=True)
    column, written = as_categories(pieces, name, BLANK)
    spellings = written.cat.categories.tolist()
    class_of = classes_of(spellings)
    labels = written.cat.remove_categories([each for each in spellings if each not in class_of])
    if task is None and not is_declared(pieces, name):
        pieces[0].notes += _may_be_a_number(name, labels.cat.categories.tolist())
    return column, labels.rename(name)


def is_a_number(pieces: list[Cells], name: str) -> bool:
    """Tell whether it is mostly numbers, with too many values for classes."""
    parsed = _parsed(pieces, name)
    present = parsed.numbers[~np.isnan(parsed.numbers)]
    if len(present) <= parsed.words.sum():
        return False
    distinct = len(pd.unique(present))
    if distinct > FEW_CLASSES:
        return True
    written = [each for cells in pieces for each in cells.distinct(name)[1] if is_numeral(each)]
    return is_measurement(written, distinct, len(present))


def check_numbers(name: str, least: float, most: float) -> None:
    """Refuse a number that leaves nothing to learn. With no values, both are NaN."""
    if not least < most:
        found = f"only the value {least:.15g}" if least == most else "no numbers"
        raise InputError(
            f"the target {name!r} has {found}. Choose a column whose values differ.",
            option="target",
        )


def _parsed(pieces: list[Cells], name: str) -> Parsed:
    unheard = (replace(cells, notes=[], warnings=[]) for cells in pieces)
    return numbers.joined([numbers.parse(cells, name, cells.mark or ".")[0] for cells in unheard])


def _as_numbers(pieces: list[Cells], name: str, *, must: bool = False) -> tuple[Column, pd.Series]:
    """Read it as a feature is read. Unless it ``must`` be numbers, many words make it classes."""
    try:
        column, values = infer(pieces, name)
    except InputError:
        _refuse_a_word(pieces, name)
        raise
    if column.numeric:
        return column, as_target(pieces, name, values.to_numpy())
    if must:
        _refuse_a_word(pieces, name)
        return Column(name=name, kind="numbers"), as_target(pieces, name, _parsed(pieces, name)[0])
    return column, values


def _refuse_a_word(pieces: list[Cells], name: str) -> None:
    parsed, unit = numbers.in_one_unit(_parsed(pieces, name))
    if parsed.words.any():
        raise InputError(
            f"{first_word_fault(pieces, name, parsed, unit)}. Correct or empty the cell. If each "
            "value is a class, give ",
            Option("task", "classification"),
            ".",
            option="target",
        )


def _may_be_classes(name: str, values: pd.Series) -> list[str]:
    distinct = values.dropna().unique()
    if len(distinct) > _MAY_BE_CODES or not are_whole(distinct):
        return []
    told = f"Took {name!r} as a number. If each of its {len(distinct)} values is a class, give "
    return [Message(told, Option("task", "classification"), ".")]


def _may_be_a_number(name: str, classes: list[str]) -> list[str]:
    if not 2 < len(classes) <= FEW_CLASSES or not all(map(is_numeral, classes)):
        return []
    told = f"Took the {len(classes)} values of {name!r} as classes. To predict a number, give "
    return [Message(told, Option("task", "regression"), ".")]
