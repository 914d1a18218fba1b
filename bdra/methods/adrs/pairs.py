"""Find the two features that help most when both are split at once."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.compiled import compiled, empty, inner, intrinsic, zeros
from bdra.methods.adrs.counting import BinnedRows, Ids, Pieces, Tally, place
from bdra.methods.adrs.criteria import EvidenceCriterion
from bdra.methods.adrs.levels import Levels
from bdra.methods.adrs.scoring import EVIDENCE_SCALE, CriterionTerms, add_credit

MAX_SPLITS = 1000
_MAX_COUNTS = 2**22
"""Bounds the memory for pairs of splits by cell and class."""
_CHUNK = 4096
"""Pieces whose bits are compared at a time, so that they stay in the cache."""


class Splits(NamedTuple):
    """Splits of one level each. Missing values stay on the right."""

    features: Ints
    firsts: Ints
    lasts: Ints
    """The left side is the slots from the first to the last."""


class PairCounts(NamedTuple):
    cells: Ids
    totals: Ints
    both_left: Ints
    """Shape (cells, splits, splits, classes), lower triangle: rows on the left of both splits."""


def coarse_splits(levels: Levels, tally: Tally) -> Splits:
    """Return splits at each level's median and quartiles, or of its first categories.

    Where there are too many, every level's first split comes before any level's second.
    """
    by_rank: list[list[tuple[int, int, int]]] = [[], [], []]
    n_bins = (np.diff(levels.starts) - 1).tolist()
    whole = [(f, range(n_bins[f])) for f in np.flatnonzero(levels.sizes == 1).tolist()]
    parts = [
        (feature, np.flatnonzero(levels.of(feature)[:-1] == level).tolist())
        for feature in levels.kept.tolist()
        for level in range(levels.sizes[feature])
    ]
    for feature, slots in (*parts, *whole):
        bins = len(slots)
        if levels.numeric[feature]:
            cuts = (bins // 2, bins // 4, bins - max(bins // 4, 1))
            sides = [(slots[0], slots[cut - 1]) for cut in dict.fromkeys(cuts) if cut > 0]
        else:
            sides = [(slot, slot) for slot in slots[: 3 if bins > 2 else bins // 2]]
        for splits, side in zip(by_rank, sides, strict=False):
            splits.append((feature, *side))
    room = min(MAX_SPLITS, math.isqrt(_MAX_COUNTS // tally.totals.size))
    chosen = [split for splits in by_rank for split in splits][:room]
    return Splits(*np.array(chosen, np.int64).reshape(-1, 3).T.copy())


def count_pairs(rows: BinnedRows, levels: Levels, splits: Splits) -> PairCounts:
    """Count the rows on the left of each two splits, by cell and class."""
    pieces = place(rows, levels)
    cell_of = np.repeat(np.arange(len(pieces.starts) - 1), np.diff(pieces.starts))
    group_of = cell_of * rows.n_classes + rows.labels[pieces.rows]
    # Pieces of one cell, class and weight are counted together, as bits.
    if len(rows.weights):
        pieces, group_of = _by_powers_of_two(pieces, group_of)
    order = np.lexsort((pieces.weights, group_of))
    grouped = pieces._replace(rows=pieces.rows[order], weights=pieces.weights[order])
    return _count_pairs(rows, grouped, group_of[order], splits)


def possible(levels: Levels, splits: Splits, max_cells: int) -> NDArray[np.bool_]:
    """Mark the pairs that may be made, in the lower triangle of (splits, splits)."""
    growth = 1 + 1 / levels.sizes[splits.features]
    fits = levels.rough_n_cells * growth[:, None] * growth < max_cells + 0.5
    return np.asarray(np.tril(fits & (splits.features[:, None] != splits.features)))


def best_pair(
    levels: Levels, splits: Splits, counts: PairCounts, criterion: EvidenceCriterion, max_cells: int
) -> Levels | None:
    """Return the table after the best pair of splits, or None if that is no better."""
    evidence = _pair_credits(counts, criterion.terms) / EVIDENCE_SCALE
    values = evidence - criterion.pair_penalties(levels, splits.features)
    values[~possible(levels, splits, max_cells)] = -math.inf
    pair = np.unravel_index(values.argmax(), values.shape)
    if values[pair] <= criterion.value(levels, counts.totals) + criterion.tie:
        return None
    for split in pair:
        feature = int(splits.features[split])
        groups = levels.of(feature).copy()
        groups[splits.firsts[split] : splits.lasts[split] + 1] = levels.sizes[feature]
        levels = levels.regroup(feature, groups)
    return levels


def _by_powers_of_two(pieces: Pieces, group_of: Ints) -> tuple[Pieces, Ints]:
    """Divide pieces with many different weights into more pieces with few."""
    powers = 1 << np.arange(int(pieces.weights.max()).bit_length())
    source, power = np.nonzero(pieces.weights[:, None] & powers)
    return pieces._replace(rows=pieces.rows[source], weights=powers[power]), group_of[source]


def _ctpop(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@intrinsic(_ctpop)
def _count_bits(word: int) -> int:
    return (int(word) % 2**64).bit_count()


@compiled
def _count_pairs(rows: BinnedRows, pieces: Pieces, group_of: Ints, splits: Splits) -> PairCounts:
    n_cells = pieces.cells.shape[1]
    n_splits = len(splits.features)
    totals = zeros((n_cells, rows.n_classes), np.int64)
    both_left = zeros((n_cells, n_splits, n_splits, rows.n_classes), np.int64)
    start = 0
    while start < len(group_of):
        group = group_of[start]
        weight = pieces.weights[start]
        stop = start + 1
        end = min(start + _CHUNK, len(group_of))
        while stop < end and group_of[stop] == group and pieces.weights[stop] == weight:
            stop += 1
        cell, k = divmod(group, rows.n_classes)
        totals[cell, k] += weight * (stop - start)
        left = _left_bits(rows.slots, pieces.rows[start:stop], splits)
        for one in range(n_splits):
            for other in range(one + 1):
                both = 0
                for word in range(left.shape[1]):
                    both += _count_bits(left[one, word] & left[other, word])
                both_left[cell, one, other, k] += weight * both
        start = stop
    return PairCounts(pieces.cells, totals, both_left)


@inner
def _left_bits(slots: NDArray[np.uint16], rows: Ids, splits: Splits) -> Ints:
    """Return, for each split, a bit for each row that is on its left."""
    left = zeros((len(splits.features), (len(rows) + 63) // 64), np.int64)
    for split in range(len(left)):
        column = slots[splits.features[split]]
        first = splits.firsts[split]
        last = splits.lasts[split]
        for word in range(left.shape[1]):
            bits = 0
            for row in rows[64 * word : 64 * word + 64]:
                slot = column[np.uint32(row)]
                bits = 2 * bits + ((first <= slot) & (slot <= last))
            left[split, word] = bits
    return left


@compiled
def _pair_credits(counts: PairCounts, terms: CriterionTerms) -> Ints:
    """Return the table's credit after each pair of splits, which cuts each cell in four."""
    n_cells, n_splits, _, n_classes = counts.both_left.shape
    credits = zeros((n_splits, n_splits, 1), np.int64)
    quarters = empty((4, n_classes), np.int64)
    for cell in range(n_cells):
        left = counts.both_left[cell]
        for one in range(n_splits):
            for other in range(one):
                for k in range(n_classes):
                    both = left[one, other, k]
                    first = left[one, one, k]
                    second = left[other, other, k]
                    quarters[0, k] = both
                    quarters[1, k] = first - both
                    quarters[2, k] = second - both
                    quarters[3, k] = counts.totals[cell, k] - first - second + both
                for quarter in range(4):
                    add_credit(credits[one, other], 1, quarters[quarter], 0.0, terms)
    return credits[:, :, 0]
