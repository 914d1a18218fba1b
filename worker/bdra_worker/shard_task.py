"""A task of a fit on large data: one pass over some shards."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from pydantic import BaseModel, Field

from bdra.large import passes
from bdra.large.dataset import Part
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion, Needs, NewTask
from bdra_worker import shard_cache

KIND = "shards"
VERSION = {"large data": "4"}
MAX_SHARDS = 32
"""A task's output is the same size however many shards it adds up, but a lost one is redone."""


class ShardSpec(BaseModel):
    asked: passes.Pass = Field(discriminator="kind")
    parts: list[Part]


def tasks(
    name: str, number: int, asked: passes.Pass, parts: Sequence[Part], slots: int, needs: Needs
) -> list[NewTask]:
    """Make a round's tasks, shared evenly among so many processes."""
    n_tasks = min(slots * math.ceil(len(parts) / MAX_SHARDS / slots), len(parts))
    return [
        NewTask(
            KIND,
            f"{name}: round {number + 1}, {asked.kind}, shards {start + 1}-{stop}",
            ShardSpec(asked=asked, parts=list(parts[start:stop])).model_dump(mode="json"),
            needs,
            seconds=stop - start,
            round=number,
        )
        for start, stop in pairwise(len(parts) * task // n_tasks for task in range(n_tasks + 1))
    ]


def compute(db: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = ShardSpec.model_validate(claim.spec)

    def parts() -> Iterator[Part]:
        for done, part in enumerate(spec.parts):
            report(done / len(spec.parts))
            yield part

    return Completion(output=passes.run(spec.asked, parts(), shard_cache.of(db, claim.job_id)))
