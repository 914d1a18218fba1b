"""Rows in the order of their scores for one class, from which every ranking metric follows."""

import math
from typing import NamedTuple, Self

import numpy as np

from bdra.arrays import Floats, Ints, totals
from bdra.evaluation.predictions import Predictions


class Ranking(NamedTuple):
    """Each split's distinct scores, from the highest, with the weight of the rows at each."""

    splits: Ints
    scores: Floats
    ours: Floats
    """Of the class."""
    others: Floats

    @classmethod
    def of(cls, part: Predictions, k: int) -> Self:
        if k not in part.orders:
            splits = np.zeros(len(part), np.int64) if part.splits is None else part.splits
            negated, ranks = np.unique(-part.scores[:, k], return_inverse=True)
            keys, places = np.unique(splits * len(part) + ranks, return_inverse=True)
            part.orders[k] = keys // len(part), -negated[keys % len(part)].astype(float), places
        splits, scores, places = part.orders[k]
        ours = np.where(part.truth == k, part.weights, 0)
        return cls(splits, scores, totals(places, ours), totals(places, part.weights - ours))

    @classmethod
    def of_rows(cls, scores: Floats, ours: Floats, others: Floats) -> Self:
        """Make one of a single split, from scores in any order."""
        negated, places = np.unique(-scores, return_inverse=True)
        splits = np.zeros(len(negated), np.int64)
        return cls(splits, -negated, totals(places, ours), totals(places, others))

    @property
    def rows(self) -> Floats:
        return self.ours + self.others

    @property
    def has_both(self) -> bool:
        return bool(self.ours.any() and self.others.any())

    @property
    def auc(self) -> float:
        """A tie counts half."""
        above = self.running_sum(self.ours) - self.ours / 2
        pairs = self.sums(self.ours) * self.sums(self.others)
        return self._mean(self.sums(above * self.others), pairs)

    @property
    def average_precision(self) -> float:
        flagged = self.running_sum(self.rows)
        precisions = self.running_sum(self.ours) / np.where(self.ours > 0, flagged, 1)
        return self._mean(self.sums(self.ours * precisions), self.sums(self.ours))

    def captured(self, share: float) -> float:
        """Return the share of the class that is in this top share of each split."""
        rows = self.rows
        room = share * self.sums(rows)[self.splits] - (self.running_sum(rows) - rows)
        inside = (room / np.where(rows > 0, rows, 1)).clip(0, 1)  # A tie gets in by lot.
        cases = self.ours.sum()
        return float(inside @ self.ours / cases) if cases else math.nan

    def pooled(self) -> Self:
        """Return one ranking by the scores themselves."""
        return self.of_rows(self.scores, self.ours, self.others)

    def by_places(self) -> Self:
        """Return one ranking, by the share of its own split that stands below each score."""
        rows = self.rows
        sizes = self.sums(rows)[self.splits]
        above = (self.running_sum(rows) - rows / 2) / np.where(sizes > 0, sizes, 1)
        return self.of_rows(1 - above.round(9), self.ours, self.others)

    def joined(self, other: "Ranking") -> Self:
        return self.of_rows(*map(np.concatenate, zip(self[1:], other[1:], strict=True)))

    def coarsened(self, most: int) -> Self:
        """Tie neighbouring scores until there are no more than so many. The ends stay finest."""
        if len(self.scores) <= most:
            return self
        rows = self.rows
        middles = ((rows.cumsum() - rows / 2) / rows.sum()).clip(0, 1)
        return self.tied((np.arcsin(np.sqrt(middles)) * 2 / np.pi * (most - 1)).astype(np.int64))

    def tied(self, bins: Ints) -> Self:
        """Give the scores in each bin their mean. The bins are numbered from the highest score."""
        places = np.unique(bins, return_inverse=True)[1]
        ours, others = totals(places, self.ours), totals(places, self.others)
        scores = totals(places, self.scores * self.rows) / (ours + others)
        return type(self)(np.zeros(len(ours), np.int64), scores, ours, others)

    def sums(self, values: Floats) -> Floats:
        """Return the sum in each split."""
        return totals(self.splits, values)

    def running_sum(self, values: Floats) -> Floats:
        """Return the sum down to each score, within its split."""
        sums = self.sums(values)
        return np.asarray(values.cumsum() - (sums.cumsum() - sums)[self.splits])

    def _mean(self, numerators: Floats, denominators: Floats) -> float:
        """Return the mean ratio of the splits that have rows both of the class and of others."""
        usable = (self.sums(self.ours) > 0) & (self.sums(self.others) > 0)
        if not usable.any():
            return math.nan
        return float(np.mean(numerators[usable] / denominators[usable]))
