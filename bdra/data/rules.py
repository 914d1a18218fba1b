"""What the user asks of a model's columns: directions, prices, and that some are used."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import Field

from bdra.errors import InputError
from bdra.stored import Stored

Value = TypeVar("Value")
_LARGEST_PRICE = 1e15


class ColumnRules(Stored):
    monotone: dict[str, Literal["up", "down"]] = Field(default_factory=dict)
    """Which way the number, or the positive class's chance, may go as a column rises."""
    prices: dict[str, float] = Field(default_factory=dict)
    """A column that has none is free."""
    required: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.monotone or self.prices or self.required)

    def price_of(self, columns: Iterable[str]) -> float:
        """The sum is rounded, so that prices that are equal on paper are equal."""
        return float(f"{math.fsum(self.prices.get(name, 0) for name in columns):.12g}")


def parse_directions(given: Any) -> dict[str, str]:
    """Read directions by column from a mapping, or from texts such as ``age=up``."""
    return _by_column(given, _direction, "A direction is a column and up or down, such as age=up")


def parse_prices(given: Any) -> dict[str, float]:
    rule = "A price is a column and a number from 0, such as lab=100"
    return _by_column(given, _price, rule)


def _by_column(given: Any, read: Callable[[Any], Value | None], rule: str) -> dict[str, Value]:
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        texts = given if isinstance(given, list | tuple) else [given]
        pairs = [pair for text in texts for pair in _pairs(str(text), read)]
    found: dict[str, Value] = {}
    for column, written in pairs:
        value = read(written)
        if column == "" or value is None:
            raise InputError(f"{rule}, not {f'{column}={written}'.removeprefix('=')!r}.")
        if found.setdefault(str(column), value) != value:
            raise InputError(f"{column!r} is given two values. Keep one.")
    return found


def _pairs(text: str, read: Callable[[str], object]) -> list[tuple[str, str]]:
    """Commas part several pairs, unless they are in one column's name."""
    pairs = [part.rpartition("=")[::2] for part in text.split(",")]
    if not all(column and read(value) is not None for column, value in pairs):
        pairs = [text.rpartition("=")[::2]]
    return [(column.strip(), value) for column, value in pairs]


def _direction(written: Any) -> str | None:
    word = str(written).strip().lower()
    return word if word in ("up", "down") else None


def _price(written: Any) -> float | None:
    try:
        price = float(written)
    except (TypeError, ValueError):
        return None
    return price if 0 <= price <= _LARGEST_PRICE else None
