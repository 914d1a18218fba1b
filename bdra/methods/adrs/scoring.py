"""Score every move from one tally, by the cells that it would change.

Both criteria are sums over the occupied cells. What one cell adds is its *credit*, a vector of
integers, so that sums are exact whatever their order.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.compiled import clear, compiled, empty, inner, is_on_disk, zeros
from bdra.methods.adrs.counting import Ids, Tally, first_ids, picked, refine, sort_by
from bdra.methods.adrs.levels import NO_LEVEL, Levels
from bdra.methods.adrs.moves import MERGE, SPLIT, count_moves, level_pairs, walk

EVIDENCE_SCALE = 2.0**28
"""The credit for one nat of evidence."""

Groups = tuple[Ids, Ids]
"""Cells in an order that brings together those that differ in one feature, and each run's start."""


class CriterionTerms(NamedTuple):
    """The constants of a criterion, for compiled code."""

    by_evidence: bool
    unit: int
    class_rows: NDArray[np.float64]
    """N(k)."""
    priors: NDArray[np.float64]
    """Whole numbers in proportion to P(k)."""
    fallback: int
    """The class that wins an empty cell. It is the same for every M."""
    alpha: float
    log_gammas: NDArray[np.float64]
    """``log_rising(x, alpha)`` and ``log_rising(x, K alpha)`` for small whole x."""


@inner
def credit_size(terms: CriterionTerms) -> int:
    return 1 if terms.by_evidence else len(terms.priors)


@inner
def add_credit(
    credit: Ints, sign: int, counts: Ints, n_cells: float, terms: CriterionTerms
) -> None:
    """Add, or take away, the credit of a cell with these class counts in a table of M cells."""
    if terms.by_evidence:
        credit[0] += sign * int(_evidence(counts, terms) * EVIDENCE_SCALE)
        return
    # Against giving every cell to the fallback class, a cell moves x + 1 to the winner's A(k).
    winner = _winner(counts, n_cells, terms)
    credit[winner] += sign * (counts[winner] + terms.unit)
    credit[terms.fallback] -= sign * (counts[terms.fallback] + terms.unit)


@compiled
def table_credit(totals: Ints, n_cells: float, terms: CriterionTerms) -> Ints:
    credit = zeros(credit_size(terms), np.int64)
    for cell in range(len(totals)):
        add_credit(credit, 1, totals[cell], n_cells, terms)
    return credit


@inner
def _winner(counts: Ints, n_cells: float, terms: CriterionTerms) -> int:
    """Return the k with the largest P(k) (x + 1) / (N(k) + M).

    The fractions are cross-multiplied, so that a huge M cannot hide N(k).
    """
    best = terms.fallback
    for k in range(len(counts)):
        if counts[k]:
            ours = terms.priors[k] * (counts[k] + terms.unit)
            theirs = terms.priors[best] * (counts[best] + terms.unit)
            by_rows = ours * terms.class_rows[best] - theirs * terms.class_rows[k]
            if (ours - theirs) * n_cells + by_rows > 0:
                best = k
    return best


@inner
def _evidence(counts: Ints, terms: CriterionTerms) -> float:
    """Return the log probability of a cell's labels, under the Dirichlet prior."""
    evidence = 0.0
    n_rows = 0
    tabulated = terms.log_gammas.shape[1] if terms.unit == 1 else 0
    for count in counts:
        n_rows += count
        if count < tabulated:
            evidence += terms.log_gammas[0, count]
        elif count:
            evidence += _log_rising(count / terms.unit, terms.alpha)
    if n_rows < tabulated:
        return float(evidence - terms.log_gammas[1, n_rows])
    return evidence - _log_rising(n_rows / terms.unit, terms.alpha * len(counts))


@inner
def _log_rising(rows: float, alpha: float) -> float:
    return math.lgamma(rows + alpha) - math.lgamma(alpha)


class ScoredMoves(NamedTuple):
    """Moves in the order that breaks ties."""

    moves: Ints
    credits: Ints
    """A row per move: the credit of the table after it."""


def score(
    terms: CriterionTerms, levels: Levels, tally: Tally, allowed: Ints, among: Ids | None = None
) -> ScoredMoves:
    """Score the moves of each (kind, feature) row of ``allowed``.

    With ``among``, an eliminated numeric feature is cut only in those cells.
    """
    if among is None:
        among = np.arange(len(tally.totals), dtype=np.int32)
    return _score(levels, tally, terms, allowed, among, levels.rough_n_cells)


