"""ADRS's greedy search for the best table.

Each feature is cut into bins (`bins`), and its bins are grouped into levels (`levels`). A table has
a cell for each combination of the features' levels, so a feature with one level is eliminated. A
step counts the rows in each cell (`counting`), scores each merge, split and recut (`moves`,
`scoring`), and makes the one that the criterion likes best (`criteria`).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bdra.arrays import Ints
from bdra.methods.adrs import moves, pairs
from bdra.methods.adrs.counting import Tally
from bdra.methods.adrs.criteria import KEEPING_PENALTY, Criterion, EvidenceCriterion
from bdra.methods.adrs.levels import Levels
from bdra.methods.adrs.moves import MERGE, RECUT, SPLIT
from bdra.methods.adrs.scoring import ScoredMoves


class Counter(Protocol):
    """The training rows, wherever they are, as the search sees them."""

    def tally(self, levels: Levels) -> Tally: ...

    def pair_counts(self, levels: Levels, splits: pairs.Splits) -> pairs.PairCounts: ...


@dataclass(frozen=True)
class Search:
    counter: Counter
    criterion: Criterion
    kinds: tuple[int, ...]
    """The kinds of move that may be made."""
    max_cells: int
    score: Callable[[Levels, Tally, Ints], ScoredMoves]

    def run(self, levels: Levels) -> tuple[Levels, Tally]:
        """Make the best move until none is good enough, and return the table reached."""
        tally = self.counter.tally(levels)
        visited = set()
        # Only mean-field's bound on spreading, applied afresh after each move, can lead back.
        while levels.of_slot.tobytes() not in visited:
            visited.add(levels.of_slot.tobytes())
            after = self._best_move(levels, tally) or self._best_pair(levels, tally)
            if after is None:
                break
            levels, tally = after
        if len(levels.kept) and not self._worth_keeping(levels, tally):
            return self._counted(levels.eliminate_all())
        return levels, tally

    def _best_move(self, levels: Levels, tally: Tally) -> tuple[Levels, Tally] | None:
        """Return the table after the best move, or None if that is not good enough.

        A merge must not worsen the table, and any other move must improve it. A table with too many
        cells takes the best merge, however bad.
        """
        too_large = levels.n_cells > self.max_cells
        allowed = self._allowed(levels, (MERGE,) if too_large else self.kinds)
        scored = self.score(levels, tally, allowed)
        if not len(scored.moves):
            return None
        move, value = self.criterion.best(levels, scored)
        gain = value - self.criterion.value(levels, tally.totals)
        tie = self.criterion.tie
        if too_large or gain > tie or (move[0] == MERGE and gain >= -tie):
            return self._counted(moves.apply(move, levels, tally))
        return None

    def _allowed(self, levels: Levels, kinds: tuple[int, ...]) -> Ints:
        """Return a row of (kind, feature) for each kind of move that each feature may make."""
        fits = levels.rough_n_cells / levels.sizes * (levels.sizes + 1) <= self.max_cells
        features = {MERGE: levels.kept, RECUT: levels.kept, SPLIT: np.flatnonzero(fits)}
        allowed = [(kind, feature) for kind in kinds for feature in features[kind].tolist()]
        return np.array(allowed, np.int64).reshape(-1, 2)

    def _best_pair(self, levels: Levels, tally: Tally) -> tuple[Levels, Tally] | None:
        """Try splitting two features at once, since neither half of an XOR helps alone."""
        criterion = self.criterion
        if not isinstance(criterion, EvidenceCriterion) or SPLIT not in self.kinds:
            return None
        splits = pairs.coarse_splits(levels, tally)
        if not pairs.possible(levels, splits, self.max_cells).any():
            return None
        counts = self.counter.pair_counts(levels, splits)
        after = pairs.best_pair(levels, splits, counts, criterion, self.max_cells)
        if after is None:
            return None
        tally_after = self.counter.tally(after)
        gain = criterion.value(after, tally_after.totals) - criterion.value(levels, tally.totals)
        return (after, tally_after) if gain > criterion.tie else None

    def _worth_keeping(self, levels: Levels, tally: Tally) -> bool:
        """Tell whether the table beats a single cell under a heavier penalty.

        The search's own light penalty lets it explore, but would let it keep noise.
        """
        if not isinstance(self.criterion, EvidenceCriterion):
            return True
        one_cell = tally.totals.sum(axis=0, keepdims=True)
        floor = self.criterion.value(levels.eliminate_all(), one_cell)
        return self.criterion.value(levels, tally.totals, KEEPING_PENALTY) > floor

    def _counted(self, levels: Levels) -> tuple[Levels, Tally]:
        return levels, self.counter.tally(levels)
