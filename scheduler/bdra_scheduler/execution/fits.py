"""Run one fit on a worker, or in rounds over the shards of large data."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bdra.large import fitting
from bdra.large.dataset import Part, Reading, Shards
from bdra.large.passes import Pass
from bdra.large.rounds import ShardedFit
from bdra.methods import registry
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.models.making import AnyTrained
from bdra.reading.source import Shard
from bdra_db import jobs, rounds, status
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_db.schema import FINAL_ROUND
from bdra_db.tasks import NewTask
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.execution.running import Running, Show
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.plan import derived_name, digest
from bdra_worker import lead_task, settings, shard_cache, shard_task, train_task

KIND = "fit"


def on_a_worker(job: NewJob, show: Show) -> AnyTrained:
    """Have the cluster run a `whole_job`, and wait for its model."""
    with Runner.open() as runner, runner.start(job) as running:
        running.wait(show)
        stored = rounds.outcome(runner.db, running.job.id)
        if stored is None:
            raise running.failure()
    return making.from_json(stored)


def whole_job(name: str, table: Arranged, pipeline: Pipeline, seed: int) -> NewJob:
    """Make a job of one task, on a table that travels through the database."""
    spec = train_task.TrainSpec(
        dataset=table.dataset.digest(),
        pipeline=pipeline,
        seed=seed,
        reading=table.labelled.schema,
        text_labels=table.labelled.text_labels,
        checks=table.checks,
    )
    content = spec.model_dump(mode="json")
    needs = registry.versions(pipeline.dependencies)
    data = {spec.dataset: table.dataset.to_parquet}
    job = _job("train", name, content | {"versions": needs}, data)
    task = NewTask(train_task.KIND, job.name, content, needs, round=FINAL_ROUND)
    return replace(job, tasks=lambda _: [task])


def detach(job: NewJob, lead: lead_task.LeadSpec | None = None) -> None:
    """Leave a fit to the cluster. One over shards needs a task to lead it."""
    if lead:
        content = lead.model_dump(mode="json")
        needs = job.spec["versions"]
        task = NewTask(lead_task.KIND, f"{job.name}: lead", content, needs, round=FINAL_ROUND)
        job = replace(job, tasks=lambda _: [task])
    with Runner.open() as runner, runner.start(job) as running:
        if lead:  # A client may have begun this fit without one.
            rounds.begin(runner.db, running.job.id, FINAL_ROUND, [task])
        running.tend(running.progress())


def rounds_job(
    verb: str,
    name: str,
    reading: Reading,
    shards: Sequence[Shard],
    pipeline: Pipeline,
    *asked: object,
) -> NewJob:
    """Make the job of a fit over shards. ``asked`` is whatever else decides its passes."""
    files = digest([shard.model_dump() for shard in shards])
    about = [
        reading.model_dump(mode="json", exclude_defaults=True),  # A new field changes no name.
        files,
        pipeline.model_dump(exclude={"metric"}),  # Only a search has one.
        shard_task.VERSION,
        *asked,
    ]
    versions = registry.versions(pipeline.dependencies) | shard_task.VERSION
    return _job(verb, name, {"about": about, "versions": versions}, {})


@dataclass
class Rounds:
    """Runs each pass as a round of tasks. Asked the same again, it replays the stored totals."""

    running: Running
    show: Show
    done: int = 0
    superseded: Sequence[str] = ()
    """Fits of this table by an earlier version, whose rounds cannot be used."""

    @classmethod
    @contextlib.contextmanager
    def start(cls, job: NewJob, processes: int | None, show: Show) -> Iterator["Rounds"]:
        with Runner.open(processes) as runner, runner.start(job, needs_client=True) as running:
            yield cls(running, show, superseded=_supersede(runner.db, job))

    def __call__(self, asked: Pass, parts: Sequence[Part]) -> bytes:
        job = self.running.job

        def tasks() -> list[NewTask]:
            return shard_task.tasks(
                job.name, self.done, asked, parts, self.running.slots(), job.spec["versions"]
            )

        total = self.running.round(self.done, tasks, asked.add, self.show)
        self.done += 1
        return total

    def fit(
        self, shards: Shards, pipeline: Pipeline, costs: Mapping[str, float]
    ) -> tuple[AnyTrained, ShardedFit]:
        trained, found = fitting.fit(self, shards, pipeline, costs)
        shard_cache.of(self.running.db, self.running.job.id).forget(found.cache_key)
        return trained, found


def _supersede(db: Database, new: NewJob) -> list[str]:
    """Cancel this table's fits that read shards in another way, and return their names."""
    names = []
    for each in status.status(db):
        if each.kind == KIND and each.name.rpartition("-")[0] == new.name.rpartition("-")[0]:
            old = jobs.get(db, each.name)
            if "about" in old.spec and shard_task.VERSION not in old.spec["about"]:
                jobs.cancel(db, old.id)
                names.append(old.name)
    return names


def _job(verb: str, name: str, spec: dict[str, Any], data: dict[str, Any]) -> NewJob:
    return NewJob(derived_name(verb, name, spec), KIND, settings.owner(), spec, data=data)