def is_compiled() -> bool:
    """Tell whether the scoring kernel is already on disk."""
    return is_on_disk(_score)


@compiled
def _score(
    levels: Levels, tally: Tally, terms: CriterionTerms, allowed: Ints, among: Ids, n_cells: float
) -> ScoredMoves:
    before, after = _partial_cells(levels, tally.cells)
    n_moves = 0
    for kind, feature in allowed:
        n_moves += count_moves(levels, kind, feature)
    moves = empty((n_moves, 5), np.int64)
    credits = zeros((n_moves, credit_size(terms)), np.int64)

    n = 0
    for kind, feature in allowed:
        size = levels.sizes[feature]
        start = n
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
    return ScoredMoves(moves, credits)


@inner
def _partial_cells(levels: Levels, cells: Ids) -> tuple[Ids, Ids]:
    """Number each cell by its levels of the kept features before each one, and after it."""
    n_kept, n_cells = cells.shape
    sizes = empty(len(levels.sizes) + 1, np.int64)
    n = 0
    for size in levels.sizes:
        sizes[n] = size
        n += size > 1
    before = zeros(cells.shape, np.int32)
    after = zeros(cells.shape, np.int32)
    for j in range(n_kept - 1):
        k = n_kept - 1 - j
        ahead = refine(before[j], n_cells, cells[j], sizes[j])[0]
        behind = refine(after[k], n_cells, cells[k], sizes[k])[0]
        for cell in range(n_cells):
            before[j + 1, cell] = ahead[cell]
            after[k - 1, cell] = behind[cell]
    return before, after


@inner
def _group(
    levels: Levels, cells: Ids, before: Ids, after: Ids, feature: int, kind: int
) -> tuple[Ids, Groups]:
    """Return each cell's level of the feature, and the cells that such a move may combine."""
    n_cells = cells.shape[1]
    order = first_ids(n_cells)
    starts = first_ids(n_cells + 1)
    if levels.sizes[feature] == 1:
        return zeros(n_cells, np.int32), (order, starts)
    j = 0
    for earlier in range(feature):
        j += levels.sizes[earlier] > 1
    if kind == SPLIT:
        return cells[j], (order, starts)
    order = sort_by(after[j], n_cells)[0]
    order = picked(order, sort_by(picked(before[j], order), n_cells)[0])
    n = 1
    for i in range(1, n_cells):
        this = order[i]
        last = order[i - 1]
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
    terms: CriterionTerms,
) -> None:
    """Add to each merge's credit what it gains in the cells that it joins."""
    move_of = zeros((size, size), np.int64)  # Counted from 1.
    for move in range(len(pairs)):
        move_of[pairs[move, 0], pairs[move, 1]] = move + 1
    joined = empty(tally.totals.shape[1], np.int64)
    order, starts = groups
    for group in range(len(starts) - 1):
        for one in order[starts[group] : starts[group + 1]]:
            for other in order[starts[group] : starts[group + 1]]:
                move = move_of[level_of[one], level_of[other]] - 1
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
    terms: CriterionTerms,
) -> None:
    """Set each step's credit to what its division gains over the levels as they are."""
    if not len(steps):
        return
    feature, first, second = region
    of_slot = levels.of_slot[levels.starts[feature] : levels.starts[feature + 1]]
    n_classes = tally.totals.shape[1]
    counts = zeros((len(of_slot), n_classes), np.int64)
    side = zeros(len(of_slot), np.int64)  # 1 or -1 as a slot crosses, and 0 if it is empty
    left = zeros(n_classes, np.int64)
    right = zeros(n_classes, np.int64)
    credit = zeros(credits.shape[1], np.int64)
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
                clear(counts[slot])
                side[slot] = 0
        clear(left)
        clear(right)
        clear(credit)
    for step in range(1, len(steps)):
        _add(credits[step], credits[step - 1])


@inner
def _unpack(
    counts: Ints, side: Ints, tally: Tally, feature: int, cell: int, of_slot: Ints, level: int
) -> None:
    """Add a cell's histogram to ``counts``, sharing mean-field's rows among the level's bins."""
    n_classes = np.uint32(counts.shape[1])
    for entry in range(tally.starts[feature, cell], tally.ends[feature, cell]):
        key = np.uint32(tally.keys[entry])
        count = tally.counts[entry]
        slot = key // n_classes
        k = key % n_classes
        if of_slot[slot] != NO_LEVEL:
            counts[slot, k] += count
            side[slot] = 1
            continue
        n_bins = 0
        passed = 0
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
