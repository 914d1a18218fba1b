"""The table as it is printed: neighbouring cells of one class are joined into one rule."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.adrs.feature import Condition, Feature
from bdra.adrs.levels import NO_LEVEL
from bdra.adrs.table import Table
from bdra.arrays import Ints

NO_RULE = -1
NO_SINGLE_RULE = "no single rule"

Box = tuple[tuple[int, ...], ...]
"""Some levels of each feature, and so every cell that combines them."""


@dataclass(frozen=True)
class Rule:
    box: Box
    conditions: tuple[Condition | None, ...]
    """One per kept feature, or None where any of its levels will do."""
    label: int
    probability: float
    rows: float

    def __str__(self) -> str:
        texts = [str(condition) for condition in self.conditions if condition]
        if len(texts) > 1:
            texts = [f"({text})" if text.endswith(" or missing") else text for text in texts]
        return " and ".join(texts) or "always"


@lru_cache(maxsize=8)
def find_rules(table: Table) -> list[Rule]:
    """Rules that do not overlap, cover every cell, and give each cell its predicted class."""
    labels = table.cell_probabilities.argmax(axis=-1)
    cells: dict[Box, int] = {
        tuple((level,) for level in cell): int(labels[cell]) for cell in np.ndindex(labels.shape)
    }
    axes = list(range(len(table.features)))
    turns = [axes[first:] + axes[:first] for first in axes] or [axes]
    orders = [order for turn in turns for order in (turn[::-1], turn)]
    boxes = min((_join(cells, table.features, order) for order in orders), key=len)
    rules = [_rule(table, box, label) for box, label in sorted(boxes.items())]
    # One or two features read best in the order of their values. With more, that is lost anyway.
    return rules if len(axes) <= 2 else sorted(rules, key=lambda rule: -rule.rows)


def fired(table: Table, levels: Ints) -> Ints:
    """The rule that decides each row, or `NO_RULE` where a kept feature has no level for it."""
    by_cell = np.empty(table.counts.shape[:-1], np.int64)
    for number, rule in enumerate(find_rules(table)):
        by_cell[np.ix_(*rule.box)] = number
    return np.where((levels == NO_LEVEL).any(axis=1), NO_RULE, by_cell[tuple(levels.T)])


def explain(table: Table, classes: NDArray[Any], rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's ``prediction``, a ``p_`` column per class, and the ``rule`` that it met."""
    levels = table.assign(rows)
    probabilities = table.probabilities(levels)
    frame = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in classes])
    frame.insert(0, "prediction", pd.Categorical.from_codes(probabilities.argmax(axis=1), classes))
    texts = [*map(str, find_rules(table)), NO_SINGLE_RULE]
    frame["rule"] = pd.Categorical(texts).take(fired(table, levels) % len(texts))
    return frame


def as_frame(table: Table, classes: NDArray[Any]) -> pd.DataFrame:
    """A column of conditions per kept feature, then ``class``, ``probability`` and ``rows``."""
    outcome = ["class", "probability", "rows"]
    headings = [f"{name} (feature)" if name in outcome else name for name in table.names]
    rows = [
        [
            *(str(condition) if condition else "any" for condition in rule.conditions),
            classes[rule.label],
            rule.probability,
            int(rule.rows) if rule.rows.is_integer() else rule.rows,
        ]
        for rule in find_rules(table)
    ]
    numbers = pd.RangeIndex(1, len(rows) + 1, name="rule")
    return pd.DataFrame(rows, index=numbers, columns=headings + outcome)


def _join(boxes: dict[Box, int], features: Sequence[Feature], axes: list[int]) -> dict[Box, int]:
    while True:
        before = len(boxes)
        for axis in axes:
            boxes = _join_along(boxes, features[axis], axis)
        if len(boxes) == before:
            return boxes


def _join_along(boxes: dict[Box, int], feature: Feature, axis: int) -> dict[Box, int]:
    lines: dict[tuple[Box, Box, int], list[tuple[int, ...]]] = defaultdict(list)
    for box, label in boxes.items():
        lines[box[:axis], box[axis + 1 :], label].append(box[axis])
    joined = {}
    for (before, after, label), parts in lines.items():
        first, *others = sorted(parts)
        runs = [first]
        for part in others:
            if feature.can_join(runs[-1] + part):
                runs[-1] = tuple(sorted(runs[-1] + part))
            else:
                runs.append(part)
        joined.update({(*before, run, *after): label for run in runs})
    return joined


def _rule(table: Table, box: Box, label: int) -> Rule:
    """Its probability is the mean over its cells, weighted by their rows if it has any."""
    cells = np.ix_(*box)
    rows = table.counts[cells].sum(axis=-1)
    by_cell = table.cell_probabilities[cells][..., label]
    return Rule(
        box=box,
        conditions=tuple(
            feature.condition(levels) if len(levels) < feature.size else None
            for feature, levels in zip(table.features, box, strict=True)
        ),
        label=label,
        probability=float(np.average(by_cell, weights=rows if rows.any() else None)),
        rows=round(float(rows.sum()), 6),
    )
