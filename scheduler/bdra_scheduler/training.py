"""Train a classifier: here, on a worker, or in rounds over the shards of large data."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from bdra.adrs.classifier import Classifier
from bdra.adrs.fitting import ADRSParameters
from bdra.experiment import registry
from bdra.experiment.data import Data
from bdra.large import fitting
from bdra.large.corpus import HoldOut, Part
from bdra.large.passes import Pass
from bdra.large.schema import Schema
from bdra.large.shards import Shard
from bdra_db.jobs import NewJob
from bdra_db.tasks import NewTask
from bdra_scheduler import evaluation, store, submission
from bdra_scheduler.evaluation import Evaluation
from bdra_scheduler.running import Running, Show
from bdra_worker import settings, shard_task, train_task

KIND = "fit"
MAX_TASK_SHARDS = 32
"""A task's output is the same size however many shards it adds up, but a lost one is redone."""

_ADRS_VERSION = {"adrs": registry.MODELS["adrs"].version}


def train(name: str, spec: train_task.Spec, data: Data, show: Show) -> Classifier:
    """On a table that is in memory."""
    if not settings.broker_url():
        return spec.train(data)
    content = spec.model_dump(mode="json")
    job = _job("train", name, content, {spec.dataset: data.to_parquet})
    with store.runner().start(job) as running:
        task = NewTask(train_task.KIND, job.name, content, _ADRS_VERSION)
        return Classifier.from_json(running.round(0, [task], next, show))


@dataclass
class Rounds:
    """Runs each pass as a round of tasks. Asked the same again, it replays the stored totals."""

    running: Running
    show: Show
    done: int = 0

    @classmethod
    @contextlib.contextmanager
    def start(
        cls, verb: str, name: str, about: list[object], processes: int | None, show: Show
    ) -> Iterator["Rounds"]:
        """``about`` is all that decides which passes will be asked for."""
        with store.runner(processes).start(_job(verb, name, {"about": about}, {})) as running:
            yield cls(running, show)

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
                _ADRS_VERSION | shard_task.VERSION,
                seconds=stop - start,
            )


def identity(schema: Schema, shards: Sequence[Shard], parameters: ADRSParameters) -> list[object]:
    files = submission.digest([shard.model_dump() for shard in shards])
    return [schema.model_dump(mode="json"), files, parameters.model_dump(), shard_task.VERSION]


def train_large(ask: Rounds, census: fitting.Census, parameters: ADRSParameters) -> fitting.Fit:
    fit = fitting.fit(ask, census.corpus, census.parts, parameters)
    shard_task.cache().forget(fit.binning.digest)
    return fit


def evaluate_large(
    ask: Rounds, census: fitting.Census, parameters: ADRSParameters, hold_outs: Sequence[HoldOut]
) -> tuple[Evaluation, fitting.Fit]:
    """Also gives the first hold-out's fit."""
    fits, matrices = [], []
    for hold_out in hold_outs:
        corpus = census.corpus.model_copy(update={"hold_out": hold_out})
        fits.append(train_large(ask, replace(census, corpus=corpus), parameters))
        matrices.append(fitting.confusion(ask, corpus, census.parts, fits[-1].classifier))
    size, errors = hold_outs[0].size, [evaluation.error_of(each) for each in matrices]
    ci = evaluation.interval(errors, size, census.corpus.n_rows)
    kept = Counter(name for fit in fits for name in fit.classifier.table.names)
    shares = {name: kept[name] / len(fits) for name in census.corpus.layout.features}
    confusion = np.sum(matrices, axis=0)
    return Evaluation(census.class_rows, size, len(fits), confusion, ci, shares), fits[0]


def _job(verb: str, name: str, spec: dict[str, Any], data: dict[str, Any]) -> NewJob:
    spec = spec | {"versions": _ADRS_VERSION}
    return NewJob(
        submission.derived_name(verb, name, spec), KIND, settings.owner(), spec, data=data
    )
