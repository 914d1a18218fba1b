"""A task that leads a fit over shards in the place of a client.

It replays the fit on the stored totals, begins the first round that has none, and is held until
that round is done. So it keeps no worker waiting, and any worker can go on with it.
"""

from collections.abc import Callable, Sequence
from itertools import count

from pydantic import BaseModel

from bdra.large import fitting
from bdra.large.dataset import Part, Reading
from bdra.large.passes import Pass
from bdra.messages import Message
from bdra.methods.pipeline import Pipeline
from bdra.reading.source import Shard
from bdra_db import rounds, workers
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import shard_task
from bdra_worker.outages import with_retries

KIND = "lead"


class LeadSpec(BaseModel):
    name: str
    reading: Reading
    shards: list[Shard]
    declared_classes: bool
    pipeline: Pipeline
    costs: dict[str, float]
    checks: list[Message] = []
    keeps_wild: bool = False


class _RoundOpenError(Exception):
    pass


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = LeadSpec.model_validate(claim.spec)
    job = claim.job_id
    numbers = count()

    def ask(asked: Pass, parts: Sequence[Part]) -> bytes:
        report(0)
        number = next(numbers)
        total = with_retries(lambda: rounds.finish(db, job, number, asked.add))
        if total is not None:
            return total
        slots = sum(worker.slots for worker in with_retries(lambda: workers.live(db))) or 1
        new = shard_task.tasks(spec.name, number, asked, parts, slots, claim.needs)
        with_retries(lambda: rounds.begin(db, job, number, new))
        raise _RoundOpenError

    try:
        shards = fitting.count_labels(
            ask, spec.reading, spec.shards, spec.declared_classes, spec.keeps_wild
        )
        trained, _ = fitting.fit(ask, shards, spec.pipeline, spec.costs)
    except _RoundOpenError:
        return Completion(held=True)
    trained = trained.reading(None, spec.checks + shards.checks, text_labels=False)
    return Completion(output=trained.to_json().encode())
