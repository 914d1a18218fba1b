"""Score every move from one tally, by the cells that it would change."""

from typing import NamedTuple

import numpy as np

from bdra.arrays import Ints
from bdra.compiled import compiled, inner, is_on_disk
from bdra.methods.adrs.counting import Ids, Tally, refine, sort_by
from bdra.methods.adrs.credit import Terms, add_credit, credit_size, table_credit
from bdra.methods.adrs.levels import NO_LEVEL, Levels
from bdra.methods.adrs.moves import MERGE, SPLIT, count_moves, level_pairs, walk

Groups = tuple[Ids, Ints]
"""Cells in an order that brings together those that differ in one feature, and each run's start."""


class Scored(NamedTuple):
    """Moves in the order that breaks ties."""

    moves: Ints
    credits: Ints
    """A row per move: the credit of the table after it."""


def score(
    terms: Terms, levels: Levels, tally: Tally, allowed: Ints, among: Ids | None = None
) -> Scored:
    """Score the moves of each (kind, feature) row of ``allowed``.

    With ``among``, an eliminated numeric feature is cut only in those cells.
    """
    if among is None:
        among = np.arange(len(tally.totals), dtype=np.int32)
    return _score(levels, tally, terms, allowed, among, levels.rough_n_cells)


def is_compiled() -> bool:
    return is_on_disk(_score)


@compiled
def _score(
    levels: Levels, tally: Tally, terms: Terms, allowed: Ints, among: Ids, n_cells: float
) -> Scored:
    before, after = _partial_cells(levels, tally.cells)
    n_moves = 0
    for kind, feature in allowed:
        n_moves += count_moves(levels, kind, feature)
    moves = np.empty((n_moves, 5), np.int64)
    credits = np.zeros((n_moves, credit_size(terms)), np.int64)

    n = 0
    for kind, feature in allowed:
        size, start = levels.sizes[feature], n
        cells_after = n_cells / size * (size + kind)
        level_of, groups = _group(levels, tally.cells, before, after, feature, kind)
        if size == 1 and levels.numeric[feature]:
            groups = among, groups[1][: len(among) + 1]
        pairs = level_pairs(levels, kind, feature)
        if kind == MERGE:
            _score_merges(credits[n:], pairs, size, level_of, groups, tally, cells_after, terms)
        for first, second in pairs:
            n_steps = 1
            if kind != MERGE:
                steps = walk(levels, tally, feature, first, second)
                n_steps = len(steps)
                region = (feature, first, second)
                _score_walk(
                    credits[n:], steps, region, level_of, groups, levels, tally, cells_after, terms
                )
            for step in range(n_steps):
                for field, value in enumerate((kind, feature, first, second, step)):
                    moves[n, field] = value
                n += 1
        unmoved = table_credit(tally.totals, cells_after, terms)
        for move in range(start, n):
            _add(credits[move], unmoved)
    return Scored(moves, credits)


@inner
def _partial_cells(levels: Levels, cells: Ids) -> tuple[Ids, Ids]:
    """Number each cell by its levels of the kept features before each one, and after it."""
    n_kept, n_cells = cells.shape
    sizes = levels.sizes[levels.sizes > 1]
    before, after = np.zeros(cells.shape, np.int32), np.zeros(cells.shape, np.int32)
    for j in range(n_kept - 1):
        k = n_kept - 1 - j
        ahead = refine(before[j], n_cells, cells[j], sizes[j])[0]
        behind = refine(after[k], n_cells, cells[k], sizes[k])[0]
        for cell in range(n_cells):
            before[j + 1, cell], after[k - 1, cell] = ahead[cell], behind[cell]
    return before, after


@inner
def _group(
    levels: Levels, cells: Ids, before: Ids, after: Ids, feature: int, kind: int
) -> tuple[Ids, Groups]:
    """Each cell's level of the feature, and the cells that a move of this kind may combine."""
    n_cells = cells.shape[1]
    order, starts = np.arange(n_cells, dtype=np.int32), np.arange(n_cells + 1)
    if levels.sizes[feature] == 1:
        return np.zeros(n_cells, np.int32), (order, starts)
    j = 0
    for earlier in range(feature):
        j += levels.sizes[earlier] > 1
    if kind == SPLIT:
        return cells[j], (order, starts)
    order = sort_by(after[j], n_cells)[0]
    order = order[sort_by(before[j][order], n_cells)[0]]
    n = 1
    for i in range(1, n_cells):
        this, last = order[i], order[i - 1]
        starts[n] = i
        n += before[j, this] != before[j, last] or after[j, this] != after[j, last]
    starts[n] = n_cells
    return cells[j], (order, starts[: n + 1])


