"""The passes that come before a search: the classes, every feature's bins, and a sample."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from pydantic import BaseModel

from bdra.data import columns
from bdra.data.dataset import Dataset
from bdra.data.resampling import in_sample
from bdra.data.target import MAX_CLASSES
from bdra.large.dataset import Part, Reading, ShardedDataset
from bdra.large.rounds import pack, unpack
from bdra.methods.adrs import bins
from bdra.reading.schema.categories import unified

MOST_SPELLINGS = 2 * MAX_CLASSES
"""A shard with more tells only so many and one."""
_THREADS = 4


class Labels(BaseModel):
    """Gives each shard's labelled rows by spelling, and its number of rows without a label."""

    kind: Literal["labels"] = "labels"
    reading: Reading

    def run(self, parts: Iterable[Part]) -> bytes:
        found = []
        for part in parts:
            _, written = self.reading.read(part.shard, {})
            counts = written.value_counts()[: MOST_SPELLINGS + 1]
            found.append([counts.to_dict(), int(written.isna().sum())])
        return pack(found)

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return pack([shard for output in outputs for shard in unpack(output)[0]])


class Survey(BaseModel):
    """Gives the training rows by class, and some features' missing cells and bins.

    Percentiles come from the rows that an in-memory fit samples. A feature with few values among
    those is listed as ``few``, and left to `Values`.
    """

    kind: Literal["survey"] = "survey"
    dataset: ShardedDataset
    n_bins: int
    features: list[str]

    def run(self, parts: Iterable[Part]) -> bytes:
        numeric = self.dataset.reading.numeric
        found = _Totals(len(self.dataset.classes))
        samples = defaultdict(list)
        for part in parts:
            table, labels, first = self.dataset.read(part, dict.fromkeys(self.features, ()))
            sample = bins.sample_rows(
                np.arange(first, first + len(labels)), self.dataset.n_training
            )
            found.class_rows += np.bincount(labels, minlength=len(found.class_rows))
            for place, (name, column) in enumerate(table.items()):
                found.missing[name] += int(column.isna().sum())
                if numeric[name]:
                    samples[f"f{place}"].append(column.to_numpy()[sample])
                else:
                    found.add_categories(name, columns.categories_in(column))
            del table, column  # Before the next shard is read.
        return pack(found.as_json(), **{key: np.concatenate(each) for key, each in samples.items()})

    def add(self, outputs: Iterator[bytes]) -> bytes:
        numeric = self.dataset.reading.numeric
        found = _Totals(len(self.dataset.classes))
        with tempfile.TemporaryDirectory() as folder:  # So that few columns are in memory.
            for about, samples in map(unpack, outputs):
                found.add(about)
                for key, sample in samples.items():
                    with Path(folder, key).open("ab") as file:
                        sample.tofile(file)

            def fit(place: int, name: str) -> tuple[bins.Bins, bool]:
                """Return a feature's bins, and whether its sample has only a few values."""
                if not numeric[name]:
                    spellings = found.categories[name] - unified(found.categories[name]).keys()
                    return bins.of_categories(name, spellings), False
                values, counts = bins.distinct(np.fromfile(Path(folder, f"f{place}")))
                return bins.of_numbers(name, values, counts, self.n_bins), len(
                    values
                ) <= self.n_bins

            # Every worker waits for this, and sorting does not hold the GIL.
            with ThreadPoolExecutor(_THREADS) as threads:
                fitted = list(threads.map(fit, count(), self.features))
        is_sampled = self.dataset.n_training > bins.SAMPLE_ROWS
        few = [each.name for each, has_few in fitted if has_few and is_sampled]
        described = [vars(each) for each, _ in fitted]
        return pack(found.as_json() | {"categories": {}, "bins": described, "few": few})


