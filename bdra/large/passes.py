"""A pass is run on some shards by each task, and the tasks' outputs are then added up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel

from bdra.large.arrays import pack, unpack
from bdra.large.cache import Cache
from bdra.large.counts import Count
from bdra.large.dataset import Part, ShardedDataset
from bdra.large.survey import Labels, Survey, Values
from bdra.models.classifier import Classifier


class Score(BaseModel):
    """Gives the confusion matrix of the rows that are held out."""

    kind: Literal["score"] = "score"
    dataset: ShardedDataset
    classifier: str

    def run(self, parts: Iterable[Part]) -> bytes:
        classifier, n_classes = Classifier.from_json(self.classifier), len(self.dataset.classes)
        places = np.array([self.dataset.classes.index(name) for name in classifier.classes])
        table, confusion = classifier.table, np.zeros((n_classes, n_classes), np.int64)
        known = {each.name: each.bins.categories for each in table.features}
        for part in parts:
            features, labels, _ = self.dataset.read(part, known, held_out=True)
            predicted = table.probabilities(table.assign(features)).argmax(axis=1)
            np.add.at(confusion, (labels, places[predicted]), 1)
        return pack(confusion=confusion)

    def add(self, outputs: Iterator[bytes]) -> bytes:
        return pack(confusion=sum(unpack(output)[1]["confusion"] for output in outputs))


Pass = Labels | Survey | Values | Count | Score
Ask = Callable[[Pass, Sequence[Part]], bytes]
"""Has a pass run on all these parts, somewhere, and gives the total."""


def run(asked: Pass, parts: Iterable[Part], cache: Cache) -> bytes:
    return asked.run(parts, cache) if isinstance(asked, Count) else asked.run(parts)
