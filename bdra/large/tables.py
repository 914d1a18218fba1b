"""ADRS over shards. The search is the in-memory one; only its counts come from afar.

Each pass gives whole numbers by cell, which add up exactly.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.large.cache import Cache, key_of
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.rounds import Ask, ShardedFit, pack, unpack
from bdra.large.survey import Survey, Values
from bdra.messages import Option
from bdra.methods.adrs import counting, pairs
from bdra.methods.adrs.bins import SAMPLE_ROWS, Bins
from bdra.methods.adrs.fitting import ADRSParameters, Margins, fit_all_bins, search_table
from bdra.methods.adrs.levels import Levels

MAX_COUNTS = 2**24
"""Of occupied cells times classes times all features' bins. Each takes 8 bytes."""
SURVEY_CELLS = 10_000_000
"""Of the sample, in one round. A wider table is surveyed some features at a time."""


class Binning(BaseModel, frozen=True):
    dataset: ShardedDataset
    bins: tuple[Bins, ...]
    empty: tuple[int, ...]
    """The features that are missing in every row."""
    present: tuple[int, ...]
    """The classes that the training rows have."""
    unit: int

    @cached_property
    def digest(self) -> str:
        return key_of(self)

    def rows(self, part: Part, cache: Cache) -> counting.BinnedRows:
        part.shard.check_unchanged()
        binned = cache.get(self.digest, key_of(part), lambda: self._bin(part))
        return counting.BinnedRows(
            binned[:-1], binned[-1].astype(np.int32), len(self.present), self.unit
        )

    def _bin(self, part: Part) -> NDArray[np.uint16]:
        """Return a row of slots per feature, and last the labels."""
        known = {bins.name: bins.categories for bins in self.bins}
        table, labels, _ = self.dataset.read(part, known)
        binned = np.zeros((len(self.bins) + 1, len(labels)), np.uint16)
        for feature, bins in enumerate(self.bins):
            if feature not in self.empty:
                binned[feature] = bins.slots(table[bins.name])
        binned[-1] = np.searchsorted(self.present, labels)
        return binned


class Count(BaseModel):
    """Gives every feature's histogram in each cell or, with ``splits``, the counts of pairs."""

    kind: Literal["count"] = "count"
    binning: Binning
    levels: list[list[int]]
    splits: list[list[int]] | None = None

    @classmethod
    def of(cls, binning: Binning, levels: Levels, splits: pairs.Splits | None = None) -> "Count":
        as_lists = None if splits is None else [array.tolist() for array in splits]
        return cls(
            binning=binning, levels=[a.astype(int).tolist() for a in levels], splits=as_lists
        )

    def run(self, parts: Iterable[Part], cache: Cache) -> bytes:
        *numbers, numeric = (np.array(values, np.int64) for values in self.levels)
        levels = Levels._make([*numbers, numeric.astype(np.bool_)])
        total = _ByCell()
        for part in parts:
            rows = self.binning.rows(part, cache)
            if not len(rows.labels):
                continue
            if self.splits is None:
                total.add(*_dense(counting.tally(rows, levels), levels))
            else:
                splits = pairs.Splits(*np.array(self.splits, np.int64))
                cells, totals, both_left = pairs.count_pairs(rows, levels, splits)
                total.add(cells.T, np.c_[totals, both_left.reshape(len(totals), -1)])
        return total.packed()

    def add(self, outputs: Iterator[bytes]) -> bytes:
        total = _ByCell()
        for _, arrays in map(unpack, outputs):
            total.add(arrays["cells"], arrays["counts"])
        return total.packed()


def _as_tally(total: bytes, levels: Levels, n_classes: int) -> counting.Tally:
    cells, totals, histograms = _unpacked(total, n_classes)
    starts = []
    keys = []
    counts = []
    n = 0
    for block in np.split(histograms, levels.starts[1:-1] * n_classes, axis=1):
        cell, key = np.nonzero(block)
        starts.append(n + np.searchsorted(cell, np.arange(len(block) + 1)))
        keys.append(key.astype(np.int32))
        counts.append(block[cell, key])
        n += len(key)
    edges = np.array(starts)
    spans = edges[:, :-1].copy(), edges[:, 1:].copy()
    return counting.Tally(cells, totals, *spans, np.concatenate(keys), np.concatenate(counts))


