"""Run one fit: here, on a worker, or in rounds over the shards of large data."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from bdra.experiment.dataset import Dataset
from bdra.experiment.recipe import Recipe
from bdra.large import fitting
from bdra.large.dataset import Part, Reading
from bdra.large.passes import Pass
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra.reading.shards import Shard
from bdra_db import jobs, status
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_db.tasks import NewTask
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.execution.running import Running, Show
from bdra_scheduler.planning.plan import derived_name, digest
from bdra_worker import settings, shard_task, train_task

KIND = "fit"
MAX_TASK_SHARDS = 32
"""A task's output is the same size however many shards it adds up, but a lost one is redone."""


def in_memory(
    name: str, labelled: Labelled, dataset: Dataset, recipe: Recipe, seed: int, show: Show
) -> Classifier:
    spec = train_task.Spec(
        dataset=dataset.digest() if settings.broker_url() else "",
        target=labelled.labels.name,
        columns=labelled.columns,
        recipe=recipe,
        seed=seed,
    )
    classifier = _on_worker(name, spec, dataset, show) if spec.dataset else spec.train(dataset)
    return replace(
        classifier, schema=labelled.schema or classifier.schema, text_labels=labelled.text_labels
    )


def _on_worker(name: str, spec: train_task.Spec, dataset: Dataset, show: Show) -> Classifier:
    content, needs = spec.model_dump(mode="json"), spec.recipe.needs() | train_task.VERSION
    job = _job("train", name, content | {"versions": needs}, {spec.dataset: dataset.to_parquet})
    with Runner.open() as runner, runner.start(job) as running:
        task = NewTask(train_task.KIND, job.name, content, needs)
        return Classifier.from_json(running.round(0, [task], next, show))


@dataclass
class Rounds:
    """Runs each pass as a round of tasks. Asked the same again, it replays the stored totals."""

    running: Running
    show: Show
    needs: dict[str, str]
    done: int = 0
    superseded: Sequence[str] = ()
    """Fits of this table by an earlier version, whose rounds cannot be used."""

    @classmethod
    @contextlib.contextmanager
    def start(
        cls,
        verb: str,
        name: str,
        recipe: Recipe,
        about: list[object],
        processes: int | None,
        show: Show,
    ) -> Iterator["Rounds"]:
        """``about`` is all that decides which passes will be asked for."""
        needs = recipe.needs() | shard_task.VERSION
        job = _job(verb, name, {"about": about, "versions": needs}, {})
        with Runner.open(processes) as runner, runner.start(job) as running:
            yield cls(running, show, needs, superseded=_supersede(runner.db, job))

    def __call__(self, asked: Pass, parts: Sequence[Part]) -> bytes:
        total = self.running.round(self.done, self._tasks(asked, parts), asked.add, self.show)
        self.done += 1
        return total

    def _tasks(self, asked: Pass, parts: Sequence[Part]) -> Iterator[NewTask]:
        slots = self.running.slots()
        n_tasks = min(slots * math.ceil(len(parts) / MAX_TASK_SHARDS / slots), len(parts))
        for start, stop in pairwise(len(parts) * task // n_tasks for task in range(n_tasks + 1)):
            spec = shard_task.Spec(asked=asked, parts=list(parts[start:stop]))
            label = f"{self.running.job.name}: round {self.done + 1}, {asked.kind}, shards"
            yield NewTask(
                shard_task.KIND,
                f"{label} {start + 1}-{stop}",
                spec.model_dump(mode="json"),
                self.needs,
                seconds=stop - start,
            )


def identity(reading: Reading, shards: Sequence[Shard], recipe: Recipe) -> list[object]:
    files = digest([shard.model_dump() for shard in shards])
    return [reading.model_dump(mode="json"), files, recipe.model_dump(), shard_task.VERSION]


def by_shards(
    ask: Rounds, census: fitting.Census, recipe: Recipe, costs: Sequence[float]
) -> fitting.Fit:
    fit = fitting.fit(ask, census, recipe, costs)
    shard_task.cache().forget(fit.found.cache_key)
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