@inner
def _score_merges(
    credits: Ints,
    pairs: Ints,
    size: int,
    level_of: Ids,
    groups: Groups,
    tally: Tally,
    n_cells: float,
    terms: Terms,
) -> None:
    """Add to each merge's credit what it gains in the cells that it joins."""
    move_of = np.full((size, size), -1)
    for move in range(len(pairs)):
        move_of[pairs[move, 0], pairs[move, 1]] = move
    joined = np.empty(tally.totals.shape[1], np.int64)
    order, starts = groups
    for group in range(len(starts) - 1):
        for one in order[starts[group] : starts[group + 1]]:
            for other in order[starts[group] : starts[group + 1]]:
                move = move_of[level_of[one], level_of[other]]
                if move >= 0:
                    for k in range(len(joined)):
                        joined[k] = tally.totals[one, k] + tally.totals[other, k]
                    add_credit(credits[move], 1, joined, n_cells, terms)
                    add_credit(credits[move], -1, tally.totals[one], n_cells, terms)
                    add_credit(credits[move], -1, tally.totals[other], n_cells, terms)


@inner
def _score_walk(
    credits: Ints,
    steps: Ints,
    region: tuple[int, int, int],
    level_of: Ids,
    groups: Groups,
    levels: Levels,
    tally: Tally,
    n_cells: float,
    terms: Terms,
) -> None:
    """Set each step's credit to what its division gains over the levels as they are."""
    if not len(steps):
        return
    feature, first, second = region
    of_slot = levels.of_slot[levels.starts[feature] : levels.starts[feature + 1]]
    n_classes = tally.totals.shape[1]
    counts = np.zeros((len(of_slot), n_classes), np.int64)
    side = np.zeros(len(of_slot), np.int64)  # 1 or -1 as a slot crosses, and 0 if it is empty
    left, right = np.zeros(n_classes, np.int64), np.zeros(n_classes, np.int64)
    credit = np.zeros(credits.shape[1], np.int64)
    order, starts = groups

    # Each step first gathers its change from the step before, since most steps change few cells.
    for group in range(len(starts) - 1):
        occupied = False
        for cell in order[starts[group] : starts[group + 1]]:
            if level_of[cell] == first or level_of[cell] == second:
                occupied = True
                _unpack(counts, side, tally, feature, cell, of_slot, level_of[cell])
                _add(right, tally.totals[cell])
                add_credit(credits[0], -1, tally.totals[cell], n_cells, terms)
        if not occupied:
            continue
        for step in range(len(steps)):
            slot = steps[step]
            if step and not side[slot]:
                continue
            for k in range(n_classes):
                left[k] += side[slot] * counts[slot, k]
                right[k] -= side[slot] * counts[slot, k]
            side[slot] = -side[slot]
            for term in range(len(credit)):
                credits[step, term] -= credit[term]
                credit[term] = 0
            add_credit(credit, 1, left, n_cells, terms)
            add_credit(credit, 1, right, n_cells, terms)
            for term in range(len(credit)):
                credits[step, term] += credit[term]
        for slot in range(len(side)):
            if side[slot]:
                counts[slot], side[slot] = 0, 0
        left[:], right[:], credit[:] = 0, 0, 0
    for step in range(1, len(steps)):
        _add(credits[step], credits[step - 1])


@inner
def _unpack(
    counts: Ints, side: Ints, tally: Tally, feature: int, cell: int, of_slot: Ints, level: int
) -> None:
    """Add a cell's histogram to ``counts``, sharing mean-field's rows among the level's bins."""
    n_classes = np.uint32(counts.shape[1])
    for entry in range(tally.starts[feature, cell], tally.ends[feature, cell]):
        key, count = np.uint32(tally.keys[entry]), tally.counts[entry]
        slot, k = key // n_classes, key % n_classes
        if of_slot[slot] != NO_LEVEL:
            counts[slot, k] += count
            side[slot] = 1
            continue
        n_bins, passed = 0, 0
        for other in of_slot:
            n_bins += other == level
        for other in range(len(of_slot)):
            if of_slot[other] == level:
                counts[other, k] += count // n_bins + (passed < count % n_bins)
                side[other] = 1
                passed += 1


@inner
def _add(total: Ints, terms: Ints) -> None:
    for i in range(len(total)):
        total[i] += terms[i]
