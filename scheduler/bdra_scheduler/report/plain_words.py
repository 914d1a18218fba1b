"""Word messages for a page or a report, whose reader has no flags to give."""

from itertools import takewhile
from typing import Any

from bdra.messages import Message, Option
from bdra_scheduler.options import declared
from bdra_scheduler.wording import joined

ON_FORM = {option.name: option for option in declared("compare") if option.form}

REMEDIES = {
    "use": "again with {}",
    "drop": "again without {}",
    "group": "again with {} as the group",
    "time": "again with {} as the time",
}
"""By the option that a check names: how to compare, to take its advice."""
_OWN_WORDS = {
    "bad-cost": "Give both an outcome and a number above 0.",
    "no-file": "Choose one file that holds a table.",
    "no-model": "It is not a whole model file. Choose one that was downloaded from a comparison.",
    "no-recommendation": "There is no recommendation yet.",
    "not-text": "This is not a table. Choose a CSV file, an Excel workbook or a Parquet file.",
}
"""By kind, for the messages that tell a program or a terminal's user what to type."""


def plainly(stored: str | dict[str, Any]) -> str:
    """Return a message, or what it was stored as, with each option named as its field is."""
    message = Message.load(stored)
    return _OWN_WORDS.get(message.kind) or message.spelled(_as_label)


def as_finding(stored: str | dict[str, Any]) -> str:
    """Return what a message says was found or done, for a page that has no fields."""
    message = Message.load(stored)
    option = next((part for part in message.parts if isinstance(part, Option)), None)
    before = _before_options(message)
    is_uncured = message.kind and message.action == "none" and before.endswith("give ")
    if not (option and is_uncured and option.name in REMEDIES):
        return without_advice(message)
    subject = joined(message.columns) if option.name == "drop" else choice_of(option)
    return f"{before.removesuffix('give ')}compare {REMEDIES[option.name].format(subject)}."


def without_advice(message: Message) -> str:
    """Cut a message off before the clause that names its first option."""
    before = _before_options(message)
    if before == message:
        return before
    advice_at = max(before.rfind("; "), before.rfind(". "))
    return f"{before[:advice_at]}." if advice_at > 0 else plainly(message)


def _before_options(message: Message) -> str:
    return "".join(map(str, takewhile(lambda part: isinstance(part, str), message.parts)))


def label_of(name: str) -> str:
    form = ON_FORM[name].form if name in ON_FORM else None
    return form.label if form else name.replace("_", " ").capitalize()


def choice_of(option: Option) -> str:
    """Return an option's value as its field shows it."""
    value = str(option.value).lower() if isinstance(option.value, bool) else str(option.value)
    if option.name not in ON_FORM:
        return value
    return dict(ON_FORM[option.name].form_choices(columns=[])).get(value, value)


def _as_label(option: Option) -> str:
    label = f"“{label_of(option.name)}”"
    return label if option.value is None else f"{label} the value “{choice_of(option)}”"
