"""The fitted table: the kept features, the rows in each cell, and what each cell predicts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from bdra.adrs.feature import Feature
from bdra.adrs.levels import NO_LEVEL
from bdra.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Table:
    features: tuple[Feature, ...]
    counts: Floats
    """x(k, i): an axis per feature, then one for the classes."""
    by_evidence: bool
    equal_priors: bool
    search_error: float
    """P(e)."""

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def class_rows(self) -> Floats:
        return np.asarray(self.counts.reshape(-1, self.counts.shape[-1]).sum(axis=0).round())

    @cached_property
    def cell_probabilities(self) -> Floats:
        """The class probabilities of every cell, in the shape of ``counts``."""
        return self._probabilities(unknown=())

    def cautions(self) -> list[str]:
        """Categories with about a row each can be sorted by class, whatever they mean."""
        most = max(20, self.class_rows.sum() / 2)
        return [
            f"Most rows have a category of their own in {feature.name!r}, so the table has only "
            "memorised them. Drop it if it is an identifier, a date or free text."
            for feature in self.features
            if len(feature.bins.categories) > most
        ]

    def assign(self, rows: pd.DataFrame) -> Ints:
        """Shape (rows, features): each row's levels, `NO_LEVEL` where a feature has none for it."""
        levels = np.empty((len(rows), len(self.features)), np.int64)
        for axis, feature in enumerate(self.features):
            levels[:, axis] = feature.assign(rows[feature.name])
        return levels

    def probabilities(self, levels: Ints) -> Floats:
        """Shape (rows, classes). Over a feature with no level, the matching cells are added up."""
        patterns = (levels == NO_LEVEL) @ (1 << np.arange(len(self.features)))
        result = np.empty((len(levels), self.counts.shape[-1]))
        for pattern in np.unique(patterns).tolist():
            unknown = tuple(axis for axis in range(len(self.features)) if pattern >> axis & 1)
            by_cell = self._probabilities(unknown) if unknown else self.cell_probabilities
            rows = patterns == pattern
            result[rows] = by_cell[tuple(np.maximum(levels[rows], 0).T)]
        return result

    def _probabilities(self, unknown: tuple[int, ...]) -> Floats:
        counts = self.counts.sum(axis=unknown, keepdims=True)
        if self.by_evidence:
            weights = counts + self._naive_bayes(unknown)
            if self.equal_priors:
                weights /= self.class_rows
        else:
            n_cells, n_added = self.counts[..., 0].size, self.counts.size // counts.size
            priors = 1 if self.equal_priors else self.class_rows
            weights = priors * (counts + n_added) / (self.class_rows + n_cells)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def _naive_bayes(self, unknown: tuple[int, ...]) -> Floats:
        """What the kept levels say one by one. It decides the cells that hold few rows."""
        log_odds = np.log(self.class_rows + 0.5)
        axes = set(range(len(self.features)))
        for axis in sorted(axes - set(unknown)):
            by_level = self.counts.sum(axis=tuple(axes - {axis}), keepdims=True) + 0.5
            log_odds = log_odds + np.log(by_level / by_level.sum(axis=axis, keepdims=True))
        return np.asarray(softmax(log_odds, axis=-1))
