"""An ADRS table as a classifier file holds it."""

import math
from dataclasses import astuple
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from bdra.methods.adrs.bins import MAX_BINS, MAX_CATEGORIES, Bins
from bdra.methods.adrs.feature import Feature
from bdra.methods.adrs.fitting import MAX_CELLS
from bdra.methods.adrs.levels import NO_LEVEL
from bdra.methods.adrs.table import Table
from bdra.stored import Stored, require

_MAX_COUNTS = 2**27


class StoredFeature(Stored):
    name: str
    cuts: list[float] = Field(max_length=MAX_BINS)
    categories: list[str] = Field(max_length=MAX_CATEGORIES)
    levels: list[int]
    """Of its bins. The last is for missing values, and -1 if there is none."""

    @classmethod
    def of(cls, feature: Feature) -> Self:
        name, cuts, categories = astuple(feature.bins)
        return cls(name=name, cuts=[*cuts], categories=[*categories], levels=[*feature.levels])

    def as_feature(self) -> Feature:
        return Feature(Bins(self.name, tuple(self.cuts), tuple(self.categories)), (*self.levels,))

    @model_validator(mode="after")
    def _check(self) -> Self:
        feature = self.as_feature()
        present = self.levels[:-1]
        require(all(low < high for low, high in pairwise(self.cuts)), "cuts must rise")
        require(not (self.cuts and self.categories), "it has both cuts and categories")
        require(len(set(self.categories)) == len(self.categories), "a category repeats")
        require(len(present) == feature.bins.missing_slot, "every bin needs a level")
        used = {*present, *({self.levels[-1]} - {NO_LEVEL})}
        require(used == set(range(len(used))) and len(used) > 1, "levels must count from 0")
        require(bool(self.categories) or present == sorted(set(present)), "levels must rise")
        return self


class Cell(Stored):
    levels: list[Annotated[int, Field(ge=0)]]
    rows: list[Annotated[float, Field(ge=0, le=1e18)]]
    """By class."""


class StoredTable(Stored):
    """An ADRS table."""

    kind: Literal["table"] = "table"
    by_evidence: bool
    equal_priors: bool
    search_error: float
    """Its P(e)."""
    features: list[StoredFeature]
    cells: list[Cell] = Field(min_length=1)
    """Those that have rows."""
    trust: float = Field(1.0, gt=0, le=1)
    """The factor on its log-odds."""
    pooled: bool = False
    """Whether each rule's cells are given their mean."""
    rules: list[list[list[int]]] | None = None
    """Each one's levels of each feature. Without them, cells of equal probability share a rule."""

    @classmethod
    def of(cls, table: Table) -> Self:
        occupied = np.argwhere(table.counts.any(axis=-1)).tolist()
        return cls(
            by_evidence=table.by_evidence,
            equal_priors=table.equal_priors,
            search_error=table.search_error,
            features=[StoredFeature.of(each) for each in table.features],
            cells=[Cell(levels=at, rows=table.counts[tuple(at)].tolist()) for at in occupied],
            trust=table.trust,
            pooled=table.is_pooled,
            rules=table.boxes if table.is_pooled else table.saved_boxes,
        )

    def as_table(self) -> Table:
        features = tuple(each.as_feature() for each in self.features)
        counts = np.zeros((*(feature.size for feature in features), len(self.cells[0].rows)))
        for cell in self.cells:
            counts[tuple(cell.levels)] = cell.rows
        return Table(
            features,
            counts,
            by_evidence=self.by_evidence,
            equal_priors=self.equal_priors,
            search_error=self.search_error,
            trust=self.trust,
            is_pooled=self.pooled,
            saved_boxes=[tuple(map(tuple, box)) for box in self.rules] if self.rules else None,
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        sizes = [max(feature.levels) + 1 for feature in self.features]
        n_classes = len(self.cells[0].rows)
        require(n_classes, "a cell has no rows")
        require(math.prod(sizes) <= min(MAX_CELLS, _MAX_COUNTS / n_classes), "too large")
        require(len({each.name for each in self.features}) == len(sizes), "a feature repeats")
        for cell in self.cells:
            fits = len(cell.levels) == len(sizes) and len(cell.rows) == n_classes
            require(fits and all(np.less(cell.levels, sizes)), "a cell is not in the table")
        require(len({(*cell.levels,) for cell in self.cells}) == len(self.cells), "a cell repeats")
        class_rows = np.sum([cell.rows for cell in self.cells], axis=0)
        require(np.all(class_rows > 0), "a class has no rows")
        if self.rules is not None:
            self._check_rules(self.rules, sizes)
        return self

    def _check_rules(self, rules: list[list[list[int]]], sizes: list[int]) -> None:
        features = [each.as_feature() for each in self.features]
        rules_of = np.zeros(sizes, int)
        for box in rules:
            require(len(box) == len(sizes), "a rule is not in the table")
            for feature, levels in zip(features, box, strict=True):
                known = levels and levels == sorted({*levels} & {*range(feature.size)})
                require(known and feature.can_join(levels), "a rule is not in the table")
            rules_of[np.ix_(*box)] += 1
        require((rules_of == 1).all(), "every cell must be in one rule")