class Values(BaseModel):
    """Gives bins from every training row, since the sample may have missed a rare value."""

    kind: Literal["values"] = "values"
    dataset: ShardedDataset
    n_bins: int
    features: list[str]

    def run(self, parts: Iterable[Part]) -> bytes:
        found: list[Counter[float]] = [Counter() for _ in self.features]
        for part in parts:
            table = self.dataset.read(part, dict.fromkeys(self.features, ())).features
            for counts, name in zip(found, self.features, strict=True):
                values, rows = bins.distinct(table[name].to_numpy())
                counts.update(dict(zip(values.tolist(), rows.tolist(), strict=True)))
        return pack([list(counts.items()) for counts in found])

    def add(self, outputs: Iterator[bytes]) -> bytes:
        found: list[Counter[float]] = [Counter() for _ in self.features]
        for about, _ in map(unpack, outputs):
            for counts, more in zip(found, about, strict=True):
                counts.update(dict(more))
        fitted = []
        for name, counts in zip(self.features, found, strict=True):
            values = sorted(counts)
            rows = np.array([counts[value] for value in values], np.intp)
            fitted.append(bins.of_numbers(name, np.array(values, float), rows, self.n_bins))
        return pack([*map(vars, fitted)])


class _Totals:
    def __init__(self, n_classes: int) -> None:
        self.class_rows = np.zeros(n_classes, np.int64)
        self.missing: Counter[str] = Counter()
        self.categories: dict[str, set[str]] = defaultdict(set)

    def add_categories(self, name: str, categories: Iterable[str]) -> None:
        self.categories[name].update(categories)
        bins.of_categories(name, self.categories[name])  # Refuses too many before they pile up.

    def add(self, other: dict[str, Any]) -> None:
        self.class_rows += other["class_rows"]
        self.missing.update(other["missing"])
        for name, categories in other["categories"].items():
            self.add_categories(name, categories)

    def as_json(self) -> dict[str, Any]:
        return {
            "class_rows": self.class_rows.tolist(),
            "missing": self.missing,
            "categories": {name: sorted(each) for name, each in self.categories.items()},
        }


class Sample(BaseModel):
    """Gives the rows that a fit in memory would sample, with the categories of all rows."""

    kind: Literal["sample"] = "sample"
    dataset: ShardedDataset
    features: list[str]
    rates: list[float]
    """By class."""

    def run(self, parts: Iterable[Part]) -> bytes:
        return self._joined(map(self._of_part, parts)).to_parquet()

    def add(self, outputs: Iterator[bytes]) -> bytes:
        sample = self._joined(map(Dataset.from_parquet, outputs))
        for name, column in sample.features.select_dtypes("category").items():
            spellings = column.cat.categories.tolist()
            same = unified(spellings)
            categories = sorted(set(spellings) - same.keys())
            sample.features[name] = pd.Categorical(column.astype(object).replace(same), categories)
        return sample.to_parquet()

    def _of_part(self, part: Part) -> Dataset:
        table, labels, first = self.dataset.read(part, dict.fromkeys(self.features, ()))
        for name, column in table.select_dtypes("category").items():
            table[name] = column.cat.remove_unused_categories()
        rows = np.flatnonzero(
            in_sample(first, len(labels), self.dataset.by_class(self.rates, labels))
        )
        return Dataset(table.take(rows), self.dataset.target(labels[rows]), first + rows)

    def _joined(self, pieces: Iterable[Dataset]) -> Dataset:
        every = list(pieces)
        features = {
            name: _column([each.features[name] for each in every]) for name in self.features
        }
        target = self.dataset.target(np.concatenate([each.target.values for each in every]))
        numbers = np.concatenate([each.groups for each in every])
        return Dataset(pd.DataFrame(features, copy=False), target, numbers)


def _column(pieces: list[pd.Series]) -> pd.Series:
    if pieces[0].dtype == np.float64:
        return pd.concat(pieces, ignore_index=True)
    as_objects = [each.cat.rename_categories(each.cat.categories.astype(object)) for each in pieces]
    joined = union_categoricals(as_objects)
    bins.of_categories(
        str(pieces[0].name), joined.categories
    )  # Refuses too many before they pile up.
    return pd.Series(joined)
