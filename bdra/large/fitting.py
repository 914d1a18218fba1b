"""Lead one fit over shards. It gives the model that a fit in memory would."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from bdra.data.dataset import Dataset
from bdra.data.derived import Sources, calendar, named_apart
from bdra.data.target import MAX_CLASSES, Classes, Numbers, Target, costs_by_class
from bdra.errors import InputError
from bdra.evaluation import promising
from bdra.evaluation.predictions import Confusion, Predictions
from bdra.large import cards, numbers, tables
from bdra.large.dataset import Part, Reading, ShardedDataset, Shards
from bdra.large.passes import Score
from bdra.large.rounds import Ask, ShardedFit, unpack
from bdra.large.survey import MOST_SPELLINGS, Labels, Sample
from bdra.methods.adrs.method import ADRS
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.fitting import sampling_rates
from bdra.methods.scorecard.method import Scorecard
from bdra.models.classifier import Classifier
from bdra.models.inputs import sampling_rate
from bdra.models.making import AnyTrained
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.labelled import Labelled
from bdra.reading.numerals import is_numeral
from bdra.reading.schema import Column
from bdra.reading.schema.categories import check_classes, classes_of, is_measurement
from bdra.reading.source import Shard, Source

MAX_FEATURES = 2000
METHODS = (("none", "adrs"), ("none", "scorecard"))


def inspect(
    source: Source, target: str | int, hints: Hints, **chosen: Any
) -> tuple[Reading, Labelled]:
    """Work out how to read the shards, by the rules for a small file. Also gives the first rows."""
    head = read_labelled(source, target, hints=hints, head=True, limit=None, **chosen)
    if head.features.shape[1] > MAX_FEATURES:
        raise InputError(f"Large data may have {MAX_FEATURES:,} features. Leave out some.")
    hints = hints if head.has_header else hints.model_copy(update={"header": False})
    return Reading(columns=head.schema, hints=hints), head


def of_columns(reading: Reading, head: pd.DataFrame) -> Reading:
    """Return the reading of only these columns, with the features of their dates."""
    features = tuple(each for each in reading.columns.features if each.name in head)
    of_dates = calendar.features_of(head[Sources.of(head).dates], are_all=False)
    return Reading(
        columns=reading.columns.model_copy(update={"features": features}),
        hints=reading.hints,
        derivation=named_apart(of_dates, reading.columns.names),
    )


def count_labels(
    ask: Ask,
    reading: Reading,
    shards: Sequence[Shard],
    declared_classes: bool,
    keeps_wild: bool = False,
) -> Shards:
    """Count each shard's labelled rows. Classes may turn out to be only the start of a number."""
    name = reading.columns.target.name
    if reading.columns.target.numeric:
        return numbers.count(ask, reading, shards, keeps_wild)
    found, _ = unpack(ask(Labels(reading=reading), [Part(shard=shard) for shard in shards]))
    written: Counter[str] = Counter()
    for by_spelling, _ in found:
        written.update(by_spelling)
    spellings = classes_of(written)
    classes = sorted(set(spellings.values()))
    numerals = [each for each in classes if is_numeral(each)]
    is_mostly_numbers = 2 * len(numerals) > len(classes) and not declared_classes
    if is_mostly_numbers and is_measurement(numerals, len(numerals), written.total()):
        schema = reading.columns.model_copy(update={"target": Column(name=name, kind="numbers")})
        return numbers.count(
            ask, reading.model_copy(update={"columns": schema}), shards, keeps_wild
        )
    if len(written) > MOST_SPELLINGS:
        raise InputError(
            f"The target {name!r} has more than {MAX_CLASSES:,} values. Group them into classes, "
            "or choose another column."
        )
    class_of = {spelling: classes.index(label) for spelling, label in sorted(spellings.items())}
    sizes = [sum(n for each, n in shard.items() if each in class_of) for shard, _ in found]
    check_classes(name, classes, sum(sizes), declared_classes)
    class_rows = dict.fromkeys(classes, 0)
    for spelling, place in class_of.items():
        class_rows[classes[place]] += written[spelling]
    firsts = accumulate(sizes, initial=0)
    return Shards(
        ShardedDataset(
            reading=reading, classes=tuple(classes), class_of=class_of, n_rows=sum(sizes)
        ),
        [Part(shard=shard, first_row=first) for shard, first in zip(shards, firsts, strict=False)],
        class_rows,
        unlabelled=sum(blank for _, blank in found) + written.total() - sum(sizes),
    )


def fit(
    ask: Ask, shards: Shards, pipeline: Pipeline, costs: Mapping[str, float]
) -> tuple[AnyTrained, ShardedFit]:
    dataset = shards.dataset
    kind: type[Target] = Numbers if dataset.kept else Classes
    pipeline.check_target(kind)
    if dataset.kept:
        return numbers.fit(ask, shards, pipeline)
    by_class = costs_by_class(costs, dataset.classes)
    match pipeline.learner:
        case ADRS() as adrs:
            found = tables.fit(ask, dataset, shards.parts, adrs)
        case Scorecard() as scorecard:
            found = cards.fit(ask, dataset, shards.parts, [*shards.class_rows.values()], scorecard)
    kept = found.model.kept or []
    sample = _sample(ask, shards, kept)
    classifier = Classifier(
        method=pipeline.name,
        parameters=pipeline.learner.params,
        model=found.model,
        **dataset.reading.model_parts(kept, sample.features),
        class_rows={dataset.classes[k]: rows for k, rows in found.class_rows.items()},
        costs=tuple(by_class[k] for k in found.class_rows) if by_class else (),
    )
    target = replace(sample.classes, costs=by_class).narrowed()
    if not dataset.hold_out.size and target.names == classifier.classes and len(sample) > 1:
        classifier = promising.of_classes(
            classifier, pipeline, Dataset.of(sample.features, target), 0
        )
    return classifier, found


def test(
    ask: Ask, shards: Shards, classifier: Classifier, target: Classes
) -> tuple[Confusion, Predictions]:
    """Predict the rows that are held out. The predictions are of a sample, weighted as all."""
    dataset = shards.dataset
    expected = np.array([*shards.class_rows.values()]) * dataset.hold_out.size // dataset.n_rows
    rates = sampling_rates(expected + 1, len(expected))
    asked = Score(dataset=dataset, classifier=classifier.to_json(), rates=rates.tolist())
    _, arrays = unpack(ask(asked, shards.parts))
    confusion = Confusion(list(dataset.classes), arrays.pop("confusion"))
    return confusion, Predictions(target, **arrays, weights=1 / rates[arrays["truth"]])


def _sample(ask: Ask, shards: Shards, kept: list[str]) -> Dataset:
    """On few rows, a test of the method must choose among all the features again."""
    dataset = shards.dataset
    rate = sampling_rate(dataset.n_training)
    every = list(dataset.reading.numeric)
    names = every if rate == 1 else kept or every[:1]
    asked = Sample(dataset=dataset, features=names, rates=[rate] * len(dataset.classes))
    return Dataset.from_parquet(ask(asked, shards.parts))
