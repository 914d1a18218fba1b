"""The passes that the search asks for. Each gives whole numbers by cell, which add exactly."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.large.arrays import pack, unpack
from bdra.large.cache import Cache, key_of
from bdra.large.dataset import Part, ShardedDataset
from bdra.methods.adrs import counting, pairs
from bdra.methods.adrs.bins import Bins
from bdra.methods.adrs.levels import Levels

MAX_COUNTS = 2**24
"""Of occupied cells times classes times all features' bins. Each takes 8 bytes."""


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
        """A row of slots per feature, and last the labels."""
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
        levels, total = Levels._make([*numbers, numeric.astype(np.bool_)]), _ByCell()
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


def as_tally(total: bytes, levels: Levels, n_classes: int) -> counting.Tally:
    cells, totals, histograms = _unpacked(total, n_classes)
    starts, keys, counts, n = [], [], [], 0
    for block in np.split(histograms, levels.starts[1:-1] * n_classes, axis=1):
        cell, key = np.nonzero(block)
        starts.append(n + np.searchsorted(cell, np.arange(len(block) + 1)))
        keys.append(key.astype(np.int32))
        counts.append(block[cell, key])
        n += len(key)
    edges = np.array(starts)
    spans = edges[:, :-1].copy(), edges[:, 1:].copy()
    return counting.Tally(cells, totals, *spans, np.concatenate(keys), np.concatenate(counts))


def as_pair_counts(total: bytes, splits: pairs.Splits, n_classes: int) -> pairs.PairCounts:
    cells, totals, rest = _unpacked(total, n_classes)
    shape = len(totals), len(splits.features), len(splits.features), n_classes
    return pairs.PairCounts(cells, totals, np.ascontiguousarray(rest).reshape(shape))


def _unpacked(total: bytes, n_classes: int) -> tuple[counting.Ids, Ints, Ints]:
    _, arrays = unpack(total)
    totals, rest = np.split(arrays["counts"], [n_classes], axis=1)
    return arrays["cells"].T.copy(), totals.copy(), rest


def _dense(tally: counting.Tally, levels: Levels) -> tuple[counting.Ids, Ints]:
    """A row per cell: its totals, and then every feature's histogram."""
    n_cells, n_classes = tally.totals.shape
    dense = np.zeros(_bounded(n_cells, n_classes * (1 + len(levels.of_slot))), np.int64)
    dense[:, :n_classes] = tally.totals
    corners = (1 + levels.starts[:-1, None]) * n_classes + np.arange(n_cells) * dense.shape[1]
    places, n = np.repeat(corners, (tally.ends - tally.starts).ravel()), tally.n_entries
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
            f"{MAX_COUNTS:,} for large data. Give --max-cells {max(MAX_COUNTS // width, 1)}, "
            "or fewer --bins."
        )
    return n_cells, width
