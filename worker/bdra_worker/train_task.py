"""A task that trains one model on a table that came through the database."""

from collections.abc import Callable

from pydantic import BaseModel

from bdra.evaluation import promising
from bdra.messages import Message
from bdra.methods.pipeline import Pipeline
from bdra.reading.schema import Schema
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import shared_device
from bdra_worker.sweep_task import load_data

KIND = "train"


class TrainSpec(BaseModel):
    dataset: str
    """Its digest."""
    pipeline: Pipeline
    seed: int
    reading: Schema
    text_labels: bool
    checks: list[Message] = []


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = TrainSpec.model_validate(claim.spec)
    data = load_data(db, spec.dataset)
    fitted = promising.fit(
        spec.pipeline, data, seed=spec.seed, device=shared_device.device(), progress=report
    )
    trained = fitted.reading(spec.reading, spec.checks, text_labels=spec.text_labels)
    return Completion(output=trained.to_json().encode())
