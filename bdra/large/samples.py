"""The pass that gathers a sample of the rows: the one that a fit in memory would take."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from pydantic import BaseModel

from bdra.data.dataset import Dataset
from bdra.data.sampling import in_sample
from bdra.large.dataset import Part, ShardedDataset
from bdra.methods.adrs.bins import of_categories
from bdra.reading.schema.categories import unified


class Sample(BaseModel):
    """Gives a `Dataset`, whose columns also know the categories of the rows that were not taken."""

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
        rows = np.flatnonzero(in_sample(first, len(labels), np.take(self.rates, labels)))
        return Dataset(table.take(rows), self.dataset.classes, labels[rows], first + rows)

    def _joined(self, pieces: Iterable[Dataset]) -> Dataset:
        every = list(pieces)
        features = {
            name: _column([each.features[name] for each in every]) for name in self.features
        }
        labels, numbers = (
            np.concatenate(each)
            for each in zip(*((p.labels, p.groups) for p in every), strict=True)
        )
        return Dataset(pd.DataFrame(features, copy=False), self.dataset.classes, labels, numbers)


def _column(pieces: list[pd.Series]) -> pd.Series:
    if pieces[0].dtype == np.float64:
        return pd.concat(pieces, ignore_index=True)
    as_objects = [each.cat.rename_categories(each.cat.categories.astype(object)) for each in pieces]
    joined = union_categoricals(as_objects)
    of_categories(str(pieces[0].name), joined.categories)  # Refuses too many before they pile up.
    return pd.Series(joined)
