"""The scorecard over shards: its rows are chosen on a sample, and its points set from all."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bdra.arrays import Floats
from bdra.data import columns
from bdra.data.dataset import Dataset
from bdra.data.target import Classes
from bdra.large.cache import Cache, key_of
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.rounds import Ask, ShardedFit, pack, unpack
from bdra.large.survey import Sample
from bdra.methods.scorecard import fitting
from bdra.methods.scorecard.cases import Cases, ClassCases
from bdra.methods.scorecard.fitting import ClassSample, ScorecardParameters
from bdra.methods.scorecard.number_fitting import Scale
from bdra.methods.scorecard.points import Summing, Sums
from bdra.methods.scorecard.rows import Demands
from bdra.methods.scorecard.terms import Term

_UNIT = 2.0**20
"""A shard's sums are whole numbers of this part of 1, so that they add up in any order."""


class Terms(BaseModel, frozen=True):
    dataset: ShardedDataset
    terms: tuple[Term, ...]
    known: dict[str, tuple[str, ...]]
    """The features that the terms name, with their categories."""
    present: tuple[int, ...] = ()
    """The classes that the training rows have."""
    scale: Scale | None = None
    """For a number."""

    @classmethod
    def of(
        cls, dataset: ShardedDataset, terms: Sequence[Term], sample: pd.DataFrame, **target: Any
    ) -> Self:
        used = dict.fromkeys(name for term in terms for name in term.names)
        known = {name: [*getattr(sample[name].dtype, "categories", ())] for name in used}
        return cls(dataset=dataset, terms=terms, known=known, **target)

    def sums(self, ask: Ask, parts: Sequence[Part], points: Floats, with_blocks: bool) -> Sums:
        total = ask(Sum(terms=self, points=points.tolist(), with_blocks=with_blocks), parts)
        return Sums(**{name: each / _UNIT for name, each in unpack(total)[1].items()})

    @cached_property
    def digest(self) -> str:
        return key_of(self)

    def rows(self, part: Part, cache: Cache) -> tuple[pd.DataFrame, Cases]:
        part.shard.check_unchanged()
        *values, labels = cache.get(self.digest, key_of(part), lambda: self._as_numbers(part))
        features = {}
        numeric = self.dataset.reading.numeric
        for (name, categories), each in zip(self.known.items(), values, strict=True):
            features[name] = (
                each if numeric[name] else pd.Categorical.from_codes(each.astype(int), categories)
            )
        return pd.DataFrame(features, pd.RangeIndex(len(labels)), copy=False), self._cases(labels)

    def _cases(self, labels: Floats) -> Cases:
        weights = np.ones(len(labels))
        if self.scale and self.dataset.tame:
            cases = self.scale.cases(labels.clip(*self.dataset.tame), weights)
            return replace(cases, dispersion=1.0)
        return ClassCases(labels.astype(np.int64), weights, len(self.present))

    def _as_numbers(self, part: Part) -> Floats:
        """Return a row per feature, and last the labels."""
        table, labels, _ = self.dataset.read(part, self.known)
        values = np.empty((len(self.known) + 1, len(labels)))
        for row, (name, categories) in zip(values, self.known.items(), strict=False):
            if self.dataset.reading.numeric[name]:
                row[:] = table[name]
            else:
                row[:] = columns.as_codes(table[name], categories, unseen=-1)
                row[row == len(categories)] = -1
        values[-1] = labels if self.scale else np.searchsorted(self.present, labels)
        return values


class Sum(BaseModel):
    """Gives the loss and its derivatives, summed over all rows."""

    kind: Literal["sum"] = "sum"
    terms: Terms
    points: list[list[float]]
    with_blocks: bool

    def run(self, parts: Iterable[Part], cache: Cache) -> bytes:
        return _total(self._of_part(part, cache) for part in parts)

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return _total(unpack(output)[1] for output in outputs)

    def _of_part(self, part: Part, cache: Cache) -> dict[str, Floats]:
        sums = fitting.sums(
            self.terms.terms, *self.terms.rows(part, cache), np.array(self.points), self.with_blocks
        )
        return {
            name: np.rint(each * _UNIT).astype(np.int64) for name, each in sums._asdict().items()
        }


def _total(parts: Iterator[dict[str, Floats]]) -> bytes:
    total = next(parts)
    for part in parts:
        total = {name: total[name] + part[name] for name in total}
    return pack(**total)


def fit(
    ask: Ask,
    dataset: ShardedDataset,
    parts: Sequence[Part],
    class_rows: Sequence[int],
    parameters: ScorecardParameters,
) -> ShardedFit:
    """``class_rows`` counts any rows that are held out too."""
    names = list(dataset.reading.numeric)
    rates = fitting.sampling_rates(np.array(class_rows), len(names))
    sample = Dataset.from_parquet(
        ask(Sample(dataset=dataset, features=names, rates=rates.tolist()), parts)
    )
    present, labels = np.unique(sample.target.values, return_inverse=True)
    cases = ClassCases(labels, np.ones(len(labels)), len(present))
    rows = {k: class_rows[k] for k in present.tolist()}
    rarest = Classes.of_sizes({str(k): n for k, n in rows.items()}).rarest
    summed: list[Terms] = []

    def on_all_rows(terms: Sequence[Term]) -> Summing:
        summed.append(Terms.of(dataset, terms, sample.features, present=list(rows)))
        return partial(summed[0].sums, ask, parts)

    drawn = ClassSample(sample.features, cases, rates[present], rarest)
    card = fitting.from_sample(drawn, parameters, Demands(), on_all_rows)
    return ShardedFit(card, rows, summed[0].digest if summed else "")
