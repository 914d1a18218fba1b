"""A task that leads a fit over shards in the place of a client.

It replays the fit on the stored totals, begins the first round that has none, and is held until
that round is done. So it keeps no worker waiting, and any worker can go on with it.
"""

from collections.abc import Callable, Sequence
from itertools import count

from pydantic import BaseModel

from bdra.data import costs
from bdra.experiment.recipe import Recipe
from bdra.large import fitting
from bdra.large.dataset import Part, Reading
from bdra.large.passes import Pass
from bdra.reading.source import Shard
from bdra_db import rounds, workers
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import shard_task
from bdra_worker.outages import with_retries

KIND = "lead"
VERSION = {"detached fits": "1"}


class Spec(BaseModel):
    name: str
    reading: Reading
    shards: list[Shard]
    declared_classes: bool
    recipe: Recipe
    costs: dict[str, float]


class _RoundOpenError(Exception):
    pass


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec, numbers, job = Spec.model_validate(claim.spec), count(), claim.job_id

    def ask(asked: Pass, parts: Sequence[Part]) -> bytes:
        report(0)
        number = next(numbers)
        if (total := with_retries(lambda: rounds.finish(db, job, number, asked.add))) is not None:
            return total
        slots = sum(worker.slots for worker in with_retries(lambda: workers.live(db))) or 1
        new = shard_task.tasks(spec.name, number, asked, parts, slots, claim.needs)
        with_retries(lambda: rounds.begin(db, job, number, new))
        raise _RoundOpenError

    try:
        census = fitting.census(ask, spec.reading, spec.shards, spec.declared_classes)
        by_class = costs.by_class(spec.costs, census.dataset.classes)
        fit = fitting.fit(ask, census, spec.recipe, by_class)
    except _RoundOpenError:
        return Completion(held=True)
    return Completion(output=fit.classifier.to_json().encode())
