"""A pass is run on some shards by each task, and the tasks' outputs are then added up."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from bdra.data.resampling import in_sample
from bdra.data.target import Classes
from bdra.evaluation.predictions import Predictions
from bdra.large.cache import Cache
from bdra.large.cards import Sum
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.numbers import Extremes, Predict
from bdra.large.rounds import pack, unpack
from bdra.large.survey import Labels, Sample, Survey, Values
from bdra.large.tables import Count
from bdra.models import making
from bdra.models.classifier import Classifier


class Score(BaseModel):
    """Gives the confusion matrix of the rows that are held out, and some of their probabilities."""

    kind: Literal["score"] = "score"
    dataset: ShardedDataset
    classifier: str
    rates: list[float]
    """By class, the share of rows whose probabilities are given."""

    def run(self, parts: Iterable[Part]) -> bytes:
        classifier = making.from_json(self.classifier)
        assert isinstance(classifier, Classifier)
        classes = self.dataset.classes
        places = np.array([classes.index(name) for name in classifier.classes])
        known = {each.name: each.categories for each in classifier.inputs}

        def of_part(part: Part) -> dict[str, Any]:
            features, truth, first = self.dataset.read(part, known, held_out=True)
            decided, probabilities = classifier.predictions(features)
            predicted = places[decided]
            scores = np.zeros((len(truth), len(classes)), np.float32)
            scores[:, places] = probabilities
            tested = Predictions.of(
                Classes(truth, classes), np.arange(len(truth)), predicted, scores
            )
            taken = in_sample(part.first_row - first, len(truth), np.take(self.rates, truth))
            return {
                "confusion": tested.confusion().counts.astype(np.int64),
                "truth": truth[taken],
                "predicted": predicted[taken],
                "scores": scores[taken],
            }

        return _joined(map(of_part, parts))

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return _joined(unpack(output)[1] for output in outputs)


def _joined(parts: Iterable[dict[str, Any]]) -> bytes:
    confusion = 0
    samples = []
    for part in parts:
        confusion += part.pop("confusion")
        samples.append(part)
    stacked = {name: np.concatenate([each[name] for each in samples]) for name in samples[0]}
    return pack(confusion=confusion, **stacked)


Pass = Labels | Survey | Values | Count | Sample | Sum | Score | Extremes | Predict


def run(asked: Pass, parts: Iterable[Part], cache: Cache) -> bytes:
    return asked.run(parts, cache) if isinstance(asked, Count | Sum) else asked.run(parts)
