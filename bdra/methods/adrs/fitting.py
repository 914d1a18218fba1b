"""From parameters and training rows to a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Floats, Ints
from bdra.data.target import check_class_count
from bdra.errors import InputError
from bdra.methods.adrs import counting, pairs, reuse, scoring
from bdra.methods.adrs.bins import MAX_BINS, Bins, auto_bins, fit_bins, sample_rows
from bdra.methods.adrs.criteria import Criterion, ErrorCriterion, EvidenceCriterion
from bdra.methods.adrs.feature import Feature
from bdra.methods.adrs.levels import Levels
from bdra.methods.adrs.moves import MERGE, SPLIT
from bdra.methods.adrs.search import Counter, Search
from bdra.methods.adrs.table import Table
from bdra.parameters import Parameters

MAX_CELLS = 2**20
MAX_POOLED_CELLS = 4096
READABLE_CELLS = 1024
MAX_BACKWARD_WORK = 10**10
"""About a quarter of an hour on one core."""


class ADRSParameters(Parameters):
    bins: Literal["auto"] | Annotated[int, Field(ge=2, le=MAX_BINS)] = Field(
        "auto", description=f'"auto" or a whole number from 2 to {MAX_BINS}'
    )
    missing: Literal["pseudo-bin", "mean-field"] = "pseudo-bin"
    direction: Literal["forward", "backward"] = "forward"
    technique: Literal["winding", "sequential"] = "winding"
    criterion: Literal["evidence", "error"] = "evidence"
    priors: Literal["observed", "equal"] = "observed"
    max_cells: Annotated[int, Field(ge=1, le=MAX_CELLS)] | None = None

    def n_bins(self, n_rows: int) -> int:
        return auto_bins(n_rows) if self.bins == "auto" else self.bins


@dataclass(frozen=True)
class Margins:
    """What is known of the training rows before the search counts them."""

    bins: list[Bins]
    has_missing: list[bool]
    class_rows: Ints
    weights: Floats | None = None

    def unit(self, parameters: ADRSParameters) -> int:
        spreads = parameters.missing == "mean-field"
        gappy = zip(self.bins, self.has_missing, strict=True)
        unit = counting.unit_for([bins.missing_slot for bins, gaps in gappy if gaps and spreads])
        return unit if self.weights is None else counting.weighted_unit(unit, self.weights)


class _InMemory:
    def __init__(self, rows: counting.BinnedRows, *, reuses: bool) -> None:
        self.tally = reuse.Recounter(rows).tally if reuses else partial(counting.tally, rows)
        self.pair_counts = partial(pairs.count_pairs, rows)


def fit_table(
    features: pd.DataFrame, labels: Ints, parameters: ADRSParameters, weights: Floats | None = None
) -> Table:
    """``labels`` number the classes from 0. Every class occurs, and every weight is above 0."""
    n_rows = len(features)
    slots = np.empty((features.shape[1], n_rows), np.uint16)
    class_rows = np.maximum(np.bincount(labels, weights).round(), 1).astype(np.int64)
    margins = Margins([], [], class_rows, weights)
    for feature, (column, bins) in enumerate(_with_bins(features, parameters, weights)):
        slots[feature] = bins.slots(column)
        n_missing = np.count_nonzero(slots[feature] == bins.missing_slot)
        if n_missing == n_rows:
            slots[feature] = 0
        margins.bins.append(bins)
        margins.has_missing.append(bool(0 < n_missing < n_rows))
    unit = margins.unit(parameters)
    rows = counting.BinnedRows(slots, labels.astype(np.int32), len(class_rows), unit)
    if weights is not None:
        rows = rows._replace(weights=np.ceil(weights * unit).astype(np.int64))
    return search_table(_InMemory(rows, reuses=_can_reuse(parameters)), margins, parameters)


def fit_all_bins(
    features: pd.DataFrame, parameters: ADRSParameters, weights: Floats | None = None
) -> list[Bins]:
    return [bins for _, bins in _with_bins(features, parameters, weights)]


def search_table(counter: Counter, margins: Margins, parameters: ADRSParameters) -> Table:
    _check_size(margins, parameters)
    forward = parameters.direction == "forward"
    unit = margins.unit(parameters)
    pseudo_bins = [gaps and parameters.missing == "pseudo-bin" for gaps in margins.has_missing]
    start = Levels.start(margins.bins, pseudo_bins, merged=forward)

    equal_priors = parameters.priors == "equal"
    error = ErrorCriterion(margins.class_rows, unit, equal_priors=equal_priors)
    by_evidence = parameters.criterion == "evidence"
    criterion: Criterion = (
        EvidenceCriterion(margins.class_rows, unit, start) if by_evidence else error
    )
    one_way = (SPLIT,) if forward else (MERGE,)
    kinds = criterion.winding if parameters.technique == "winding" else one_way
    max_cells = parameters.max_cells or (READABLE_CELLS if by_evidence else MAX_CELLS)
    terms = criterion.terms
    reuses = by_evidence and _can_reuse(parameters)
    score = reuse.Rescorer(terms).score if reuses else partial(scoring.score, terms)
    levels, tally = Search(counter, criterion, kinds, max_cells, score).run(start)

    counts = np.zeros((*levels.sizes[levels.kept], len(margins.class_rows)))
    counts[tuple(tally.cells)] = tally.totals / unit
    return Table(
        features=tuple(Feature.of(margins.bins[f], levels.of(f)) for f in levels.kept),
        counts=counts,
        by_evidence=by_evidence,
        equal_priors=equal_priors,
        search_error=error.error(levels, tally.totals),
        trust=criterion.trust(levels, tally.totals),
        # The paper's criterion and equal priors keep each cell's own probabilities.
        is_pooled=by_evidence and not equal_priors and counts[..., 0].size <= MAX_POOLED_CELLS,
    )


def _can_reuse(parameters: ADRSParameters) -> bool:
    """A backward search starts with about a cell per row, so it has nothing to save."""
    return parameters.missing == "pseudo-bin" and parameters.direction == "forward"


def _with_bins(
    features: pd.DataFrame, given: ADRSParameters, weights: Floats | None = None
) -> Iterator[tuple[pd.Series, Bins]]:
    sample = sample_rows(np.arange(len(features)), len(features))
    n_bins = given.n_bins(len(features) if weights is None else round(weights.sum()))
    for _, column in features.items():
        yield column, fit_bins(column, n_bins, sample, weights)


def _check_size(margins: Margins, parameters: ADRSParameters) -> None:
    n_classes = len(margins.class_rows)
    check_class_count(n_classes)
    n_rows = int(margins.class_rows.sum())
    n_bins = sum(b.missing_slot for b in margins.bins)
    merges = sum(len(bins.categories) ** 2 for bins in margins.bins)
    work = n_bins * (n_rows * len(margins.bins) + merges * n_classes)
    if parameters.direction == "backward" and work > MAX_BACKWARD_WORK:
        raise InputError(
            f"A backward search over {n_bins:,} bins and {n_rows:,} rows would take too long: "
            'it counts every row once per merge. Use direction "forward", or fewer bins.'
        )
