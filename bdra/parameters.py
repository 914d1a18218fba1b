"""Parameters that are checked once, with the same words for estimators and for sweep files."""

import difflib
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from bdra.errors import InputError
from bdra.messages import Message, Option

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80


class Parameters(BaseModel):
    """Typed, bounded fields. A field's description, if it has one, says what is allowed."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def check(cls, values: Mapping[str, Any], *, strict: bool = True) -> Self:
        """Make one from a user's values. Unless ``strict``, text may stand for a number."""
        plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in values.items()}
        try:
            return cls.model_validate(plain, strict=None if strict else False)
        except ValidationError as error:
            # A misspelt key also makes the right one missing, and is the better thing to say.
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            raise InputError(cls._explain(first)) from None

    @classmethod
    def _explain(cls, problem: ErrorDetails) -> str:
        key = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            return f"unknown key {key!r}. {suggest(key, cls.model_fields)}"
        if problem["type"] == "missing":
            return f"the key {key!r} is missing. Add it."
        cause = problem.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return Message(cause.message, option=key)
        allowed = cls.model_fields[key].description or problem["msg"].split(" should ")[-1]
        rule = f" must be {allowed.removeprefix('be ')}, not {_BRIEF.repr(problem['input'])}."
        return Message(cls._subject(key), rule, option=key)

    @classmethod
    def _subject(cls, key: str) -> str | Option:
        """Return what a message calls the key."""
        return key


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    words = list(known)
    if near := difflib.get_close_matches(word.lower(), words, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Use one of: {', '.join(words)}." if words else "Remove it: there are none here."