def _as_pair_counts(total: bytes, splits: pairs.Splits, n_classes: int) -> pairs.PairCounts:
    cells, totals, rest = _unpacked(total, n_classes)
    shape = len(totals), len(splits.features), len(splits.features), n_classes
    return pairs.PairCounts(cells, totals, np.ascontiguousarray(rest).reshape(shape))


def _unpacked(total: bytes, n_classes: int) -> tuple[counting.Ids, Ints, Ints]:
    _, arrays = unpack(total)
    totals, rest = np.split(arrays["counts"], [n_classes], axis=1)
    return arrays["cells"].T.copy(), totals.copy(), rest


def _dense(tally: counting.Tally, levels: Levels) -> tuple[counting.Ids, Ints]:
    """Return a row per cell: its totals, and then every feature's histogram."""
    n_cells, n_classes = tally.totals.shape
    dense = np.zeros(_bounded(n_cells, n_classes * (1 + len(levels.of_slot))), np.int64)
    dense[:, :n_classes] = tally.totals
    corners = (1 + levels.starts[:-1, None]) * n_classes + np.arange(n_cells) * dense.shape[1]
    places = np.repeat(corners, (tally.ends - tally.starts).ravel())
    n = tally.n_entries
    dense.ravel()[places + tally.keys[:n]] = tally.counts[:n]
    return tally.cells.T, dense


class _ByCell:
    def __init__(self) -> None:
        self._counts: dict[tuple[int, ...], Ints] = {}

    def add(self, cells: counting.Ids, counts: Ints) -> None:
        for cell, row in zip(map(tuple, cells.tolist()), counts, strict=True):
            if cell in self._counts:
                self._counts[cell] += row
            else:
                _bounded(len(self._counts), len(row))
                self._counts[cell] = row.copy()

    def packed(self) -> bytes:
        cells = sorted(self._counts)
        counts = np.array([self._counts.pop(cell) for cell in cells], np.int64)
        return pack(cells=np.array(cells, np.int32), counts=counts)


def _bounded(n_cells: int, width: int) -> tuple[int, int]:
    if n_cells * width > MAX_COUNTS:
        raise InputError(
            f"The table has grown to {n_cells:,} cells of {width:,} counts, past the limit of "
            f"{MAX_COUNTS:,} for large data. Give ",
            Option("max_cells", max(MAX_COUNTS // width, 1)),
            ", or fewer ",
            Option("bins"),
            ".",
        )
    return n_cells, width


def fit(
    ask: Ask, dataset: ShardedDataset, parts: Sequence[Part], parameters: ADRSParameters
) -> ShardedFit:
    n_rows = dataset.n_training
    n_bins = parameters.n_bins(n_rows)
    names = list(dataset.reading.numeric)
    at_once = SURVEY_CELLS // min(n_rows, SAMPLE_ROWS)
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
    bins = [by_name[name] for name in names]
    missing = [gaps[name] for name in names]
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
    by_class = dict(zip(binning.present, class_rows.tolist(), strict=True))
    return ShardedFit(table, by_class, binning.digest, binning.bins, sum(missing))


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
    if parameters.direction == "backward" and n_counts > MAX_COUNTS:
        raise InputError(
            f"A backward search starts from the full table, which needs at least {n_counts:,} "
            f"counts here, and the limit for large data is {MAX_COUNTS:,}. Use ",
            Option("direction", "forward"),
            ", or fewer ",
            Option("bins"),
            " and columns.",
        )


@dataclass(frozen=True)
class _Remote:
    ask: Ask
    binning: Binning
    parts: Sequence[Part]

    def tally(self, levels: Levels) -> counting.Tally:
        total = self.ask(Count.of(self.binning, levels), self.parts)
        return _as_tally(total, levels, len(self.binning.present))

    def pair_counts(self, levels: Levels, splits: pairs.Splits) -> pairs.PairCounts:
        total = self.ask(Count.of(self.binning, levels, splits), self.parts)
        return _as_pair_counts(total, splits, len(self.binning.present))
