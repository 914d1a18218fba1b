"""The scorecard over shards: its rows are chosen on a sample, and its points set from all."""

from collections.abc import Sequence

import numpy as np

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.found import Found
from bdra.large.passes import Ask
from bdra.large.points import Sum, Terms, as_sums
from bdra.large.samples import Sample
from bdra.methods.scorecard import fitting
from bdra.methods.scorecard.fitting import ScorecardParameters
from bdra.methods.scorecard.loss import Cases
from bdra.methods.scorecard.points import Sums


def fit(
    ask: Ask,
    dataset: ShardedDataset,
    parts: Sequence[Part],
    class_rows: Sequence[int],
    parameters: ScorecardParameters,
) -> Found:
    """``class_rows`` counts any rows that are held out too."""
    names = list(dataset.reading.numeric)
    rates = fitting.sampling_rates(np.array(class_rows), len(names))
    sample = Dataset.from_parquet(
        ask(Sample(dataset=dataset, features=names, rates=rates.tolist()), parts)
    )
    present, labels = np.unique(sample.labels, return_inverse=True)
    draft, on_sample = fitting.draft(
        sample.features, Cases(labels, np.ones(len(labels)), len(present)), parameters
    )
    used = dict.fromkeys(name for term in draft.terms for name in term.names)
    known = {name: [*getattr(sample.features[name].dtype, "categories", ())] for name in used}
    terms = Terms(dataset=dataset, terms=draft.terms, known=known, present=present.tolist())

    def on_shards(points: Floats, with_blocks: bool) -> Sums:
        return as_sums(
            ask(Sum(terms=terms, points=points.tolist(), with_blocks=with_blocks), parts)
        )

    whole = rates.min() == 1
    card = (
        fitting.rounded(draft, on_sample)
        if whole
        else fitting.on_all_rows(draft, rates[present], on_shards)
    )
    return Found(card, terms.present, tuple(class_rows[k] for k in present), terms.digest)
