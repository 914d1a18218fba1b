"""The one exception that means "the input is wrong, not the program"."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, setting or parameter cannot be used. The message names the place and the fix."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
