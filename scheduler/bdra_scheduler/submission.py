"""Store a sweep as a job, and read its plan back."""

import hashlib
import json
from collections.abc import Mapping
from functools import partial

from bdra.errors import InputError
from bdra.experiment.data import Data
from bdra_db.jobs import Job, NewJob
from bdra_scheduler import blocks, methods
from bdra_scheduler.plan import Plan
from bdra_worker import settings

KIND = "sweep"


def as_job(plan: Plan, data: Mapping[str, Data], *, accelerated: bool = False) -> NewJob:
    """``data`` may leave out what the store already has."""
    return NewJob(
        name=plan.name,
        kind=KIND,
        owner=settings.owner(),
        spec=plan.model_dump(mode="json"),
        tasks=partial(blocks.tasks, plan, accelerated=accelerated),
        series=list(plan.all_series()),
        data={digest: rows.to_parquet for digest, rows in data.items()},
    )


def plan_of(job: Job) -> Plan:
    if job.kind != KIND:
        raise InputError(f"{job.name!r} is not a sweep, so it has no results to show.")
    return Plan.model_validate(job.spec)


def with_current_versions(plan: Plan) -> Plan:
    """Mending an estimator changes its version. One that only the workers have is left alone."""
    try:
        return plan.model_copy(update={"versions": methods.versions(plan.arms)})
    except InputError:
        if settings.broker_url():
            return plan
        raise


def derived_name(verb: str, table: str, spec: object) -> str:
    """For a job that the user does not name. The same request gets the same name, and resumes."""
    return f"{verb}-{table}-{digest(spec)[:6]}"


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
