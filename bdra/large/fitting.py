"""Lead one fit over shards. It gives the classifier that a fit in memory would."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bdra.arrays import Floats, Floats32, Ints
from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra.experiment.recipe import Recipe
from bdra.large import cards, tables
from bdra.large.arrays import unpack
from bdra.large.dataset import Part, Reading, ShardedDataset
from bdra.large.found import Found
from bdra.large.passes import Ask, Score
from bdra.large.samples import Sample
from bdra.large.survey import Labels
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.scorecard.fitting import ScorecardParameters, sampling_rates
from bdra.models import drift
from bdra.models.classifier import Classifier
from bdra.models.fitted import Fitted
from bdra.models.inputs import Input
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.labelled import Labelled
from bdra.reading.schema.categories import check_classes, classes_of
from bdra.reading.schema.inference import Columns
from bdra.reading.source import Shard, Source

MAX_FEATURES = 2000
METHODS = (("none", "adrs"), ("none", "scorecard"))


@dataclass(frozen=True)
class Census:
    dataset: ShardedDataset
    parts: list[Part]
    class_rows: dict[str, int]
    unlabelled: int


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    found: Found


@dataclass(frozen=True)
class Tested:
    """The rows that were held out."""

    confusion: Ints
    truth: Ints
    predicted: Ints
    scores: Floats32
    weights: Floats
    """These four are of a sample, in which each row stands for so many."""


def inspect(
    source: Source, target: str | int, hints: Hints, **chosen: Columns
) -> tuple[Reading, Labelled]:
    """How to read the shards, and the first rows. The rules are those for a small file."""
    head = read_labelled(source, target, hints=hints, head=True, **chosen)
    if head.features.shape[1] > MAX_FEATURES:
        raise InputError(f"Large data may have {MAX_FEATURES:,} features. Leave out some.")
    hints = hints if head.has_header else hints.model_copy(update={"header": False})
    return Reading(columns=head.schema, hints=hints), head


def census(ask: Ask, reading: Reading, shards: Sequence[Shard], declared_classes: bool) -> Census:
    found, _ = unpack(ask(Labels(reading=reading), [Part(shard=shard) for shard in shards]))
    written: Counter[str] = Counter()
    for by_spelling, _ in found:
        written.update(by_spelling)
    spellings = classes_of(written)
    classes = sorted(set(spellings.values()))
    class_of = {spelling: classes.index(name) for spelling, name in sorted(spellings.items())}
    sizes = [sum(n for each, n in shard.items() if each in class_of) for shard, _ in found]
    check_classes(reading.columns.target.name, classes, sum(sizes), declared_classes)
    class_rows = dict.fromkeys(classes, 0)
    for spelling, place in class_of.items():
        class_rows[classes[place]] += written[spelling]
    firsts = accumulate(sizes, initial=0)
    return Census(
        ShardedDataset(
            reading=reading, classes=tuple(classes), class_of=class_of, n_rows=sum(sizes)
        ),
        [Part(shard=shard, first_row=first) for shard, first in zip(shards, firsts, strict=False)],
        class_rows,
        unlabelled=sum(blank for _, blank in found) + written.total() - sum(sizes),
    )


def fit(ask: Ask, census: Census, recipe: Recipe, costs: Sequence[float] = ()) -> Fit:
    dataset, parts, params = census.dataset, census.parts, recipe.model.params
    if recipe.model.kind == "adrs":
        found = tables.fit(ask, dataset, parts, ADRSParameters(**params))
    else:
        found = cards.fit(
            ask, dataset, parts, [*census.class_rows.values()], ScorecardParameters(**params)
        )
    inputs = _inputs(ask, census, found.model.names)
    fitted = Fitted(recipe.name, params, found.model, inputs, found.class_rows)
    classes = tuple(dataset.classes[k] for k in found.present)
    own_costs = tuple(costs[k] for k in found.present if costs)
    return Fit(Classifier(fitted, classes, dataset.reading.columns, costs=own_costs), found)


def test(ask: Ask, census: Census, classifier: Classifier) -> Tested:
    dataset = census.dataset
    expected = np.array([*census.class_rows.values()]) * dataset.hold_out.size // dataset.n_rows
    rates = sampling_rates(expected + 1, len(expected))
    asked = Score(dataset=dataset, classifier=classifier.to_json(), rates=rates.tolist())
    _, arrays = unpack(ask(asked, census.parts))
    return Tested(**arrays, weights=1 / rates[arrays["truth"]])


def _inputs(ask: Ask, census: Census, names: list[str]) -> tuple[Input, ...]:
    if not names:
        return ()
    dataset = census.dataset
    rates = [drift.sampling_rate(dataset.n_training)] * len(dataset.classes)
    sample = Dataset.from_parquet(
        ask(Sample(dataset=dataset, features=names, rates=rates), census.parts)
    )
    return tuple(
        Input.of(column, [*getattr(column.dtype, "categories", ())])
        for _, column in sample.features.items()
    )
