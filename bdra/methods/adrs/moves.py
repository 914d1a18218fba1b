"""The moves that can be made from a table.

A *merge* joins two levels of a feature, a *split* divides one in two, and a *recut* divides the
bins of two levels afresh. The ways to divide some bins are visited as a *walk*: each step carries
one bin to the other side, so a step costs one update of the class counts.

A move is five integers: kind, feature, two levels (the same twice for a split), step of the walk.
"""

import numpy as np

from bdra.arrays import Ints
from bdra.compiled import compiled, empty, inner, zeros
from bdra.methods.adrs.counting import Tally, first_largest
from bdra.methods.adrs.levels import Levels

MERGE = -1
RECUT = 0
SPLIT = 1
"""A move's kind is the change in its feature's number of levels."""

EVERY_DIVISION = 6
"""Up to this many categories, every way to divide them is tried."""


def apply(move: Ints, levels: Levels, tally: Tally) -> Levels:
    """Return the levels after a move."""
    kind, feature, first, second, step = move.tolist()
    groups = levels.of(feature).copy()
    groups[groups == second] = first
    if kind != MERGE:
        crossings = np.bincount(walk(levels, tally, feature, first, second)[: step + 1])
        groups[np.flatnonzero(crossings % 2)] = levels.sizes[feature]
    return levels.regroup(feature, groups)


@inner
def count_moves(levels: Levels, kind: int, feature: int) -> int:
    pairs = level_pairs(levels, kind, feature)
    if kind == MERGE:
        return len(pairs)
    n_moves = 0
    for first, second in pairs:
        n_moves += _walk_length(levels, feature, _slots_in(levels, feature, first, second))
    return n_moves


@inner
def level_pairs(levels: Levels, kind: int, feature: int) -> Ints:
    """Return the pairs of a feature's levels that a move of this kind can work on."""
    size = levels.sizes[feature]
    of_slot = levels.of_slot[levels.starts[feature] : levels.starts[feature + 1]]
    # A numeric feature's last level holds its last bin, unless it holds only missing values.
    missing_alone = of_slot[-1] > of_slot[-2]
    pairs = empty((2 * size if levels.numeric[feature] else size * size, 2), np.int64)
    n = 0
    for first in range(size):
        for second in range(first, first + 1 if kind == SPLIT else size):
            neighbours = second == first + 1 or (missing_alone and second == size - 1)
            if kind == SPLIT or (second > first and (neighbours or not levels.numeric[feature])):
                pairs[n, 0] = first
                pairs[n, 1] = second
                n += 1
    return pairs[:n]


@inner
def _slots_in(levels: Levels, feature: int, first: int, second: int) -> Ints:
    of_slot = levels.of_slot[levels.starts[feature] : levels.starts[feature + 1]]
    slots = empty(len(of_slot), np.int64)
    n = 0
    for slot in range(len(of_slot)):
        slots[n] = slot
        n += of_slot[slot] == first or of_slot[slot] == second
    return slots[:n]


@inner
def _walk_length(levels: Levels, feature: int, slots: Ints) -> int:
    if not levels.numeric[feature] and len(slots) <= EVERY_DIVISION:
        return (1 << (len(slots) - 1)) - 1
    return 3 * len(slots) - 5 if _tries_both_sides(levels, feature, slots) else len(slots) - 1


@inner
def _tries_both_sides(levels: Levels, feature: int, slots: Ints) -> bool:
    """Tell whether these slots have a numeric feature's pseudo-bin, which may go either way."""
    missing_slot = levels.starts[feature + 1] - levels.starts[feature] - 1
    return bool(levels.numeric[feature] and len(slots) > 1 and slots[-1] == missing_slot)


@compiled
def walk(levels: Levels, tally: Tally, feature: int, first: int, second: int) -> Ints:
    """Return the slots to carry across, one per step, to visit each division of two levels."""
    slots = _slots_in(levels, feature, first, second)
    steps = empty(_walk_length(levels, feature, slots), np.int64)
    both_sides = _tries_both_sides(levels, feature, slots)
    by_rate = not levels.numeric[feature] and len(slots) > EVERY_DIVISION
    if by_rate:
        slots = _by_class_rate(levels, tally, feature, slots)
    for step in range(len(steps)):
        if both_sides:  # After each cut the pseudo-bin crosses and comes back. Last, it is alone.
            steps[step] = slots[-1] if step % 3 else slots[step // 3]
        elif by_rate or levels.numeric[feature]:
            steps[step] = slots[step]
        else:  # The Gray code reaches every subset by single changes.
            bit = 0
            while not (step + 1) >> bit & 1:
                bit += 1
            steps[step] = slots[bit]
    return steps


@inner
def _by_class_rate(levels: Levels, tally: Tally, feature: int, slots: Ints) -> Ints:
    """Sort categories by their rate of the class that is commonest among them."""
    n_classes = tally.totals.shape[1]
    counts = zeros((levels.starts[feature + 1] - levels.starts[feature], n_classes), np.int64)
    for cell in range(len(tally.totals)):
        for entry in range(tally.starts[feature, cell], tally.ends[feature, cell]):
            key = tally.keys[entry]
            counts[key // n_classes, key % n_classes] += tally.counts[entry]
    overall = zeros(n_classes, np.int64)
    for slot in slots:
        for k in range(n_classes):
            overall[k] += counts[slot, k]
    commonest = first_largest(overall)
    rates = empty(len(slots), np.float64)
    order = empty(len(slots), np.int64)
    for i in range(len(slots)):  # An insertion sort: numba's own takes seconds to compile.
        rows = 0
        for k in range(n_classes):
            rows += counts[slots[i], k]
        rate = counts[slots[i], commonest] / rows
        place = i
        while place and rates[place - 1] > rate:
            rates[place] = rates[place - 1]
            order[place] = order[place - 1]
            place -= 1
        rates[place] = rate
        order[place] = slots[i]
    return order
