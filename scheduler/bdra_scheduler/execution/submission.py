"""Store a sweep as a job, and read its plan back."""

from collections.abc import Mapping
from functools import partial

from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra_db import jobs
from bdra_db.database import Database
from bdra_db.jobs import Job, NewJob
from bdra_scheduler.planning import blocks
from bdra_scheduler.planning.plan import Plan
from bdra_worker import settings

KIND = "sweep"


def as_job(
    plan: Plan, datasets: Mapping[str, Dataset], old: Job | None, accelerated: bool
) -> NewJob:
    """``datasets`` may leave out what the store has. ``old`` is the job that has the name now."""
    owner = settings.owner()
    spec = plan.model_dump(mode="json")
    if plan.race:
        spec[jobs.SECONDS_AHEAD] = plan.race.seconds_ahead
    if old and old.kind == KIND:
        before = plan_of(old)
        # Parameters of 1 and 1.0 are equal to Python, but have other series.
        if before == plan and [*before.all_series()] == [*plan.all_series()]:
            spec = old.spec  # It may lack keys that have defaults, and is still the same job.
        if before.model_copy(update={"versions": plan.versions}) == plan:
            owner = old.owner  # Anyone may resume it, also with other versions.
    return NewJob(
        name=plan.name,
        kind=KIND,
        owner=owner,
        spec=spec,
        tasks=partial(blocks.tasks, plan, accelerated=accelerated),
        series=list(plan.all_series()),
        data={digest: dataset.to_parquet for digest, dataset in datasets.items()},
    )


def plan_of(job: Job) -> Plan:
    if job.kind != KIND:
        raise InputError(f"{job.name!r} is not a sweep, so it has no results to show.")
    return Plan.model_validate(job.spec)


def stored_plan(db: Database, name: str) -> Plan | None:
    job = jobs.find(db, name)
    return plan_of(job) if job and job.kind == KIND else None
