"""Word messages for a page, where an option is a field and a message goes beside one."""

from typing import Any

from bdra.messages import Message, Option
from bdra_scheduler.web.options import ON_FORM

TREATMENTS = "categorical", "use", "drop"
"""The options that the form asks for column by column, in its field "column"."""

_OWN_WORDS = {
    "bad-cost": "Give both an outcome and a number above 0.",
    "no-file": "Choose one file that holds a table.",
    "no-recommendation": "There is no recommendation yet.",
}
"""By kind, for the messages that tell a program or a terminal's user what to type."""


def plainly(stored: str | dict[str, Any]) -> str:
    """Return a message, or what it was stored as, in the form's words."""
    message = Message.load(stored)
    return _OWN_WORDS.get(message.kind) or message.spelled(_as_label)


def beside(message: Message, file: str, otherwise: str) -> dict[str, str]:
    """Return the field that a message is about, with the message as it should stand there."""
    if message.option not in ON_FORM:
        return {otherwise: plainly(message)}
    field = "column" if message.option in TREATMENTS else message.option
    text = plainly(message).removeprefix(f"{file}: ").removeprefix(f"{field}: ")
    return {field: sentence(text)}


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _as_label(option: Option) -> str | Option:
    form = ON_FORM[option.name].form if option.name in ON_FORM else None
    if form is None:
        return option
    if option.value is None:
        return f"“{form.label}”"
    value = "true" if option.value is True else str(option.value)
    choices = dict(ON_FORM[option.name].form_choices(columns=[]))
    return f"“{form.label}” the value “{choices.get(value, value)}”"
