"""The fitted table: the kept features, the rows in each cell, and what each cell predicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints, softmax
from bdra.methods.adrs import joining
from bdra.methods.adrs.feature import Feature, levels_of
from bdra.methods.adrs.joining import Box
from bdra.methods.adrs.levels import NO_LEVEL

MAX_POOLED_CELLS = 4096
_LEAST_LEAD = 1.05


@dataclass(frozen=True, eq=False)
class Table:
    features: tuple[Feature, ...]
    counts: Floats
    """x(k, i): an axis per feature, then one for the classes."""
    by_evidence: bool
    equal_priors: bool
    search_error: float
    """P(e)."""
    trust: float = 1.0
    """Log-odds are drawn toward those of all rows, and this share of the distance is left."""
    by_rule: bool = True
    """Whether a rule's cells have the same probabilities. In file versions 1 and 2 they do not."""
    saved_boxes: Sequence[Box] | None = None
    """As a file gave them, so that its predictions do not depend on how cells are joined now."""

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def class_rows(self) -> Floats:
        rows = self.counts.reshape(-1, self.counts.shape[-1]).sum(axis=0)
        return np.asarray(np.maximum(rows.round(), 1))

    @property
    def is_pooled(self) -> bool:
        """Whether like cells are given their mean. Otherwise only equal ones share a rule.

        The paper's criterion and equal priors keep each cell's own probabilities.
        """
        few = self.counts[..., 0].size <= MAX_POOLED_CELLS
        return self.saved_boxes is not None or (
            self.by_rule and self.by_evidence and few and not self.equal_priors
        )

    @cached_property
    def boxes(self) -> Sequence[Box]:
        """The rules' cells. They do not overlap, and leave none out."""
        if self.saved_boxes is not None:
            return self.saved_boxes
        by_cell = self._own_probabilities
        if self.is_pooled:
            return joining.by_likeness(self.features, by_cell, self.counts.sum(axis=-1))
        if not self.by_rule:
            return joining.by_group(self.features, by_cell.argmax(axis=-1))
        alike = np.unique(by_cell.reshape(-1, by_cell.shape[-1]), axis=0, return_inverse=True)[1]
        return joining.by_group(self.features, alike.reshape(by_cell.shape[:-1]))

    @cached_property
    def cell_probabilities(self) -> Floats:
        """The class probabilities of every cell, in the shape of ``counts``."""
        if not self.is_pooled:
            return self._own_probabilities
        pooled, weights = self._own_probabilities.copy(), joining.weights(self.counts.sum(axis=-1))
        for box in self.boxes:
            cells = np.ix_(*box)
            shares = weights[cells] / weights[cells].sum()
            pooled[cells] = shares.ravel() @ pooled[cells].reshape(shares.size, -1)
        return pooled

    @cached_property
    def cell_rates(self) -> Floats:
        """How often each class is expected in each cell, whatever the priors."""
        return self._probabilities((), False) if self.equal_priors else self.cell_probabilities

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
        return levels_of(self.features, rows)

    def probabilities(self, rows: pd.DataFrame) -> Floats:
        """Shape (rows, classes)."""
        return self.probabilities_of(self.assign(rows))

    def probabilities_of(self, levels: Ints) -> Floats:
        """Over a feature with no level, the matching cells are added up."""
        patterns = (levels == NO_LEVEL) @ (1 << np.arange(len(self.features)))
        result = np.empty((len(levels), self.counts.shape[-1]))
        for pattern in np.unique(patterns).tolist():
            unknown = tuple(axis for axis in range(len(self.features)) if pattern >> axis & 1)
            by_cell = (
                self._probabilities(unknown, self.equal_priors)
                if unknown
                else self.cell_probabilities
            )
            rows = patterns == pattern
            result[rows] = by_cell[tuple(np.maximum(levels[rows], 0).T)]
        return result

    @cached_property
    def _own_probabilities(self) -> Floats:
        return self._probabilities((), self.equal_priors)

    def _probabilities(self, unknown: tuple[int, ...], equal_priors: bool) -> Floats:
        counts = self.counts.sum(axis=unknown, keepdims=True)
        if self.by_evidence:
            weights = counts + self._naive_bayes(unknown)
            if equal_priors:
                weights /= self.class_rows
            elif self.trust < 1:
                weights = self._drawn_back(weights)
        else:
            n_cells, n_added = self.counts[..., 0].size, self.counts.size // counts.size
            priors = 1 if equal_priors else self.class_rows
            weights = priors * (counts + n_added) / (self.class_rows + n_cells)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def _drawn_back(self, weights: Floats) -> Floats:
        """Toward the classes' shares, but never so far that another class would be predicted."""
        drawn = self.class_rows * (weights / self.class_rows) ** self.trust
        leads = weights.argmax(axis=-1)[..., None] == np.arange(weights.shape[-1])
        least = np.where(leads, 0, drawn).max(axis=-1, keepdims=True) * _LEAST_LEAD
        return np.where(leads, np.maximum(drawn, least), drawn)

    def _naive_bayes(self, unknown: tuple[int, ...]) -> Floats:
        """What the kept levels say one by one. It decides the cells that hold few rows."""
        log_odds = np.log(self.class_rows + 0.5)
        axes = set(range(len(self.features)))
        for axis in sorted(axes - set(unknown)):
            by_level = self.counts.sum(axis=tuple(axes - {axis}), keepdims=True) + 0.5
            log_odds = log_odds + np.log(by_level / by_level.sum(axis=axis, keepdims=True))
        return softmax(log_odds)
