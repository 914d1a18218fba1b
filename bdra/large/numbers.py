"""The passes and the fit over shards that only a number has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bdra.arrays import Floats
from bdra.data import wild
from bdra.data.dataset import Dataset
from bdra.data.resampling import in_sample
from bdra.data.target import Numbers
from bdra.evaluation import promising
from bdra.evaluation.predictions import Predictions
from bdra.large import cards
from bdra.large.dataset import Part, Reading, ShardedDataset, Shards
from bdra.large.rounds import Ask, ShardedFit, pack, unpack
from bdra.large.survey import Sample
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard import number_fitting
from bdra.methods.scorecard.method import Scorecard
from bdra.methods.scorecard.number_fitting import AllCases, Scale
from bdra.methods.scorecard.points import Sums
from bdra.methods.scorecard.rows import Demands
from bdra.methods.scorecard.terms import Term
from bdra.models import held_out, making
from bdra.models.regressor import Regressor
from bdra.reading.schema.target import check_numbers
from bdra.reading.source import Shard

MOST_TESTED = 2_000_000
"""Of more rows that are held out, a sample of so many is scored."""
_QUANTILES = 1000


class _Outline(NamedTuple):
    """Of one shard's target."""

    rows: int
    unlabelled: int
    values: list[float]
    """The ends, and even steps through the rows between them."""
    ends: list[tuple[float, int]]
    """The most extreme distinct values, with their rows."""

    @classmethod
    def of(cls, labels: pd.Series) -> Self:
        values = np.sort(labels.dropna())
        distinct, counts = np.unique(values, return_counts=True)
        inner = slice(wild.MOST + 1, -wild.MOST - 1)
        ends = np.delete(distinct, inner)
        end_rows = np.delete(counts, inner)
        shown = values
        if len(values) > 2 * _QUANTILES:
            steps = values[wild.MOST : -wild.MOST : len(values) // _QUANTILES]
            shown = np.concatenate([ends, steps])
        counted = list(zip(ends.tolist(), end_rows.tolist(), strict=True))
        return cls(len(values), len(labels) - len(values), shown.tolist(), counted)

    def outside(self, limits: wild.Limits) -> Counter[float]:
        return Counter({value: n for value, n in self.ends if not limits[0] <= value <= limits[1]})


class Extremes(BaseModel):
    """Gives the outline of each shard's target."""

    kind: Literal["extremes"] = "extremes"
    reading: Reading

    def run(self, parts: Iterable[Part]) -> bytes:
        return pack([_Outline.of(self.reading.read(part.shard, {})[1]) for part in parts])

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return pack([shard for output in outputs for shard in unpack(output)[0]])


def count(ask: Ask, reading: Reading, shards: Sequence[Shard], keeps_wild: bool) -> Shards:
    found, _ = unpack(ask(Extremes(reading=reading), [Part(shard=shard) for shard in shards]))
    outlines = [_Outline(*each) for each in found]
    values = np.concatenate([each.values for each in outlines])
    name = reading.columns.target.name
    whole = (values.min(), values.max()) if len(values) else (np.nan, np.nan)
    check_numbers(name, *whole)
    tame = wild.tame_limits(values)
    tame = whole if tame == wild.NO_LIMITS else tame
    kept = whole if keeps_wild else tame
    sizes = [each.rows - each.outside(kept).total() for each in outlines]
    wild_values = sum((each.outside(tame) for each in outlines), Counter[float]())
    firsts = accumulate(sizes, initial=0)
    return Shards(
        ShardedDataset(reading=reading, n_rows=sum(sizes), kept=kept, tame=tame),
        [Part(shard=shard, first_row=first) for shard, first in zip(shards, firsts, strict=False)],
        class_rows={},
        unlabelled=sum(each.unlabelled for each in outlines),
        checks=[wild.told(name, wild_values, tame, kept=keeps_wild)] if wild_values else [],
    )


def fit(ask: Ask, shards: Shards, pipeline: Pipeline) -> tuple[Regressor, ShardedFit]:
    """Choose the card's rows on a sample, which also calibrates the ranges."""
    dataset = shards.dataset
    assert isinstance(pipeline.learner, Scorecard)
    assert dataset.tame
    names = list(dataset.reading.numeric)
    rate = number_fitting.sampling_rate(dataset.n_training, len(names))
    asked = Sample(dataset=dataset, features=names, rates=[rate])
    sample = Dataset.from_parquet(ask(asked, shards.parts))
    sample = Dataset.of(sample.features, sample.target)
    cache_key = ""

    def on_shards(scale: Scale, terms: Sequence[Term], points: Floats, with_blocks: bool) -> Sums:
        nonlocal cache_key
        chosen = cards.Terms.of(dataset, terms, sample.features, scale=scale)
        cache_key = chosen.digest
        return chosen.sums(ask, shards.parts, points, with_blocks)

    card = number_fitting.from_sample(
        sample.features,
        Numbers(sample.target.values.clip(*dataset.tame)),
        pipeline.learner,
        Demands(),
        dataset.tame,
        None if rate == 1 else AllCases(on_shards, dataset.n_training),
    )
    regressor = Regressor(
        method=pipeline.name,
        parameters=pipeline.learner.params,
        model=card,
        **dataset.reading.model_parts(card.names, sample.features),
        n_rows=dataset.n_training,
    )
    tested = held_out.numbers(pipeline, sample, seed=0)
    regressor = promising.of_a_number(
        regressor.calibrated(tested, sample), pipeline, sample, tested
    )
    return regressor, ShardedFit(card, {}, cache_key)


class Predict(BaseModel):
    """Gives the true and the predicted numbers of the rows that are held out."""

    kind: Literal["predict"] = "predict"
    dataset: ShardedDataset
    regressor: str

    def run(self, parts: Iterable[Part]) -> bytes:
        regressor = making.from_json(self.regressor)
        known = {each.name: each.categories for each in regressor.inputs}
        rate = MOST_TESTED / self.dataset.hold_out.size

        def of_part(part: Part) -> dict[str, Any]:
            features, truth, first = self.dataset.read(part, known, held_out=True)
            taken = in_sample(part.first_row - first, len(truth), rate)
            return {"truth": truth[taken], "predicted": regressor.scores(features[taken])[:, 0]}

        return _joined(list(map(of_part, parts)))

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return _joined([unpack(output)[1] for output in outputs])


def _joined(parts: list[dict[str, Any]]) -> bytes:
    return pack(**{name: np.concatenate([each[name] for each in parts]) for name in parts[0]})


def test(ask: Ask, shards: Shards, regressor: Regressor) -> Predictions:
    asked = Predict(dataset=shards.dataset, regressor=regressor.to_json())
    _, arrays = unpack(ask(asked, shards.parts))
    target = Numbers(arrays["truth"])
    predicted = arrays["predicted"]
    return Predictions.of(target, np.arange(len(target)), *target.widen(predicted, predicted))
