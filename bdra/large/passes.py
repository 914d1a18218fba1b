"""A pass is run on some shards by each task, and the tasks' outputs are then added up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from bdra.data.costs import decide
from bdra.data.sampling import in_sample
from bdra.large.arrays import pack, unpack
from bdra.large.cache import Cache
from bdra.large.counts import Count
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.points import Sum
from bdra.large.samples import Sample
from bdra.large.survey import Labels, Survey, Values
from bdra.models.classifier import Classifier


class Score(BaseModel):
    """Gives the confusion matrix of the rows that are held out, and some of their probabilities."""

    kind: Literal["score"] = "score"
    dataset: ShardedDataset
    classifier: str
    rates: list[float]
    """By class, the share of rows whose probabilities are given."""

    def run(self, parts: Iterable[Part]) -> bytes:
        classifier, n_classes = Classifier.from_json(self.classifier), len(self.dataset.classes)
        places = np.array([self.dataset.classes.index(name) for name in classifier.classes])
        known = {each.name: each.categories for each in classifier.fitted.inputs}

        def of_part(part: Part) -> dict[str, Any]:
            features, truth, first = self.dataset.read(part, known, held_out=True)
            probabilities = classifier.fitted.probabilities(features)
            predicted = places[decide(probabilities, classifier.costs)]
            confusion = np.zeros((n_classes, n_classes), np.int64)
            np.add.at(confusion, (truth, predicted), 1)
            taken = in_sample(part.first_row - first, len(truth), np.take(self.rates, truth))
            scores = np.zeros((taken.sum(), n_classes), np.float32)
            scores[:, places] = probabilities[taken]
            return {
                "confusion": confusion,
                "truth": truth[taken],
                "predicted": predicted[taken],
                "scores": scores,
            }

        return _joined(map(of_part, parts))

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return _joined(unpack(output)[1] for output in outputs)


def _joined(parts: Iterable[dict[str, Any]]) -> bytes:
    confusion, samples = 0, []
    for part in parts:
        confusion += part.pop("confusion")
        samples.append(part)
    stacked = {name: np.concatenate([each[name] for each in samples]) for name in samples[0]}
    return pack(confusion=confusion, **stacked)


Pass = Labels | Survey | Values | Count | Sample | Sum | Score
Ask = Callable[[Pass, Sequence[Part]], bytes]
"""Has a pass run on all these parts, somewhere, and gives the total."""


def run(asked: Pass, parts: Iterable[Part], cache: Cache) -> bytes:
    return asked.run(parts, cache) if isinstance(asked, Count | Sum) else asked.run(parts)
