"""One classifier's training, as a task is given it. Without a cluster, the client runs it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

from pydantic import BaseModel

from bdra.data.dataset import Dataset
from bdra.experiment.recipe import Recipe
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra.reading.schema import Schema
from bdra_worker import settings


class Training(BaseModel):
    dataset: str
    """Its digest."""
    target: str
    columns: tuple[str, ...]
    recipe: Recipe
    seed: int
    reading: Schema | None = None
    text_labels: bool = False

    @classmethod
    def of(cls, labelled: Labelled, recipe: Recipe, seed: int, digest: str = "") -> Self:
        return cls(
            dataset=digest,
            target=labelled.labels.name,
            columns=labelled.columns,
            recipe=recipe,
            seed=seed,
            reading=labelled.schema,
            text_labels=labelled.text_labels,
        )

    def run(self, data: Dataset, report: Callable[[float], None] = lambda _: None) -> Classifier:
        fitted = self.recipe.fit(data, self.seed, settings.device(), report)
        plain = Classifier.of_columns(
            fitted, data.classes, self.target, self.columns, costs=data.costs
        )
        return replace(plain, schema=self.reading or plain.schema, text_labels=self.text_labels)
