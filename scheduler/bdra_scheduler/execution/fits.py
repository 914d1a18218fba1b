"""Run one fit on a worker, or in rounds over the shards of large data."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bdra.data.dataset import Dataset
from bdra.experiment.recipe import Recipe
from bdra.large import fitting
from bdra.large.dataset import Part, Reading
from bdra.large.passes import Pass
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra.reading.source import Shard
from bdra_db import jobs, rounds, status
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_db.schema import FINAL_ROUND
from bdra_db.tasks import NewTask
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.execution.running import Running, Show
from bdra_scheduler.planning.plan import derived_name, digest
from bdra_worker import lead_task, settings, shard_cache, shard_task, train_task
from bdra_worker.training import Training

KIND = "fit"


def on_a_worker(
    name: str, labelled: Labelled, dataset: Dataset, recipe: Recipe, seed: int, show: Show
) -> Classifier:
    job = whole_job(name, labelled, dataset, recipe, seed)
    with Runner.open() as runner, runner.start(job) as running:
        running.wait(show)
        if (stored := rounds.outcome(runner.db, running.job.id)) is None:
            raise running.failure()
    return Classifier.from_json(stored)


def whole_job(name: str, labelled: Labelled, dataset: Dataset, recipe: Recipe, seed: int) -> NewJob:
    """One task, on a table that travels through the database."""
    spec = Training.of(labelled, recipe, seed, dataset.digest())
    content = spec.model_dump(mode="json")
    needs = recipe.needs() | train_task.VERSION | lead_task.VERSION
    job = _job("train", name, content | {"versions": needs}, {spec.dataset: dataset.to_parquet})
    task = NewTask(train_task.KIND, job.name, content, needs, round=FINAL_ROUND)
    return replace(job, tasks=lambda _: [task])


def detach(job: NewJob, lead: lead_task.Spec | None = None) -> None:
    """Leave a fit to the cluster. One over shards needs a task to lead it."""
    if lead:
        content, needs = lead.model_dump(mode="json"), job.spec["versions"] | lead_task.VERSION
        task = NewTask(lead_task.KIND, f"{job.name}: lead", content, needs, round=FINAL_ROUND)
        job = replace(job, tasks=lambda _: [task])
    with Runner.open() as runner, runner.start(job) as running:
        if lead:  # A client may have begun this fit without one.
            rounds.begin(runner.db, running.job.id, FINAL_ROUND, [task])
        running.tend(running.progress())


def rounds_job(verb: str, name: str, recipe: Recipe, about: list[object]) -> NewJob:
    """``about`` is all that decides which passes will be asked for."""
    return _job(verb, name, {"about": about, "versions": recipe.needs() | shard_task.VERSION}, {})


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
        job, slots = self.running.job, self.running.slots

        def tasks() -> list[NewTask]:
            return shard_task.tasks(
                job.name, self.done, asked, parts, slots(), job.spec["versions"]
            )

        total = self.running.round(self.done, tasks, asked.add, self.show)
        self.done += 1
        return total


def identity(reading: Reading, shards: Sequence[Shard], recipe: Recipe) -> list[object]:
    files = digest([shard.model_dump() for shard in shards])
    return [reading.model_dump(mode="json"), files, recipe.model_dump(), shard_task.VERSION]


def by_shards(
    ask: Rounds, census: fitting.Census, recipe: Recipe, costs: Sequence[float]
) -> fitting.Fit:
    fit = fitting.fit(ask, census, recipe, costs)
    shard_cache.of(ask.running.db, ask.running.job.id).forget(fit.found.cache_key)
    return fit


def _supersede(db: Database, new: NewJob) -> list[str]:
    """No worker of this release takes their tasks, so those are cancelled."""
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
