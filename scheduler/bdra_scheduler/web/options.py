"""The options that a request may give, and those of them that the form shows."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from bdra.errors import InputError
from bdra.parameters import suggest
from bdra_scheduler.options import Declaration, Options, declared
from bdra_scheduler.web import limits
from bdra_worker import settings

Fields = dict[str, list[str]]
"""A form as it was filled in, without what was left empty."""

NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"

OFFERED = {option.name: option for option in declared("compare") if not option.flag.local}
READING = {option.name: option for option in declared("classify") if option.name in OFFERED}
"""Those that say how a file is read."""
VALIDATING = {option.name: option for option in declared("validate") if not option.flag.local}
_OF_THE_SERVER = {"path", *settings.FLAGS, *(o.name for o in declared("compare") if o.flag.local)}


class _WithinLimits(Options):
    """The options, of which the service allows less than the command does."""

    budget: float | None = Field(
        None,
        gt=0,
        le=limits.BUDGET_SECONDS,
        description=f"a number of seconds up to {limits.BUDGET_SECONDS:,}",
    )
    repeats: int | None = Field(
        None, ge=1, le=limits.REPEATS, description=f"a whole number from 1 to {limits.REPEATS:,}"
    )
    name: str | None = Field(
        None, pattern=NAME, description="up to 100 letters, digits, dots, dashes and underscores"
    )


def flags_of(fields: Fields) -> dict[str, Any]:
    """Check a comparison's fields, and return their values for `Options.of`."""
    if "target" not in fields:
        raise InputError("Choose the target: the column to predict.", option="target")
    return _checked(fields, OFFERED)


def reading_of(fields: Fields) -> dict[str, Any]:
    """Check the fields that say how a file is read, and return their values."""
    return _checked(fields, READING)


def validating_of(fields: Fields) -> dict[str, Any]:
    return _checked(fields, VALIDATING)


def form_schema(offered: Mapping[str, Declaration] = OFFERED) -> dict[str, Any]:
    """Describe a form with a file for OpenAPI."""
    typed = _WithinLimits.model_json_schema()["properties"]
    texts = {"type": "array", "items": {"type": "string"}}
    properties: dict[str, Any] = {"file": {"type": "string", "format": "binary"}}
    for name, option in offered.items():
        shape = texts if option.is_repeated else typed[name]
        properties[name] = shape | {"description": option.help}
    return {
        "type": "object",
        "properties": properties,
        "required": ["file", "target"] if "target" in offered else ["file"],
        "additionalProperties": False,
    }


def _checked(fields: Fields, offered: Mapping[str, Declaration]) -> dict[str, Any]:
    given = {}
    for key, values in fields.items():
        name = key.replace("-", "_")
        if name in _OF_THE_SERVER:
            raise InputError(f"{name} is the server's to choose. Leave it out.")
        if name not in offered:
            raise InputError(f"unknown key {name!r}. {suggest(name, offered)}")
        given[name] = values if offered[name].is_repeated else values[-1]
    return _WithinLimits.of(given, from_text=True).model_dump(mode="json", include=set(given))
