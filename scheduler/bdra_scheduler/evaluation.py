"""ADRS's error on a table: held-out predictions, gathered into one estimate."""

import contextlib
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bdra import statistics
from bdra.adrs.levels import Ints
from bdra.dataset import Dataset
from bdra.errors import InputError
from bdra_db import migrate
from bdra_db.database import Database
from bdra_db.jobs import NewJob
from bdra_scheduler import blocks, sources, store, submission, sweep
from bdra_scheduler.running import Runner, Running, Show
from bdra_scheduler.stored import Stored
from bdra_scheduler.sweep_file import DatasetEntry
from bdra_worker import settings

LEAVE_ONE_OUT_ROWS = 2000
REPEATS = 30
_INLINE_SECONDS = 6


@dataclass(frozen=True)
class Evaluation:
    classes: dict[str, int]
    """Each one's rows."""
    holdout: int
    splits: int
    confusion: Ints
    """Tested rows by true and predicted class, over all splits."""
    ci: statistics.Interval
    kept: dict[str, float]
    """The share of splits in which each feature was kept."""

    @property
    def rows(self) -> int:
        return sum(self.classes.values())

    @property
    def error(self) -> float:
        return error_of(self.confusion)

    @property
    def majority_error(self) -> float:
        return 1 - max(self.classes.values()) / self.rows


def error_of(confusion: Ints) -> float:
    return float((confusion.sum() - confusion.trace()) / confusion.sum())


def holdout_size(asked: int | None, rows: int) -> int:
    if asked and asked > rows - 2 and asked > 1:
        raise InputError(f"--holdout must leave 2 of the {rows:,} rows to train on. Lower it.")
    return asked or (1 if rows <= LEAVE_ONE_OUT_ROWS else rows // 10)


def interval(errors: Sequence[float], tested: int, rows: int) -> statistics.Interval:
    """Over random hold-outs of ``tested`` rows.

    Wilson's where the splits are too few, or too alike, to have a variance: no error at all must
    not give an interval of no width.
    """
    if len(errors) < statistics.MIN_SPLITS or len(set(errors)) == 1:
        return statistics.wilson(float(np.mean(errors)), tested)
    return statistics.interval(np.array(errors), tested / (rows - tested))


def plan(
    entry: DatasetEntry,
    dataset: Dataset,
    params: dict[str, Any],
    seed: int,
    holdout: int | None,
    repeats: int | None,
) -> sweep.Sweep:
    """An evaluation is a sweep of one method."""
    data = sources.arrange(dataset, entry, Path(), seed)
    size = holdout_size(holdout, len(data.labels))
    resampling: dict[str, Any] = {"kind": "loo"}
    if entry.test_path:
        resampling = {"repeats": 1}
    elif size > 1:
        share = size / len(data.labels)
        resampling = {"repeats": repeats or REPEATS, "test_fraction": share, "stratify": False}
    content = {
        "name": "evaluate",
        "seed": seed,
        "resampling": resampling,
        "datasets": [entry.model_dump(exclude_unset=True)],
        "models": [{"kind": "adrs", "params": params}],
    }
    planned = sweep.build(content, Path(), {entry.name: dataset})
    name = submission.derived_name("evaluate", entry.name, planned.plan.model_dump(mode="json"))
    return replace(planned, plan=planned.plan.model_copy(update={"name": name}))


def run(planned: sweep.Sweep, processes: int | None, show: Show) -> Evaluation:
    new, seconds = submission.as_job(planned.plan, planned.data), blocks.estimate(planned.plan)[1]
    with _workers(new, processes, seconds) as running:
        running.wait(show)
        return _gather(running, Stored(running.db, planned.plan, planned.plan.datasets[0]))


@contextlib.contextmanager
def _workers(new: NewJob, processes: int | None, seconds: float) -> Iterator[Running]:
    """Without a cluster, the results go to a database that is thrown away."""
    settings.check()
    if settings.broker_url():
        with store.runner().start(new) as running:
            yield running
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Database(f"sqlite:///{folder}/bdra.db")) as db,
    ):
        migrate.upgrade(db)
        runner = Runner(db, processes=processes)
        start = runner.in_this_process if seconds < _INLINE_SECONDS else runner.start
        with start(new) as running:
            yield running


def _gather(running: Running, stored: Stored) -> Evaluation:
    plan, about = stored.plan, stored.about
    [series] = plan.series(about, plan.arms[0])
    confusion, errors = np.zeros((len(about.classes),) * 2, np.int64), []
    for part in stored.tested(series):
        np.add.at(confusion, (part.truth, part.predicted), 1)
        errors.append(float(np.mean(part.truth != part.predicted)))
    if len(errors) < about.splits:
        raise running.failure()
    if plan.resampling.kind == "loo":  # Rows of one group are no independent evidence.
        size, ci = 1, statistics.wilson(error_of(confusion), about.splits)
    else:
        size = round(confusion.sum() / about.splits)
        ci = interval(errors, size, about.rows)
    kept = Counter(name for (names,) in stored.read(series, ["kept"]) for name in names or ())
    shares = {name: kept[name] / about.splits for name in about.features}
    return Evaluation(about.classes, size, about.splits, confusion, ci, shares)
