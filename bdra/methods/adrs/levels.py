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
    """Each feature's levels, in flat arrays for compiled code.

    A *slot* is one of a feature's bins or, after those, the place of its missing values. Levels are
    numbered in the order of their first slots.
    """

    of_slot: Ints
    """The level of every slot, feature after feature."""
    starts: Ints
    """Where each feature's slots start in ``of_slot``, and where the last one's end."""
    sizes: Ints
    """Each feature's number of levels. A feature with one is eliminated."""
    numeric: NDArray[np.bool_]

    @classmethod
    def start(cls, bins: Sequence[Bins], pseudo_bins: Sequence[bool], *, merged: bool) -> "Levels":
        """Give every feature one level if ``merged``, and otherwise a level per bin."""
        features = []
        for feature, pseudo_bin in zip(bins, pseudo_bins, strict=True):
            n_slots = feature.missing_slot + 1
            levels = np.zeros(n_slots, np.int64) if merged else np.arange(n_slots)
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
        """The features that are not eliminated."""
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
        """Return the level of each of a feature's slots, as a view."""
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
