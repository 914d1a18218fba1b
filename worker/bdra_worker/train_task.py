"""A task that trains one classifier on a table that came through the database."""

from collections.abc import Callable

from pydantic import BaseModel

from bdra.adrs.fitting import ADRSParameters, fit_table
from bdra.experiment.dataset import Dataset
from bdra.models.classifier import Classifier
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker.sweep_task import load_data

KIND = "train"


class Spec(BaseModel):
    dataset: str
    """Its digest."""
    target: str
    columns: tuple[str, ...]
    parameters: ADRSParameters

    def train(self, data: Dataset) -> Classifier:
        table = fit_table(data.features, data.labels, self.parameters)
        return Classifier.of_columns(
            table, data.classes, self.target, self.columns, self.parameters
        )


def compute(db: Database, claim: Claim, _: Callable[[float], None]) -> Completion:
    spec = Spec.model_validate(claim.spec)
    return Completion(output=spec.train(load_data(db, spec.dataset)).to_json().encode())
