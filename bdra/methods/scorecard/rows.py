"""A row of a card as the search holds it.

A row is a slope or a *box*: conditions on up to three features, each of which is a `Side`. A card
for a number also has products of the two.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeGuard

import numpy as np

from bdra.arrays import Bools, Floats


class Demands(NamedTuple):
    """What the user asks of a card's rows."""

    directions: Mapping[str, int] = {}
    """By feature: 1 if the one total may never fall as it rises, and -1 if it may never rise."""
    required: Sequence[Sequence[str]] = ()
    """One feature of each of these must have a row."""


@dataclass(frozen=True, order=True)
class Side:
    """Some of a feature's slots."""

    feature: int
    inside: bytes
    """A Boolean per slot."""
    length: float = field(compare=False)
    """The logarithm of the number of sides that it was chosen from."""

    @property
    def mask(self) -> Bools:
        return np.frombuffer(self.inside, np.bool_)

    @property
    def is_in_the_middle(self) -> bool:
        """Of numbers: whether it is a range with two cuts."""
        return not (self.inside[0] or self.inside[-2]) and any(self.inside[:-1])


Box = tuple[Side, ...]
"""The rows that are on all of these sides. No two are of one feature."""


@dataclass(frozen=True)
class Product:
    """A slope within a box."""

    slope: int
    box: Box
    falls: bool = False


Key = Box | int | Product
"""A number is that of a slope."""


@dataclass(frozen=True)
class CandidateRow:
    key: Key
    values: Floats | Bools
    """In each training row. A slope's are centred and scaled."""
    length: float
    """The nats that it takes to name it."""
    features: tuple[int, ...] = ()
    """In order."""
    sign: int | None = 0
    """What its points must have to keep to the directions. 0 is either, and None is neither."""


def is_one_side(key: Key) -> TypeGuard[Box]:
    return isinstance(key, tuple) and len(key) == 1


def common_sign(signs: Iterable[int | None]) -> int | None:
    """Return the sign that suits all of a row's parts."""
    asked = set(signs) - {0}
    if len(asked) > 1:
        return None
    return asked.pop() if asked else 0
