"""Put a message beside the field that it is about."""

from bdra.messages import Message
from bdra_scheduler.report.plain_words import ON_FORM, plainly
from bdra_scheduler.wording import capitalized

TREATMENTS = "categorical", "use", "require", "drop"
"""The options that the form asks for in its field "column", of which each column has one."""
BY_COLUMN = *TREATMENTS, "price", "monotone"


def beside(message: Message, file: str, otherwise: str) -> dict[str, str]:
    """Return the field that a message is about, with the message as it should stand there."""
    if message.option not in ON_FORM:
        return {otherwise: plainly(message)}
    field = "column" if message.option in BY_COLUMN else message.option
    text = plainly(message).removeprefix(f"{file}: ").removeprefix(f"{message.option}: ")
    return {field: capitalized(text)}
