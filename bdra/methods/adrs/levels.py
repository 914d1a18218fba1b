"""The state of the search: how every feature's bins are grouped into levels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.methods.adrs.bins import Bins

NO_LEVEL = -1
"""The level of a missing value that has no pseudo-bin."""


class Levels(NamedTuple):
    """Flat arrays, so that compiled code can take it. Levels are numbered by their first slot."""

    of_slot: Ints
    """The level of every slot, feature after feature."""
    starts: Ints
    """Where each feature's slots start in ``of_slot``, and where the last one's end."""
    sizes: Ints
    """Each feature's number of levels. A feature with one is eliminated."""
    numeric: NDArray[np.bool_]

    @classmethod
    def start(cls, bins: Sequence[Bins], pseudo_bins: Sequence[bool], *, merged: bool) -> "Levels":
        """Every feature at one level if ``merged``, and otherwise at a level per bin."""
        features = []
        for feature, pseudo_bin in zip(bins, pseudo_bins, strict=True):
            levels = np.arange(feature.missing_slot + 1) * (not merged)
            if not pseudo_bin:
                levels[-1] = NO_LEVEL
            features.append(levels)
        return cls(
            np.concatenate(features),
            np.cumsum([0, *map(len, features)]),
            np.array([levels.max() + 1 for levels in features]),
            np.array([feature.numeric for feature in bins]),
        )

    @property
    def kept(self) -> Ints:
        return np.flatnonzero(self.sizes > 1)

    @property
    def n_cells(self) -> int:
        """M, which can be far beyond 64 bits."""
        return math.prod(self.sizes[self.kept].tolist())

    @property
    def rough_n_cells(self) -> float:
        """M as a float. Past 1e150 it only has to be large, being compared with counts of rows."""
        return float(min(self.n_cells, 10**150))

    def of(self, feature: int) -> Ints:
        return self.of_slot[self.starts[feature] : self.starts[feature + 1]]

    def regroup(self, feature: int, groups: Ints) -> "Levels":
        """Give a feature one level per distinct number in ``groups``, which has one per slot."""
        numbers = {NO_LEVEL: NO_LEVEL}
        levels = [numbers.setdefault(group, len(numbers) - 1) for group in groups.tolist()]
        after = self._replace(of_slot=self.of_slot.copy(), sizes=self.sizes.copy())
        after.of(feature)[:] = levels
        after.sizes[feature] = len(numbers) - 1
        return after

    def eliminate_all(self) -> "Levels":
        return self._replace(of_slot=np.minimum(self.of_slot, 0), sizes=np.ones_like(self.sizes))
