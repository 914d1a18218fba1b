"""Find the steps in a column's points that a reader would take for noise, unless they are proven.

One kind is a narrow range that stands above or below both neighbours. The other is a step that goes
against the slope on which it lies.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bdra.methods.scorecard.binning import Binned, BinnedColumn
from bdra.methods.scorecard.candidates import NARROW
from bdra.methods.scorecard.draft import Draft
from bdra.methods.scorecard.rows import is_one_side

_OVERWHELMING = 25.0
"""Wald's statistic of such a step, for it to stay."""
_NEARBY = 0.02
"""The share of the cases to each side of a step over which a slope is looked for."""


def find_spikes(draft: Draft, binned: Binned) -> Iterator[tuple[float, int]]:
    """Yield the evidence for each such step that has too little, and a row that makes it."""
    for feature in draft.uses.by_feature:
        if binned.columns[feature].is_measured:
            yield from _of_column(draft, feature, binned.columns[feature])


def _of_column(draft: Draft, feature: int, column: BinnedColumn) -> Iterator[tuple[float, int]]:
    steps = np.zeros((len(draft.rows), len(column.rows)))
    slopes = np.zeros_like(steps)
    for place, row in enumerate(draft.rows):
        if row.features == (feature,) and is_one_side(row.key):
            steps[place] = row.key[0].mask
        elif row.features == (feature,):
            slopes[place, column.slots] = row.values
    changes = np.diff(steps[:, :-1]).T
    low, high = column.codes
    edges = [
        edge
        for edge in map(int, np.flatnonzero(changes.any(axis=1)))
        if low <= edge < len(changes) - high
    ]
    jumps = {edge: draft.points @ changes[edge] for edge in edges}
    below = column.rows[:-1].cumsum() / column.rows.sum()

    needed: dict[int, float] = {}
    for start, end in pairwise(edges):
        if below[end] - below[start] < NARROW and jumps[start] @ jumps[end] < 0:
            needed |= {start: _OVERWHELMING, end: _OVERWHELMING}
    for edge in edges:
        before, after = below.searchsorted(below[edge] + np.array([-_NEARBY, _NEARBY]))
        rises = slopes[:, min(after, len(below) - 1)] - slopes[:, before]
        if jumps[edge] @ draft.points @ rises < -1e-9:
            # In a thin tail, much of its evidence is only that the slope overshoots.
            is_in_a_tail = min(below[edge], below[-1] - below[edge]) < NARROW
            needed[edge] = _OVERWHELMING * (4 if is_in_a_tail else 1)
    for edge, least in needed.items():
        variances = changes[edge] @ draft.inverses @ changes[edge]
        evidence = 2 * draft.cases.gain_factor * float((jumps[edge] ** 2 / variances).sum())
        if evidence < least:
            yield evidence, int(np.flatnonzero(changes[edge])[-1])
