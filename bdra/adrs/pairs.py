"""Find the two eliminated features that help most when both are split at once."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from bdra.adrs.counting import BinnedRows, Ids, Pieces, Tally, place
from bdra.adrs.credit import EVIDENCE_SCALE, Terms, add_credit
from bdra.adrs.criteria import EvidenceCriterion
from bdra.adrs.levels import NO_LEVEL, Levels
from bdra.arrays import Ints
from bdra.compiled import compiled, inner

MAX_SPLITS = 1000
_MAX_COUNTS = 2**22
"""Bounds the memory for pairs of splits by cell and class."""
_CHUNK = 4096
"""Pieces whose bits are compared at a time, so that they stay in the cache."""


class Splits(NamedTuple):
    """Splits of eliminated features. Missing values stay on the right."""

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
    """Each feature's median and quartiles, or its first categories against the rest.

    Where there are too many, every feature's first split comes before any feature's second.
    """
    by_rank: list[list[tuple[int, int, int]]] = [[], [], []]
    n_bins = (np.diff(levels.starts) - 1).tolist()
    for feature in np.flatnonzero(levels.sizes == 1).tolist():
        bins = n_bins[feature]
        if levels.numeric[feature]:
            cuts = (bins // 2, bins // 4, bins - max(bins // 4, 1))
            sides = [(0, cut - 1) for cut in dict.fromkeys(cuts) if cut]
        else:
            sides = [(slot, slot) for slot in range(bins if bins > 2 else bins - 1)]
        for splits, side in zip(by_rank, sides, strict=False):
            splits.append((feature, *side))
    room = min(MAX_SPLITS, math.isqrt(_MAX_COUNTS // tally.totals.size))
    chosen = [split for splits in by_rank for split in splits][:room]
    return Splits(*np.array(chosen, np.int64).reshape(-1, 3).T.copy())


def count_pairs(rows: BinnedRows, levels: Levels, splits: Splits) -> PairCounts:
    pieces = place(rows, levels)
    cell_of = np.repeat(np.arange(len(pieces.starts) - 1), np.diff(pieces.starts))
    group_of = cell_of * rows.n_classes + rows.labels[pieces.rows]
    # Pieces of one cell, class and weight are counted together, as bits.
    order = np.lexsort((pieces.weights, group_of))
    grouped = pieces._replace(rows=pieces.rows[order], weights=pieces.weights[order])
    return _count_pairs(rows, grouped, group_of[order], splits)


def best_pair(
    levels: Levels, splits: Splits, counts: PairCounts, criterion: EvidenceCriterion
) -> Levels | None:
    """The table after the best pair of splits, if that is better than the table before."""
    evidence = _pair_credits(counts, criterion.terms) / EVIDENCE_SCALE
    values = evidence - criterion.pair_penalties(levels, splits.features)
    possible = np.tril(splits.features[:, None] != splits.features)
    values[~possible] = -math.inf
    pair = np.unravel_index(values.argmax(), values.shape)
    if values[pair] <= criterion.value(levels, counts.totals) + criterion.tie:
        return None
    for split in pair:
        feature = int(splits.features[split])
        groups = np.where(levels.of(feature) == NO_LEVEL, NO_LEVEL, 0)
        groups[splits.firsts[split] : splits.lasts[split] + 1] = 1
        levels = levels.regroup(feature, groups)
    return levels


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@compiled
def _count_pairs(rows: BinnedRows, pieces: Pieces, group_of: Ints, splits: Splits) -> PairCounts:
    n_cells, n_splits = pieces.cells.shape[1], len(splits.features)
    totals = np.zeros((n_cells, rows.n_classes), np.int64)
    both_left = np.zeros((n_cells, n_splits, n_splits, rows.n_classes), np.int64)
    start = 0
    while start < len(group_of):
        group, weight, stop = group_of[start], pieces.weights[start], start + 1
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
    left = np.zeros((len(splits.features), (len(rows) + 63) // 64), np.int64)
    for split in range(len(left)):
        column = slots[splits.features[split]]
        first, last = splits.firsts[split], splits.lasts[split]
        for word in range(left.shape[1]):
            bits = 0
            for row in rows[64 * word : 64 * word + 64]:
                slot = column[np.uint32(row)]
                bits = 2 * bits + ((first <= slot) & (slot <= last))
            left[split, word] = bits
    return left


@compiled
def _pair_credits(counts: PairCounts, terms: Terms) -> Ints:
    n_cells, n_splits, _, n_classes = counts.both_left.shape
    credits = np.zeros((n_splits, n_splits, 1), np.int64)
    quarters = np.empty((4, n_classes), np.int64)
    for cell in range(n_cells):
        left = counts.both_left[cell]
        for one in range(n_splits):
            for other in range(one):
                for k in range(n_classes):
                    both, first, second = (
                        left[one, other, k],
                        left[one, one, k],
                        left[other, other, k],
                    )
                    quarters[0, k], quarters[1, k], quarters[2, k] = (
                        both,
                        first - both,
                        second - both,
                    )
                    quarters[3, k] = counts.totals[cell, k] - first - second + both
                for quarter in range(4):
                    add_credit(credits[one, other], 1, quarters[quarter], 0.0, terms)
    return credits[:, :, 0]
