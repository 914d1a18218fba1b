"""A card's rows as the search holds them: in terms of bins, with their values in training."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats

Bools = NDArray[np.bool_]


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


Box = tuple[Side, ...]
"""The rows that are on all of these sides. No two are of one feature."""
Key = Box | int
"""A box, or a slope's number."""


@dataclass(frozen=True)
class Candidate:
    key: Key
    values: Floats | Bools
    """In each training row. A slope's are centred and scaled."""
    length: float
    """The nats that it takes to name it."""
