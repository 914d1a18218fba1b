"""What a preprocessor or a model is given. The test part's labels are not in it."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.experiment import encoding

Value = TypeVar("Value")


@dataclass(eq=False)
class Inputs:
    train: pd.DataFrame
    test: pd.DataFrame
    labels: Ints
    """Of the training rows. Only the classes that occur there are numbered, from 0."""
    _shared: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)
    _seconds_saved: float = 0.0

    def shared(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute something once for all the methods that need it on these rows."""
        if key in self._shared:
            self._seconds_saved += self._shared[key][1]
        else:
            self._shared[key] = self.timed(compute)
        value: Value = self._shared[key][0]
        return value

    def timed(self, compute: Callable[[], Value]) -> tuple[Value, float]:
        """A value and its seconds, as if nothing had been shared: the order must not matter."""
        saved, start = self._seconds_saved, time.perf_counter()
        value = compute()
        return value, time.perf_counter() - start + self._seconds_saved - saved

    def encoded(self) -> tuple[Floats, Floats]:
        """Both parts as finite numbers."""
        return self.shared("encoded", lambda: encoding.encode(self.train, self.test))

    def with_features(self, train: Any, test: Any) -> "Inputs":
        return Inputs(pd.DataFrame(train, copy=False), pd.DataFrame(test, copy=False), self.labels)
