"""What bdra tells its user, in a form in which each front can spell the options its own way.

Any string is a message. One that names an option is put together from parts::

    Message(f"{name!r} has too many values. Give ", Option("max_cells", 9), ".")

That reads ``--max-cells 9`` in a terminal and ``max_cells=9`` in Python. Only an `Option` is ever
spelled again, so a user's own text never changes.
"""

import json
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self


class Option(NamedTuple):
    """An option that a message names, with the value to give it, if any."""

    name: str
    value: str | float | None = None
    subject: bool = False
    """Whether the sentence is about it, as in "repeats must be", and does not ask for it."""


Spelling = Callable[[Option], str | Option]
"""Gives an option as one front writes it, or the option itself if that front does not have it."""


def as_flag(option: Option) -> str:
    """Spell an option for a terminal: ``--max-cells 9``."""
    flag = "--" + option.name.replace("_", "-")
    if option.value is None or option.value is True:
        return flag
    return f"{flag} {shlex.quote(str(option.value))}"


def as_keyword(option: Option) -> str:
    """Spell an option for Python: ``max_cells=9``."""
    if option.subject:
        return option.name
    return f"{option.name}=" if option.value is None else f"{option.name}={option.value!r}"


def as_key(option: Option) -> str:
    """Spell an option for a sweep file: ``group = "duplicates"``."""
    if option.value is None:
        return f'the key "{option.name}"'
    return f"{option.name} = {json.dumps(option.value, ensure_ascii=False)}"


class Message(str):
    """A text that knows which of its words are options. As a string, it spells them as flags.

    To add words, make a new message with this one among its parts: an f-string keeps only the text.
    """

    parts: tuple[str | Option, ...]
    kind: str
    """What programs know it by, such as "leak". Most messages have none."""
    columns: list[str]
    action: str
    """What was done about a check's finding: "left-out", "grouped", "timed" or "none"."""
    option: str | None
    """The option that it is about. Unless one is given, that is the first that it names."""

    def __new__(
        cls,
        *parts: str | Option,
        kind: str = "",
        columns: Sequence[str] = (),
        action: str = "none",
        option: str | None = None,
    ) -> Self:
        flat: list[str | Option] = []
        for part in parts:
            if isinstance(part, Message):
                flat += part.parts
                kind = kind or part.kind
                columns = columns or part.columns
                action = part.action if action == "none" else action
                option = option or part.option
            else:
                flat.append(part)
                if isinstance(part, Option):
                    option = option or part.name
        text = "".join(as_flag(part) if isinstance(part, Option) else part for part in flat)
        message = super().__new__(cls, text)
        message.parts = tuple(flat)
        message.kind = kind
        message.columns = list(columns)
        message.action = action
        message.option = option
        return message

    def join(self, messages: Iterable[str], /) -> "Message":
        """Join as `str.join` does, and keep the options."""
        parts = [part for message in messages for part in (self, message)]
        return Message(*parts[1:])

    def spelled(self, spelling: Spelling) -> "Message":
        """Return the message with its options as one front writes them."""
        parts = (spelling(part) if isinstance(part, Option) else part for part in self.parts)
        return Message(
            *parts, kind=self.kind, columns=self.columns, action=self.action, option=self.option
        )

    def to_dict(self) -> dict[str, Any]:
        """Return an entry of ``checks``, as ``--json`` prints it."""
        return {
            "kind": self.kind,
            "columns": self.columns,
            "action": self.action,
            "text": str(self),
        }

    def dump(self) -> str | dict[str, Any]:
        """Return a JSON value that `load` restores. A plain message is only its text."""
        if not (self.kind or self.columns or self.option):
            return str(self)
        parts = [list(part) if isinstance(part, Option) else part for part in self.parts]
        return self.to_dict() | {"option": self.option, "parts": parts}

    @classmethod
    def load(cls, stored: str | dict[str, Any]) -> Self:
        """Restore a message from what `dump` or `to_dict` gave."""
        if isinstance(stored, str):
            return cls(stored)
        parts = stored.get("parts", [stored["text"]])
        return cls(
            *(part if isinstance(part, str) else Option(*part) for part in parts),
            kind=stored["kind"],
            columns=stored.get("columns", ()),
            action=stored.get("action", "none"),
            option=stored.get("option"),
        )

    def dumps(self) -> str:
        """Return a text that `loads` restores, for a column of the database."""
        stored = self.dump()
        return stored if isinstance(stored, str) else json.dumps(stored)

    @classmethod
    def loads(cls, text: str) -> Self:
        """Restore a message from what `dumps` gave. Any other text is a plain message."""
        try:
            return cls.load(json.loads(text)) if text.startswith("{") else cls(text)
        except (ValueError, KeyError):
            return cls(text)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> Any:
        """Let a pydantic model hold a message, and store it whole."""
        from pydantic_core import core_schema

        dump = core_schema.plain_serializer_function_ser_schema(lambda text: cls(text).dump())

        def load(stored: Any) -> "Message":
            try:
                return cls.load(stored)
            except (AttributeError, KeyError, TypeError):
                raise ValueError("it is no message") from None

        return core_schema.no_info_plain_validator_function(load, serialization=dump)
