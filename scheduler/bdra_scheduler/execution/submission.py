"""Store a sweep as a job, and read its plan back."""

from collections.abc import Mapping
from functools import partial

from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra_db import jobs
from bdra_db.database import Database
from bdra_db.jobs import Job, NewJob
from bdra_scheduler.planning import blocks
from bdra_scheduler.planning.plan import Plan, digest
from bdra_worker import settings

KIND = "sweep"


def as_job(
    plan: Plan, datasets: Mapping[str, Dataset], old: Job | None, accelerated: bool
) -> NewJob:
    """``datasets`` may leave out what the store has. ``old`` is the job that has the name now."""
    owner, spec = settings.owner(), plan.to_json()
    if old and old.kind == KIND:
        # It is the same job in an earlier release's form, and its owner's with other versions.
        before = plan_of(old)
        if _written(before) == _written(plan):
            spec = old.spec
        if before.model_copy(update={"versions": plan.versions}) == plan:
            owner = old.owner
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
    return Plan.from_json(job.spec)


def stored_plan(db: Database, name: str) -> Plan | None:
    job = jobs.find(db, name)
    return plan_of(job) if job and job.kind == KIND else None


def _written(plan: Plan) -> str:
    """Unlike ``==``, it tells 1 from 1.0 and from true, as a result's key does."""
    return digest([plan.to_json(), list(plan.all_series())])
