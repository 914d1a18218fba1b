"""What a preprocessor or a model is given. The test part's labels are not in it."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.data.encoding import Encoding

Value = TypeVar("Value")
Shared = dict[Hashable, tuple[Any, float]]
"""Values, each with the seconds that it took."""


class Encoded(NamedTuple):
    train: Floats
    test: Floats
    encoding: Encoding


@dataclass(eq=False)
class Inputs:
    train: pd.DataFrame
    test: pd.DataFrame
    labels: Ints
    """Of the training rows. Only the classes that occur there are numbered, from 0."""
    weights: Floats | None = None
    """The cases that each training row stands for, if not one."""
    remembered: Shared = field(default_factory=dict)
    """Like what is shared, but small, so that a process keeps it for its later tasks."""
    _shared: Shared = field(default_factory=dict)
    _seconds_saved: float = 0.0

    def shared(self, key: Hashable, compute: Callable[[], Value], *, small: bool = False) -> Value:
        """Compute something once for all the methods that need it on these rows."""
        known = self.remembered if small else self._shared
        if key in known:
            self._seconds_saved += known[key][1]
        else:
            known[key] = self.timed(compute)
        value: Value = known[key][0]
        return value

    def timed(self, compute: Callable[[], Value]) -> tuple[Value, float]:
        """A value and its seconds, as if nothing had been shared: the order must not matter."""
        saved, start = self._seconds_saved, time.perf_counter()
        value = compute()
        return value, time.perf_counter() - start + self._seconds_saved - saved

    def encoded(self, *, as_in_papers: bool = True) -> Encoded:
        """Both parts as finite numbers."""

        def encode() -> Encoded:
            encoding = Encoding.of(self.train, as_in_papers=as_in_papers)
            return Encoded(encoding(self.train), encoding(self.test), encoding)

        return self.shared(("encoded", as_in_papers), encode)

    def with_features(self, train: pd.DataFrame, test: pd.DataFrame) -> "Inputs":
        return Inputs(train, test, self.labels, self.weights)
