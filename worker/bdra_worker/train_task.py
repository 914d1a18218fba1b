"""A task that trains one classifier on a table that came through the database."""

from collections.abc import Callable

from bdra.models import file
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker.sweep_task import load_data
from bdra_worker.training import Training

KIND = "train"
VERSION = {"classifier file": str(file.VERSION)}


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = Training.model_validate(claim.spec)
    return Completion(output=spec.run(load_data(db, spec.dataset), report).to_json().encode())
