"""Join a table's neighbouring cells into boxes, each of which is printed as one rule."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from bdra.arrays import Floats, Ints
from bdra.methods.adrs.feature import Feature

MOST_LOST = 1.0
"""The nats of the training rows' likelihood that one join may cost."""
_EMPTY = 0.01
"""What an empty cell weighs, in rows."""

Box = tuple[tuple[int, ...], ...]
"""Some levels of each feature, and so every cell that combines them."""
Content = TypeVar("Content")
_Boxes = dict[Box, tuple[int, Content]]
"""Each one's group, outside which it is never joined, and what it holds."""


def by_group(features: Sequence[Feature], groups: Ints) -> list[Box]:
    """Return as few boxes as can be found, with the cells of one group in each."""
    cells = {_box(cell): (int(groups[cell]), True) for cell in np.ndindex(groups.shape)}
    return _fewest(features, cells, max)


def by_likeness(features: Sequence[Feature], probabilities: Floats, rows: Floats) -> list[Box]:
    """Return boxes of cells that predict one class, with probabilities that hardly differ."""
    labels = probabilities.argmax(axis=-1)
    cases = probabilities * weights(rows)[..., None]
    cells = {_box(c): (labels[c], _Pool.of(cases[c].tolist())) for c in np.ndindex(labels.shape)}
    return _fewest(features, cells, _Pool.joined)


def weights(rows: Floats) -> Floats:
    """Return each cell's weight in the mean that gives its box's probabilities."""
    return np.asarray(np.maximum(rows, _EMPTY))


class _Pool(NamedTuple):
    cases: list[float]
    """By class."""
    likelihood: float

    @classmethod
    def of(cls, cases: list[float]) -> "_Pool":
        total = sum(cases)
        return cls(cases, sum([n * math.log(n / total) for n in cases if n]))

    def joined(self, other: "_Pool") -> "_Pool | None":
        both = _Pool.of([a + b for a, b in zip(self.cases, other.cases, strict=True)])
        return both if self.likelihood + other.likelihood - both.likelihood < MOST_LOST else None


def _box(cell: tuple[int, ...]) -> Box:
    return tuple((level,) for level in cell)


def _fewest(
    features: Sequence[Feature],
    cells: _Boxes[Content],
    join: Callable[[Content, Content], Content | None],
) -> list[Box]:
    """Join the cells with each feature going first in turn, and return the fewest boxes."""

    def joined(order: list[int]) -> _Boxes[Content]:
        boxes = cells
        before = math.inf
        while len(boxes) < before:
            before = len(boxes)
            for axis in order:
                boxes = _join_along(boxes, features[axis], axis, join)
        return boxes

    axes = list(range(len(features)))
    turns = [axes[first:] + axes[:first] for first in axes] or [axes]
    fewest = min((joined(order) for turn in turns for order in (turn[::-1], turn)), key=len)
    return sorted(fewest)


def _join_along(
    boxes: _Boxes[Content],
    feature: Feature,
    axis: int,
    join: Callable[[Content, Content], Content | None],
) -> _Boxes[Content]:
    lines = defaultdict(list)
    for box, (group, content) in boxes.items():
        lines[box[:axis], box[axis + 1 :], group].append((box[axis], content))
    joined = {}
    for (before, after, group), parts in lines.items():
        (levels, held), *others = sorted(parts)
        for more, content in others:
            both = join(held, content) if feature.can_join(levels + more) else None
            if both:
                levels = tuple(sorted(levels + more))
                held = both
            else:
                joined[*before, levels, *after] = group, held
                levels = more
                held = content
        joined[*before, levels, *after] = group, held
    return joined
