"""The fitted table: the rows in each cell, what each cell predicts, and its printed rules.

A cell's *posteriors* follow from the priors, and decide its class. Its *probabilities* are how
often each class is expected there. They differ only under equal priors.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints, softmax
from bdra.data.target import least_costly
from bdra.methods.adrs import joining
from bdra.methods.adrs.feature import Condition, Feature, LevelsOf
from bdra.methods.adrs.joining import Box
from bdra.methods.adrs.levels import NO_LEVEL
from bdra.methods.method import Inputs, Readable

NO_SINGLE_RULE = "no single rule"
_LEAST_LEAD = 1.05


@dataclass(frozen=True)
class Rule:
    box: Box
    conditions: tuple[Condition | None, ...]
    """One per kept feature, or None where any of its levels will do."""
    label: int
    probabilities: tuple[float, ...]
    rows: float
    posteriors: tuple[float, ...]
    extremes: tuple[float, float]
    """The lowest and the highest probability of its class among its cells."""

    @property
    def probability(self) -> float:
        return self.probabilities[self.label]

    def deciding(self, costs: Sequence[float]) -> "Rule":
        """Return it with the class that costs least, given what it costs to miss each."""
        return replace(self, label=int(least_costly(np.array(self.posteriors), costs)))

    def __str__(self) -> str:
        texts = [str(condition) for condition in self.conditions if condition]
        if len(texts) > 1:
            texts = [f"({text})" if text.endswith(" or missing") else text for text in texts]
        return " and ".join(texts) or "always"


@dataclass(frozen=True, eq=False)
class Table(Readable):
    noun = "table"

    features: tuple[Feature, ...]
    counts: Floats
    """x(k, i): an axis per feature, then one for the classes."""
    by_evidence: bool
    equal_priors: bool
    search_error: float
    """P(e)."""
    trust: float = 1.0
    """Log-odds are drawn toward those of all rows, and this share of the distance is left."""
    is_pooled: bool = False
    """Whether like cells share a rule, and are given their mean. Otherwise only equal ones do."""
    saved_boxes: Sequence[Box] | None = None
    """As a file gave them, so that its predictions do not depend on how cells are joined now."""

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def kept(self) -> list[str]:
        return self.names

    @property
    def weighs_classes_equally(self) -> bool:
        return self.equal_priors

    @cached_property
    def class_rows(self) -> Floats:
        rows = self.counts.reshape(-1, self.counts.shape[-1]).sum(axis=0)
        return np.asarray(np.maximum(rows.round(), 1))

    @cached_property
    def boxes(self) -> Sequence[Box]:
        """The rules' cells. They do not overlap, and leave none out."""
        if self.saved_boxes is not None:
            return self.saved_boxes
        by_cell = self._own_posteriors
        if self.is_pooled:
            return joining.by_likeness(self.features, by_cell, self.counts.sum(axis=-1))
        alike = np.unique(by_cell.reshape(-1, by_cell.shape[-1]), axis=0, return_inverse=True)[1]
        return joining.by_group(self.features, alike.reshape(by_cell.shape[:-1]))

    @cached_property
    def cell_posteriors(self) -> Floats:
        """Of every cell, in the shape of ``counts``."""
        if not self.is_pooled:
            return self._own_posteriors
        pooled = self._own_posteriors.copy()
        weights = joining.weights(self.counts.sum(axis=-1))
        for box in self.boxes:
            cells = np.ix_(*box)
            shares = weights[cells] / weights[cells].sum()
            pooled[cells] = shares.ravel() @ pooled[cells].reshape(shares.size, -1)
        return pooled

    @cached_property
    def rules(self) -> list[Rule]:
        """They do not overlap, cover every cell, and give each cell its predicted class."""
        rules = [self._rule(box) for box in self.boxes]
        # One or two features read best in the order of their values. With more, that is lost.
        return rules if len(self.features) <= 2 else sorted(rules, key=lambda rule: -rule.rows)

    @property
    def has_ranges(self) -> bool:
        """Whether a saved rule covers cells that differ in probability."""
        return any(low < high for low, high in (rule.extremes for rule in self.rules))

    def predict(self, inputs: Inputs) -> Floats:
        return self.probabilities_of(inputs.encoded(self._levels_of))

    def weighed(self, inputs: Inputs, scores: Floats) -> Floats:
        if not self.equal_priors:
            return scores
        return self.posteriors_of(inputs.encoded(self._levels_of))

    def printed(self, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame:
        """Return a column of conditions per feature, then ``class``, ``probability`` and ``rows``.

        Equal priors add ``rate``, and rules with ranges their ``lowest`` and ``highest``.
        """
        rules = [rule.deciding(costs) for rule in self.rules]
        outcome: dict[str, Any] = {
            "class": [labels[rule.label] for rule in rules],
            "probability": [rule.probability for rule in rules],
            "rows": [int(rule.rows) if rule.rows.is_integer() else rule.rows for rule in rules],
        }
        if self.equal_priors:
            outcome["rate"] = outcome["probability"]
        if self.has_ranges:
            outcome["lowest"] = [rule.extremes[0] for rule in rules]
            outcome["highest"] = [rule.extremes[1] for rule in rules]
        conditions = {}
        for axis, name in enumerate(self.names):
            heading = f"{name} (feature)" if name in outcome else name
            conditions[heading] = [str(rule.conditions[axis] or "any") for rule in rules]
        return pd.DataFrame(conditions | outcome, pd.RangeIndex(1, len(rules) + 1, name="rule"))

    def reasons(self, features: pd.DataFrame, predicted: Ints) -> pd.Categorical:
        """Return the rule that each row meets. It meets none if a feature has no level for it."""
        by_cell = np.empty(self.counts.shape[:-1], np.int64)
        for number, rule in enumerate(self.rules):
            by_cell[np.ix_(*rule.box)] = number
        levels = self._levels_of(features)
        met = np.where((levels == NO_LEVEL).any(axis=1), len(self.rules), by_cell[tuple(levels.T)])
        return pd.Categorical([*map(str, self.rules), NO_SINGLE_RULE]).take(met)

    def conditions(self) -> dict[str, list[str]]:
        return {feature.name: feature.level_names() for feature in self.features}

    def cautions(self) -> list[str]:
        """Categories with about a row each can be sorted by class, whatever they mean."""
        most = max(20, self.class_rows.sum() / 2)
        return [
            f"Most rows have a category of their own in {feature.name!r}, so the table has only "
            "memorised them. Drop it if it is an identifier, a date or free text."
            for feature in self.features
            if len(feature.bins.categories) > most
        ]

    def probabilities_of(self, levels: Ints) -> Floats:
        """Return (rows, classes)."""
        return self._as_probabilities(self.posteriors_of(levels))

    def posteriors_of(self, levels: Ints) -> Floats:
        """Return (rows, classes). Over a feature with no level, matching cells are added up."""
        patterns = (levels == NO_LEVEL) @ (1 << np.arange(len(self.features)))
        result = np.empty((len(levels), self.counts.shape[-1]))
        for pattern in np.unique(patterns).tolist():
            unknown = tuple(axis for axis in range(len(self.features)) if pattern >> axis & 1)
            by_cell = self._posteriors(unknown) if unknown else self.cell_posteriors
            rows = patterns == pattern
            result[rows] = by_cell[tuple(np.maximum(levels[rows], 0).T)]
        return result

    def _rule(self, box: Box) -> Rule:
        cells = np.ix_(*box)
        rows = self.counts[cells].sum(axis=-1).ravel()
        posteriors = self.cell_posteriors[cells].reshape(len(rows), -1)
        by_cell = self._as_probabilities(posteriors)
        label = int(posteriors[0].argmax())
        conditions = (
            replace(feature.condition(levels), quotes=True) if len(levels) < feature.size else None
            for feature, levels in zip(self.features, box, strict=True)
        )
        return Rule(
            box=box,
            conditions=tuple(conditions),
            label=label,
            probabilities=_mean(by_cell, rows),
            rows=round(float(rows.sum()), 6),
            posteriors=_mean(posteriors, rows),
            extremes=(float(by_cell[:, label].min()), float(by_cell[:, label].max())),
        )

    @cached_property
    def _levels_of(self) -> LevelsOf:
        return LevelsOf(self.features)

    @cached_property
    def _own_posteriors(self) -> Floats:
        return self._posteriors(())

    def _as_probabilities(self, posteriors: Floats) -> Floats:
        """Put the classes' real shares in the place of equal priors."""
        if not self.equal_priors:
            return posteriors
        weights = posteriors * self.class_rows
        if self.by_evidence and self.trust < 1:
            weights = self._drawn_back(weights)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def _posteriors(self, unknown: tuple[int, ...]) -> Floats:
        counts = self.counts.sum(axis=unknown, keepdims=True)
        if self.by_evidence:
            weights = counts + self._naive_bayes(unknown)
            if self.equal_priors:
                weights /= self.class_rows
            elif self.trust < 1:
                weights = self._drawn_back(weights)
        else:
            n_cells = self.counts[..., 0].size
            n_added = self.counts.size // counts.size
            priors = 1 if self.equal_priors else self.class_rows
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


def _mean(by_cell: Floats, rows: Floats) -> tuple[float, ...]:
    """Return the cells' mean, weighted by their rows. It is exact if they are all alike."""
    if (by_cell == by_cell[0]).all():
        return tuple(by_cell[0].tolist())
    return tuple(np.average(by_cell, axis=0, weights=rows if rows.any() else None).tolist())
