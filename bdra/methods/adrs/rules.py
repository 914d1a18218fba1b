"""The table as it is printed: a rule for each box of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.data.costs import decide
from bdra.methods.adrs.feature import Condition
from bdra.methods.adrs.joining import Box
from bdra.methods.adrs.levels import NO_LEVEL
from bdra.methods.adrs.table import Table

NO_RULE = -1
NO_SINGLE_RULE = "no single rule"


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
    """Of its class's probability over its cells. They differ only in a file of version 1 or 2."""

    @property
    def probability(self) -> float:
        return self.probabilities[self.label]

    def deciding(self, costs: Sequence[float]) -> "Rule":
        """With the class that costs least, given what it costs to miss each."""
        return replace(self, label=int(decide(np.array(self.probabilities), costs)))

    def __str__(self) -> str:
        texts = [str(condition) for condition in self.conditions if condition]
        if len(texts) > 1:
            texts = [f"({text})" if text.endswith(" or missing") else text for text in texts]
        return " and ".join(texts) or "always"


@lru_cache(maxsize=8)
def find_rules(table: Table) -> list[Rule]:
    """Rules that do not overlap, cover every cell, and give each cell its predicted class."""
    rules = [_rule(table, box) for box in table.boxes]
    # One or two features read best in the order of their values. With more, that is lost anyway.
    return rules if len(table.features) <= 2 else sorted(rules, key=lambda rule: -rule.rows)


def fired(table: Table, levels: Ints) -> Ints:
    """The rule that decides each row, or `NO_RULE` where a kept feature has no level for it."""
    by_cell = np.empty(table.counts.shape[:-1], np.int64)
    for number, rule in enumerate(find_rules(table)):
        by_cell[np.ix_(*rule.box)] = number
    return np.where((levels == NO_LEVEL).any(axis=1), NO_RULE, by_cell[tuple(levels.T)])


def reasons(table: Table, rows: pd.DataFrame) -> pd.Categorical:
    """The rule that each row meets."""
    texts = [*map(str, find_rules(table)), NO_SINGLE_RULE]
    return pd.Categorical(texts).take(fired(table, table.assign(rows)) % len(texts))


def as_frame(table: Table, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame:
    """A column of conditions per kept feature, then ``class``, ``probability`` and ``rows``.

    Equal priors add ``rate``. A table whose rules hide unlike cells adds their ``lowest`` and
    ``highest`` probability.
    """
    rules = [rule.deciding(costs) for rule in find_rules(table)]
    outcome: dict[str, Any] = {
        "class": [labels[rule.label] for rule in rules],
        "probability": [rule.probability for rule in rules],
        "rows": [int(rule.rows) if rule.rows.is_integer() else rule.rows for rule in rules],
    }
    if table.equal_priors:
        outcome["rate"] = [rule.rates[rule.label] for rule in rules]
    if not table.by_rule:
        outcome["lowest"], outcome["highest"] = zip(*(rule.extremes for rule in rules), strict=True)
    conditions = {
        f"{name} (feature)" if name in outcome else name: [
            str(rule.conditions[axis] or "any") for rule in rules
        ]
        for axis, name in enumerate(table.names)
    }
    return pd.DataFrame(conditions | outcome, pd.RangeIndex(1, len(rules) + 1, name="rule"))


def _rule(table: Table, box: Box) -> Rule:
    cells = np.ix_(*box)
    rows = table.counts[cells].sum(axis=-1).ravel()
    by_cell, rates = (
        each[cells].reshape(len(rows), -1) for each in (table.cell_probabilities, table.cell_rates)
    )
    label, weights = int(by_cell[0].argmax()), rows if rows.any() else None
    mean = by_cell[0] if table.by_rule else np.average(by_cell, axis=0, weights=weights)
    return Rule(
        box=box,
        conditions=tuple(
            replace(feature.condition(levels), quotes=table.by_rule)
            if len(levels) < feature.size
            else None
            for feature, levels in zip(table.features, box, strict=True)
        ),
        label=label,
        probabilities=tuple(mean.tolist()),
        rows=round(float(rows.sum()), 6),
        rates=tuple(np.average(rates, axis=0, weights=weights).tolist()),
        extremes=(float(by_cell[:, label].min()), float(by_cell[:, label].max())),
    )
