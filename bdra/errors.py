"""The one exception that means "the input is wrong, not the program"."""

from collections.abc import Iterator
from contextlib import contextmanager

from bdra.messages import Message, Option


class InputError(ValueError):
    """A file, setting or parameter cannot be used. The message names the place and the fix."""

    def __init__(self, *parts: str | Option, kind: str = "", option: str | None = None) -> None:
        super().__init__(Message(*parts, kind=kind, option=option))

    @property
    def message(self) -> Message:
        return message_of(self)


def message_of(error: Exception) -> Message:
    """Return any error's text, with the options that it names if it was given a `Message`."""
    if len(error.args) == 1 and isinstance(error.args[0], Message):
        return error.args[0]
    return Message(str(error))


@contextmanager
def at(place: str, *, option: str | None = None) -> Iterator[None]:
    """Put the place in front of any `InputError` raised inside, with the option at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: ", error.message, option=option) from None
