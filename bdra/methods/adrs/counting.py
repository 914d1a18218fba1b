"""Count the rows in each cell. This is all that the search sees of the data.

Counts are integers, so those of separate shards of rows add up exactly. Where mean-field spreads a
row over several cells, a whole row counts ``unit`` and each piece its share of that.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.compiled import compiled, empty, inner, zeros
from bdra.methods.adrs.levels import NO_LEVEL, Levels

MAX_SPREAD = 64
"""The most cells that one row is spread over."""
_MAX_UNIT = 2**30

Ids = NDArray[np.int32]


class BinnedRows(NamedTuple):
    """Binned training rows."""

    slots: NDArray[np.uint16]
    """Shape (features, rows)."""
    labels: Ids
    n_classes: int
    unit: int
    weights: Ints = np.empty(0, np.int64)
    """What each row counts, if not ``unit``."""


class Pieces(NamedTuple):
    """Rows, and parts of rows, in the order of their cells."""

    rows: Ids
    weights: Ints
    starts: Ints
    """Where each occupied cell's pieces start, and where the last one's end."""
    cells: Ids
    """Shape (kept features, occupied cells): each cell's level of each kept feature."""


class Tally(NamedTuple):
    """The occupied cells, and within each a sparse histogram of every feature by class."""

    cells: Ids
    totals: Ints
    """Shape (occupied cells, classes): x(k, i)."""
    starts: Ints
    ends: Ints
    """Shape (features, occupied cells): where a histogram lies in ``keys`` and ``counts``."""
    keys: Ids
    """``slot * classes + class``."""
    counts: Ints

    @property
    def n_entries(self) -> int:
        """How much of ``keys`` and ``counts`` is in use. The rest is room for more."""
        return int(self.ends[-1].max())


def unit_for(spread_bins: list[int]) -> int:
    """Return what a whole row counts, given the bins of each feature that spreads rows.

    Their product makes every piece a whole number. Past `_MAX_UNIT` pieces are rounded.
    """
    return min(math.prod(spread_bins), _MAX_UNIT)


def weighted_unit(unit: int, weights: Floats) -> int:
    """Return a unit fine enough for fractional weights, but with which no sum overflows."""
    finer = unit if (weights == weights.round()).all() else unit * 2**20
    return min(finer, int(2**48 / max(weights.sum(), 1)))


def tally(rows: BinnedRows, levels: Levels) -> Tally:
    return count(rows, levels, place(rows, levels))


def count(rows: BinnedRows, levels: Levels, pieces: Pieces, room: float = 1) -> Tally:
    """Tally the pieces, with ``room`` for so many times the entries that they can need."""
    n_cells = pieces.cells.shape[1]
    size = int(room * most_entries(rows, levels, n_cells, len(pieces.rows)))
    counted = Tally(
        pieces.cells,
        totals=np.empty((n_cells, rows.n_classes), np.int64),
        starts=np.empty((len(levels.sizes), n_cells), np.int64),
        ends=np.empty((len(levels.sizes), n_cells), np.int64),
        keys=np.empty(size, np.int32),
        counts=np.empty(size, np.int64),
    )
    fill(counted, 0, np.arange(n_cells), rows, levels, pieces)
    return counted


def most_entries(rows: BinnedRows, levels: Levels, n_cells: int, n_pieces: int) -> int:
    """Bound a tally's entries. One is spare: `fill` writes a key before it knows if it is new."""
    return 1 + min(len(levels.sizes) * n_pieces, len(levels.of_slot) * n_cells * rows.n_classes)


@compiled
def place(rows: BinnedRows, levels: Levels) -> Pieces:
    """Find each row's cell, one kept feature at a time, numbering only the occupied cells."""
    n_rows = len(rows.labels)
    row_of = first_ids(n_rows)
    weights = empty(n_rows, np.int64)
    reach = empty(n_rows, np.int32)  # How many cells the piece's row is spread over.
    for row in range(n_rows):
        weights[row] = rows.weights[row] if len(rows.weights) else rows.unit
        reach[row] = 1
    cell_of = zeros(n_rows, np.int32)
    cells = zeros((0, 1), np.int32)
    for feature in range(len(levels.sizes)):
        if levels.sizes[feature] == 1:
            continue
        of_slot = levels.of_slot[levels.starts[feature] : levels.starts[feature + 1]]
        level_of = empty(len(row_of), np.int32)
        n_missing = np.int64(0)  # For a plain 0, numba would compile `_spread` twice.
        for piece in range(len(row_of)):
            level_of[piece] = of_slot[rows.slots[feature, row_of[piece]]]
            n_missing += level_of[piece] == NO_LEVEL
        if n_missing:
            row_of, weights, cell_of, level_of, reach = _spread(
                row_of, weights, cell_of, level_of, reach, of_slot, levels.sizes[feature], n_missing
            )
        finer, n_cells = refine(cell_of, cells.shape[1], level_of, levels.sizes[feature])
        cells = _finer_cells(cells, n_cells, cell_of, finer, level_of)
        cell_of = finer
    order, starts = sort_by(cell_of, cells.shape[1])
    return Pieces(picked(row_of, order), picked(weights, order), starts, cells)


