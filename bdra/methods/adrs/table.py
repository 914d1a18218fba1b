"""The fitted table: the rows in each cell, what each cell predicts, and its printed rules."""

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
from bdra.methods.adrs.feature import Condition, Feature, levels_of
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
    rates: tuple[float, ...]
    """How often each class is expected, which under equal priors is not its probability."""
    extremes: tuple[float, float]
    """The lowest and the highest probability of its class among its cells."""

    @property
    def probability(self) -> float:
        return self.probabilities[self.label]

    def deciding(self, costs: Sequence[float]) -> "Rule":
        """Return it with the class that costs least, given what it costs to miss each."""
        return replace(self, label=int(least_costly(np.array(self.probabilities), costs)))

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

    @cached_property
    def class_rows(self) -> Floats:
        rows = self.counts.reshape(-1, self.counts.shape[-1]).sum(axis=0)
        return np.asarray(np.maximum(rows.round(), 1))

    @cached_property
    def boxes(self) -> Sequence[Box]:
        """The rules' cells. They do not overlap, and leave none out."""
        if self.saved_boxes is not None:
            return self.saved_boxes
        by_cell = self._own_probabilities
        if self.is_pooled:
            return joining.by_likeness(self.features, by_cell, self.counts.sum(axis=-1))
        alike = np.unique(by_cell.reshape(-1, by_cell.shape[-1]), axis=0, return_inverse=True)[1]
        return joining.by_group(self.features, alike.reshape(by_cell.shape[:-1]))

    @cached_property
    def cell_probabilities(self) -> Floats:
        """The class probabilities of every cell, in the shape of ``counts``."""
        if not self.is_pooled:
            return self._own_probabilities
        pooled = self._own_probabilities.copy()
        weights = joining.weights(self.counts.sum(axis=-1))
        for box in self.boxes:
            cells = np.ix_(*box)
            shares = weights[cells] / weights[cells].sum()
            pooled[cells] = shares.ravel() @ pooled[cells].reshape(shares.size, -1)
        return pooled

    @cached_property
    def cell_rates(self) -> Floats:
        """How often each class is expected in each cell, whatever the priors."""
        return self._probabilities((), False) if self.equal_priors else self.cell_probabilities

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
        return self.probabilities_of(levels_of(self.features, inputs.features))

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
            outcome["rate"] = [rule.rates[rule.label] for rule in rules]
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
        levels = levels_of(self.features, features)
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
        """Return (rows, classes). Over a feature with no level, matching cells are added up."""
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

    def _rule(self, box: Box) -> Rule:
        cells = np.ix_(*box)
        rows = self.counts[cells].sum(axis=-1).ravel()
        weights = rows if rows.any() else None
        by_cell = self.cell_probabilities[cells].reshape(len(rows), -1)
        rates = self.cell_rates[cells].reshape(len(rows), -1)
        label = int(by_cell[0].argmax())
        is_even = (by_cell == by_cell[0]).all()
        mean = by_cell[0] if is_even else np.average(by_cell, axis=0, weights=weights)
        conditions = (
            replace(feature.condition(levels), quotes=True) if len(levels) < feature.size else None
            for feature, levels in zip(self.features, box, strict=True)
        )
        return Rule(
            box=box,
            conditions=tuple(conditions),
            label=label,
            probabilities=tuple(mean.tolist()),
            rows=round(float(rows.sum()), 6),
            rates=tuple(np.average(rates, axis=0, weights=weights).tolist()),
            extremes=(float(by_cell[:, label].min()), float(by_cell[:, label].max())),
        )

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
            n_cells = self.counts[..., 0].size
            n_added = self.counts.size // counts.size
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
