"""The table of columns on the page of the question: what each holds, and what is done with it."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData

from bdra.reading.tables import ColumnPreview
from bdra_scheduler.options import NONE
from bdra_scheduler.report.plain_words import without_advice
from bdra_scheduler.web.folder import Checked
from bdra_scheduler.web.forms import fields_of
from bdra_scheduler.web.options import Fields
from bdra_scheduler.web.pages.words import BY_COLUMN, TREATMENTS

_SPLITTING = {"repeating-id": "group", "duplicates": "group", "drift": "time"}
"""By a check's kind, the option that cures it."""
_UNDO = {"group": "Undo: let every row stand alone", "time": "Undo: test on random rows"}
_REDO = {"group": "Keep those rows together again", "time": "Test on later rows again"}
_LEFT_OUT = {"leak": "a leak", "repeating-id": "an id", "drift": "only a period"}


class Row(NamedTuple):
    column: ColumnPreview
    usual: str
    """What is done with it unless the user says otherwise."""
    treatment: str
    price: str
    direction: str


class Finding(NamedTuple):
    """What a check found, with the button that undoes its cure or applies one."""

    text: str
    is_cured: bool
    button: str = ""
    change: str = ""
    """The button's value, for `typed`."""


def rows(columns: list[ColumnPreview], fields: Fields, checked: Checked | None) -> list[Row]:
    treated = {name: how for how in TREATMENTS for name in fields.get(how, [])}
    prices, directions = (by_column(fields, option) for option in ("price", "monotone"))
    return [
        Row(
            column,
            _usual(column, fields, checked),
            treated.get(column.name, ""),
            prices.get(column.name, ""),
            directions.get(column.name, ""),
        )
        for column in columns
    ]


def of_other_columns(shown: list[ColumnPreview], fields: Fields) -> list[tuple[str, str]]:
    """Return the options, each with its value, that are about columns which have no row."""
    names = {column.name for column in shown}
    return [
        (option, value)
        for option in BY_COLUMN
        for value in fields.get(option, [])
        if (value if option in TREATMENTS else value.rpartition("=")[0]) not in names
    ]


def by_column(fields: Fields, option: str) -> dict[str, str]:
    """Return the values of an option that is given as ``column=value``."""
    return dict(each.rpartition("=")[::2] for each in fields.get(option, []))


def findings(checked: Checked | None, fields: Fields) -> Iterator[Finding]:
    for check in checked.checks if checked else []:
        named = json.dumps(check.columns)
        text = without_advice(check)
        is_cured = check.action != "none"
        them = "them" if check.columns[1:] else "it"
        option = _SPLITTING.get(check.kind)
        if check.action == "left-out" and check.kind == "leak":
            yield Finding(text, True, f"Undo: keep {them}", f"use:{named}")
        elif check.kind in ("leak", "decisive"):
            how = "usual" if check.kind == "leak" else "drop"
            yield Finding(text, False, f"Leave {them} out", f"{how}:{named}")
        elif option and is_cured:
            yield Finding(text, True, _UNDO[option], f"{option}:{NONE}")
        elif option and fields.get(option) == [NONE]:
            yield Finding(text, False, _REDO[option], f"{option}:")
        else:
            yield Finding(text, is_cured)


def typed(form: FormData) -> Fields:
    """Return the fields as a program would send them. What is asked by column differs on a form."""
    fields = fields_of(form.multi_items())
    for choice in fields.pop("column", []):
        how, _, name = choice.partition(":")
        fields.setdefault(how, []).append(name)
    for option, key, amount in (("cost", "label", "times"), ("price", "of", "amount")):
        names, numbers = (form.getlist(f"{option}-{part}") for part in (key, amount))
        for name, number in zip(map(str, names), map(str, numbers), strict=False):
            if number.strip() or (name and option == "cost"):
                fields.setdefault(option, []).append(f"{name}={_with_point(number)}")
    for change in fields.pop("change", []):
        _change(fields, change)
    return {
        name: given
        for name, given in fields.items()
        if given and not re.match("(cost|price)-", name)
    }


def treat(fields: Fields, columns: list[str], how: str) -> None:
    """Give some columns one of the treatments or, for any other word, none."""
    for each in TREATMENTS:
        others = [name for name in fields.get(each, []) if name not in columns]
        fields[each] = [*others, *columns] if each == how else others


def _change(fields: Fields, change: str) -> None:
    what, _, value = change.partition(":")
    if what in _UNDO:
        fields[what] = [value] if value else []
        return
    with contextlib.suppress(ValidationError):
        treat(fields, TypeAdapter(list[str]).validate_json(value), what)


def _usual(column: ColumnPreview, fields: Fields, checked: Checked | None) -> str:
    if [column.name] == fields.get("target"):
        return "Predict it"
    for option, use in (("group", "Group by it"), ("time", "Order by it")):
        if [column.name] == fields.get(option):
            return use
    if [column.name] in (fields.get("weight"), fields.get("count")):
        return "Weigh the rows by it"
    if column.kind == "unreadable":
        return "It cannot be read"
    if column.kind == "left out":
        return "Leave out (no use for predicting)"
    if checked:
        for check in checked.checks:
            was_removed = check.action != "none" and column.name not in checked.features
            if column.name in check.columns and (was_removed or check.kind == "leak"):
                return f"Leave out ({_LEFT_OUT.get(check.kind, 'found for you')})"
    return "Use it if it helps"


def _with_point(number: str) -> str:
    """Turn a decimal comma into a point, since a phone's keypad may have only the comma."""
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", number.strip())
