"""A task of a fit on large data: one pass over some shards."""

from collections.abc import Callable, Iterator

import platformdirs
from pydantic import BaseModel, Field

from bdra.large import passes
from bdra.large.cache import Cache
from bdra.large.dataset import Part
from bdra_db.database import Database
from bdra_db.tasks import Claim, Completion
from bdra_worker import settings

KIND = "shards"
VERSION = {"large data": "3"}


class Spec(BaseModel):
    asked: passes.Pass = Field(discriminator="kind")
    parts: list[Part]


def compute(_: Database, claim: Claim, report: Callable[[float], None]) -> Completion:
    spec = Spec.model_validate(claim.spec)

    def parts() -> Iterator[Part]:
        for done, part in enumerate(spec.parts):
            report(done / len(spec.parts))
            yield part

    return Completion(output=passes.run(spec.asked, parts(), cache()))


def cache() -> Cache:
    return Cache(platformdirs.user_cache_path("bdra") / "shards", settings.cache_bytes())
