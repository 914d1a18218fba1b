"""Keep the counts and scores of the cells that a move leaves as they were, which are most.

Counts and credits are integers, so the search is the same as if all were worked out afresh. That
does not hold under mean-field, where a move can round the pieces of a row in another way.
"""

from dataclasses import dataclass

import numpy as np

from bdra.arrays import Ints
from bdra.methods.adrs import counting, scoring
from bdra.methods.adrs.counting import BinnedRows, Ids, Pieces, Tally
from bdra.methods.adrs.levels import Levels
from bdra.methods.adrs.moves import SPLIT
from bdra.methods.adrs.scoring import CriterionTerms, ScoredMoves

WORTHWHILE = 20_000
"""The entries in a tally from which cells are matched. A small one is quickly counted afresh."""
_ROOM = 2.0
"""A fresh tally gets so many times the entries that it can need, for later ones to fill."""


@dataclass
class Recounter:
    """Counts only the rows of the cells that are new since it was last asked."""

    rows: BinnedRows
    _last: tuple[Levels, Tally] | None = None

    def tally(self, levels: Levels) -> Tally:
        pieces = counting.place(self.rows, levels)
        counted = self._extended(levels, pieces) or counting.count(self.rows, levels, pieces, _ROOM)
        self._last = levels, counted
        return counted

    def _extended(self, levels: Levels, pieces: Pieces) -> Tally | None:
        """Return the last tally with the new cells' entries added, or None if there is no room."""
        if self._last is None:
            return None
        same = _same_cells(*self._last, levels, pieces.cells)
        if same is None:
            return None
        last = self._last[1]
        new = np.flatnonzero(same < 0)
        n_pieces = np.diff(pieces.starts)[new].sum()
        needed = counting.most_entries(self.rows, levels, len(new), n_pieces)
        if last.n_entries + needed > len(last.keys):
            return None
        starts = last.starts.take(same, axis=1)
        ends = last.ends.take(same, axis=1)
        counted = Tally(pieces.cells, last.totals[same], starts, ends, last.keys, last.counts)
        counting.fill(counted, last.n_entries, new, self.rows, levels, pieces)
        return counted


@dataclass
class Rescorer:
    """Scores the cuts of eliminated numeric features only in the cells that have changed.

    By evidence, such a cut gains the sum of its gains in each cell. So the cells that have gone are
    taken out of the last sums, and the new ones put in.
    """

    terms: CriterionTerms
    _last: tuple[Levels, Tally, Ints, Ints] | None = None

    def score(self, levels: Levels, tally: Tally, allowed: Ints) -> ScoredMoves:
        is_unused = levels.numeric & (levels.sizes == 1)
        cuts = allowed[(allowed[:, 0] == SPLIT) & is_unused[allowed[:, 1]]]
        carried, among = self._carried(levels, tally, cuts)
        scored = scoring.score(self.terms, levels, tally, allowed, among)
        are_cuts = is_unused[scored.moves[:, 1]]
        scored.credits[are_cuts] += carried
        self._last = levels, tally, cuts, scored.credits[are_cuts]
        return scored

    def _carried(self, levels: Levels, tally: Tally, cuts: Ints) -> tuple[Ints | int, Ids | None]:
        """Return what these cuts gain in the cells that stayed, and the cells that are new."""
        if self._last:
            before, counted, last_cuts, credits = self._last
            same = _same_cells(before, counted, levels, tally.cells)
            if same is not None and np.array_equal(cuts, last_cuts):
                gone = np.setdiff1d(np.arange(len(counted.totals), dtype=np.int32), same)
                new = np.flatnonzero(same < 0).astype(np.int32)
                if len(gone) + len(new) < len(same):
                    lost = scoring.score(self.terms, before, counted, cuts, gone)
                    return credits - lost.credits, new
        return 0, None


def _same_cells(before: Levels, counted: Tally, after: Levels, cells: Ids) -> Ids | None:
    """Return for each cell the one that had the same rows before, or -1. None means no reuse."""
    if counted.n_entries < WORTHWHILE or not np.array_equal(before.kept, after.kept):
        return None
    renumbered = np.empty_like(cells)
    for row, feature in enumerate(after.kept.tolist()):
        earlier = {slots: level for level, slots in enumerate(_slots(before, feature))}
        renumbered[row] = np.take([earlier.get(s, -1) for s in _slots(after, feature)], cells[row])
    places = {tuple(cell): place for place, cell in enumerate(counted.cells.T.tolist())}
    return np.array([places.get(tuple(cell), -1) for cell in renumbered.T.tolist()], np.int32)


def _slots(levels: Levels, feature: int) -> list[bytes]:
    """Return each level's slots, as a mask in bytes."""
    return [(levels.of(feature) == level).tobytes() for level in range(levels.sizes[feature])]
