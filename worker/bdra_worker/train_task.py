"""A task that trains one classifier on a table that came through the database."""

from collections.abc import Callable
from dataclasses import replace

from pydantic import BaseModel

from bdra.experiment.dataset import Dataset
from bdra.experiment.recipe import Recipe
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra.reading.schema import Schema
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import settings
from bdra_worker.sweep_task import load_data

KIND = "train"
VERSION = {"classifier file": str(file.VERSION)}


class Spec(BaseModel):
    dataset: str
    """Its digest."""
    target: str
    columns: tuple[str, ...]
    recipe: Recipe
    seed: int
    reading: Schema | None = None
    text_labels: bool = False

    def train(self, data: Dataset, report: Callable[[float], None] = lambda _: None) -> Classifier:
        fitted = self.recipe.fit(data, self.seed, settings.device(), report)
        plain = Classifier.of_columns(
            fitted, data.classes, self.target, self.columns, costs=data.costs
        )
        return replace(plain, schema=self.reading or plain.schema, text_labels=self.text_labels)


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = Spec.model_validate(claim.spec)
    return Completion(output=spec.train(load_data(db, spec.dataset), report).to_json().encode())
