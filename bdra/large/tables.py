"""ADRS over shards. The search is the in-memory one; only its counts come from afar."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.large import counts
from bdra.large.arrays import unpack
from bdra.large.counts import Binning, Count
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.found import Found
from bdra.large.passes import Ask
from bdra.large.survey import Survey, Values
from bdra.methods.adrs import counting, pairs
from bdra.methods.adrs.bins import SAMPLE_ROWS, Bins
from bdra.methods.adrs.fitting import ADRSParameters, Margins, fit_all_bins, search_table
from bdra.methods.adrs.levels import Levels

SURVEY_CELLS = 10_000_000
"""Of the sample, in one round. A wider table is surveyed some features at a time."""


def fit(
    ask: Ask, dataset: ShardedDataset, parts: Sequence[Part], parameters: ADRSParameters
) -> Found:
    n_rows, n_bins = dataset.n_training, parameters.n_bins(dataset.n_training)
    names, at_once = list(dataset.reading.numeric), SURVEY_CELLS // min(n_rows, SAMPLE_ROWS)
    fitted: list[dict[str, Any]] = []
    gaps: dict[str, int] = {}
    for start in range(0, len(names), at_once):
        survey = Survey(dataset=dataset, n_bins=n_bins, features=names[start : start + at_once])
        found, _ = unpack(ask(survey, parts))
        fitted += found["bins"]
        gaps |= found["missing"]
        if few := found["few"]:
            fitted += unpack(ask(Values(dataset=dataset, n_bins=n_bins, features=few), parts))[0]
    by_name = {b["name"]: Bins(b["name"], (*b["cuts"],), (*b["categories"],)) for b in fitted}
    bins, missing = [by_name[name] for name in names], [gaps[name] for name in names]
    present = np.flatnonzero(found["class_rows"])
    class_rows = np.array(found["class_rows"])[present]
    margins = Margins(bins, [0 < n < n_rows for n in missing], class_rows)
    _check_backward(margins, n_rows, parameters)
    binning = Binning(
        dataset=dataset,
        bins=tuple(bins),
        empty=tuple(feature for feature, n in enumerate(missing) if n == n_rows),
        present=tuple(present.tolist()),
        unit=margins.unit(parameters),
    )
    table = search_table(_Remote(ask, binning, parts), margins, parameters)
    return Found(
        table, binning.present, (*class_rows.tolist(),), binning.digest, binning.bins, sum(missing)
    )


def check_first_rows(features: pd.DataFrame, parameters: ADRSParameters) -> None:
    """Refuse a backward search that the first rows alone show to be too large."""
    if parameters.direction == "backward":
        bins = fit_all_bins(features, parameters)
        _check_backward(
            Margins(bins, [False] * len(bins), np.ones(2, int)), len(features), parameters
        )


def _check_backward(margins: Margins, n_rows: int, parameters: ADRSParameters) -> None:
    sizes = [
        b.missing_slot + gaps for b, gaps in zip(margins.bins, margins.has_missing, strict=True)
    ]
    width = len(margins.class_rows) * (1 + sum(bins.missing_slot + 1 for bins in margins.bins))
    n_counts = min(math.prod(sizes), n_rows) * width
    if parameters.direction == "backward" and n_counts > counts.MAX_COUNTS:
        raise InputError(
            f"A backward search starts from the full table, which needs at least {n_counts:,} "
            f"counts here, and the limit for large data is {counts.MAX_COUNTS:,}. "
            "Use --direction forward, or fewer --bins and columns."
        )


@dataclass(frozen=True)
class _Remote:
    ask: Ask
    binning: Binning
    parts: Sequence[Part]

    def tally(self, levels: Levels) -> counting.Tally:
        total = self.ask(Count.of(self.binning, levels), self.parts)
        return counts.as_tally(total, levels, len(self.binning.present))

    def pair_counts(self, levels: Levels, splits: pairs.Splits) -> pairs.PairCounts:
        total = self.ask(Count.of(self.binning, levels, splits), self.parts)
        return counts.as_pair_counts(total, splits, len(self.binning.present))