@inner
def _spread(
    row_of: Ids,
    weights: Ints,
    cell_of: Ids,
    level_of: Ids,
    reach: Ids,
    of_slot: Ints,
    n_levels: int,
    n_missing: np.int64,
) -> tuple[Ids, Ints, Ids, Ids, Ids]:
    """Divide each piece that lacks this feature among its levels, in proportion to their bins."""
    n_bins = len(of_slot) - 1
    bins_in = zeros(n_levels, np.int64)
    for slot in range(n_bins):
        bins_in[of_slot[slot]] += 1
    largest = first_largest(bins_in)
    size = len(row_of) + int(n_missing) * (min(n_levels, MAX_SPREAD) - 1)
    source = empty(size, np.int32)
    reach_after = empty(size, np.int32)
    shares = empty(size, np.int64)
    levels = empty(size, np.int32)
    n = 0
    for piece in range(len(row_of)):
        weight = weights[piece]
        if level_of[piece] != NO_LEVEL or reach[piece] * n_levels > MAX_SPREAD:
            source[n] = piece
            shares[n] = weight
            reach_after[n] = reach[piece]
            levels[n] = largest if level_of[piece] == NO_LEVEL else level_of[piece]
            n += 1
            continue
        passed = 0
        for level in range(n_levels):
            share = weight * (passed + bins_in[level]) // n_bins - weight * passed // n_bins
            passed += bins_in[level]
            source[n] = piece
            shares[n] = share
            levels[n] = level
            reach_after[n] = reach[piece] * n_levels
            n += share > 0
    source = source[:n]
    return picked(row_of, source), shares[:n], picked(cell_of, source), levels[:n], reach_after[:n]


@inner
def _finer_cells(cells: Ids, n_finer: int, cell_of: Ids, finer_of: Ids, level_of: Ids) -> Ids:
    """Return the cells' levels, with a row more for the feature that has just divided them."""
    finer = empty((len(cells) + 1, n_finer), np.int32)
    seen = 0
    for piece in range(len(finer_of)):
        if finer_of[piece] == seen:
            for feature in range(len(cells)):
                finer[feature, seen] = cells[feature, cell_of[piece]]
            finer[-1, seen] = level_of[piece]
            seen += 1
    return finer


@inner
def first_ids(n: int) -> Ids:
    """Do as `np.arange`. NumPy's own functions take numba far longer to compile than a loop."""
    ids = empty(n, np.int32)
    for i in range(n):
        ids[i] = i
    return ids


@inner
def picked(values: NDArray[Any], places: Ids) -> NDArray[Any]:
    found = empty(len(places), values.dtype)
    for i in range(len(places)):
        found[i] = values[places[i]]
    return found


@inner
def first_largest(values: Ints) -> int:
    largest = 0
    for i in range(len(values)):
        if values[i] > values[largest]:
            largest = i
    return largest


@inner
def refine(ids: Ids, n_ids: int, values: Ids, n_values: int) -> tuple[Ids, int]:
    """Number the distinct pairs of an id and a value in the order they appear, and count them."""
    numbers = zeros(n_ids * n_values, np.int32)
    finer = empty(len(ids), np.int32)
    n = 0
    for i in range(len(ids)):
        pair = ids[i] * n_values + values[i]
        if not numbers[pair]:
            n += 1
            numbers[pair] = n
        finer[i] = numbers[pair] - 1
    return finer, n


@inner
def sort_by(ids: Ids, n_ids: int) -> tuple[Ids, Ints]:
    """Return the stable order of ``ids``, and where each id starts in it."""
    starts = zeros(n_ids + 2, np.int64)
    for id_ in ids:
        starts[id_ + 2] += 1
    for id_ in range(n_ids):
        starts[id_ + 2] += starts[id_ + 1]
    order = empty(len(ids), np.int32)
    for i in range(len(ids)):
        order[starts[ids[i] + 1]] = i
        starts[ids[i] + 1] += 1
    return order, starts[:-1]


@compiled
def fill(
    counted: Tally, n: int, cells: Ints, rows: BinnedRows, levels: Levels, pieces: Pieces
) -> None:
    """Count these cells, and put their histograms after the first ``n`` entries."""
    _, totals, starts, ends, keys, counts = counted
    labels = picked(rows.labels, pieces.rows)
    n_classes = rows.n_classes
    for cell in cells:
        for k in range(n_classes):
            totals[cell, k] = 0
        for piece in range(pieces.starts[cell], pieces.starts[cell + 1]):
            totals[cell, labels[piece]] += pieces.weights[piece]

    for feature in range(len(levels.sizes)):
        slots = rows.slots[feature]
        n_slots = levels.starts[feature + 1] - levels.starts[feature]
        dense = zeros(n_slots * n_classes, np.int64)
        for cell in cells:
            starts[feature, cell] = n
            for piece in range(pieces.starts[cell], pieces.starts[cell + 1]):
                at = np.uint64(piece)  # numba checks a signed index for counting from the end.
                slot = int(slots[np.uint32(pieces.rows[at])])
                keys[np.uint64(n)] = key = np.uint32(slot * n_classes + labels[at])
                n += not dense[key]
                dense[key] += pieces.weights[at]
            for entry in range(starts[feature, cell], n):
                key = np.uint32(keys[entry])
                counts[entry] = dense[key]
                dense[key] = 0
            ends[feature, cell] = n
