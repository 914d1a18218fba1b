"""Divide the results that a plan still lacks into tasks of a few seconds each."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from bdra.data.dataset import Shape
from bdra.devices import Trainer
from bdra.evaluation.trial import SEARCH_FOLDS
from bdra.methods.method import Preprocessor
from bdra.methods.pipeline import Pipeline
from bdra.methods.selectors import Selector
from bdra_db.jobs import StoredIterations
from bdra_db.tasks import NewTask
from bdra_scheduler.planning.plan import Candidate, DatasetProfile, Plan, Rung
from bdra_worker import settings, sweep_task

TASK_SECONDS = 2.0
BLOCK_SECONDS = 60.0
"""What a task that shares a GPU's launches would take on a CPU, which may get it after all."""
_BLOCK_CELLS = 500_000_000
"""The most that a task holds for a GPU, at 4 bytes each."""
MAX_TASK_RESULTS = 1000
MIN_BLOCKS = 4
"""Of a data set's splits, so that even a small sweep is shared out."""
_SPLIT_SECONDS = 0.002
_CELL_SECONDS = 1e-8
_TERM_SECONDS = 5e-7
"""Each of two processes finds a text's terms."""


@dataclass(frozen=True)
class _Series:
    model_name: str
    pipeline: Pipeline
    seconds: float
    """Of its learner, on one split."""


@dataclass(frozen=True)
class _TaskGroup:
    """Series that share their tasks, and so one fit of the preprocessor per split."""

    data: DatasetProfile
    rung: Rung
    preprocessor_name: str
    trainer: Trainer | None
    """What trains a whole task's networks together on an accelerator."""
    series: dict[str, _Series] = field(default_factory=dict)


def tasks(plan: Plan, stored: StoredIterations, *, accelerated: bool = False) -> Iterator[NewTask]:
    """Yield each data set's tasks in the order of their splits, so its methods advance together.

    With ``accelerated``, networks that a GPU trains at once come in blocks large enough to fill it.
    """
    planned: set[str] = set()
    for data in plan.datasets:
        blocks = [
            _blocks(plan, group, stored) for group in _groups(plan, data, planned, accelerated)
        ]
        yield from heapq.merge(*blocks, key=lambda task: task.spec["iterations"][0])


def estimate(plan: Plan) -> tuple[int, float]:
    """Return the number of tasks, and their seconds on one core, if nothing is stored."""
    seconds = [task.seconds for task in tasks(plan, lambda _: set())]
    return len(seconds), sum(seconds)


def split_seconds(methods: Sequence[Candidate], shape: Shape) -> float:
    """Estimate one split's time on one core."""
    by_name = {method.preprocessor.name: method.pipeline for method in methods}
    preprocessors = [_first_choice(each).preprocessor for each in by_name.values()]
    # Each of two processes ranks the columns once, for all sizes.
    rankings = {each.kind: each for each in preprocessors if _is_cut(each)}
    fitted = [each for each in preprocessors if each.kind not in rankings]
    fitted += [*rankings.values(), *rankings.values()]
    return (
        sum(each.seconds(shape) for each in fitted)
        + sum(learner_seconds(each, shape) for method in methods for each in method.pipelines)
        + len(preprocessors) * (_SPLIT_SECONDS + _CELL_SECONDS * shape.rows * shape.columns)
        + min(len(methods), 2) * _TERM_SECONDS * shape.rows * shape.terms
    )


def learner_seconds(pipeline: Pipeline, shape: Shape) -> float:
    """Estimate the time of the learner's fit, with that of any search."""
    first = _first_choice(pipeline)
    once = first.learner.seconds(shape.cut_to(pipeline.preprocessor.most_columns))
    if not pipeline.search:
        return once
    preprocessors = math.prod(map(len, pipeline.searched("preprocessor").values()))
    learners = math.prod(map(len, pipeline.searched("model").values()))
    fold = first.preprocessor.seconds(shape) + once * learners
    return once + SEARCH_FOLDS * preprocessors * fold


def _is_cut(preprocessor: Preprocessor) -> bool:
    """Tell whether it is a ranking, cut at another number of columns than its default."""
    return isinstance(preprocessor, Selector) and "columns" in preprocessor.spec()["params"]


def _first_choice(pipeline: Pipeline) -> Pipeline:
    if not pipeline.search:
        return pipeline
    return pipeline.choose({name: values[0] for name, values in pipeline.search.items()})


def _groups(
    plan: Plan, data: DatasetProfile, planned: set[str], accelerated: bool
) -> list[_TaskGroup]:
    groups: dict[tuple[str, str], _TaskGroup] = {}
    rung = plan.race.rung if plan.race else Rung(splits=data.splits)
    for method in plan.entrants:
        for key, pipeline in zip(plan.series(data, method), method.pipelines, strict=True):
            if key in planned:
                continue
            planned.add(key)
            seconds = learner_seconds(pipeline, rung.shape(data))
            trainer = pipeline.learner.trainer if accelerated else None
            if seconds > TASK_SECONDS:
                company = key  # A slow one works alone.
            elif trainer or "." in pipeline.learner.kind:
                company = pipeline.learner.kind  # An imported one's faults must not stop others.
            else:
                company = ""
            name = method.preprocessor.name
            group = groups.setdefault((name, company), _TaskGroup(data, rung, name, trainer))
            group.series[key] = _Series(method.model.name, pipeline, seconds)
    if plan.race:  # A rung lasts until its last task ends, so the long ones start first.
        return sorted(groups.values(), key=_split_seconds, reverse=True)
    return list(groups.values())


def _split_seconds(group: _TaskGroup) -> float:
    first = next(iter(group.series.values())).pipeline
    preprocessing = first.preprocessor.seconds(group.rung.shape(group.data))
    return preprocessing + sum(each.seconds for each in group.series.values())


def _blocks(plan: Plan, group: _TaskGroup, stored: StoredIterations) -> Iterator[NewTask]:
    for keys, iterations in _missing(group, stored).items():
        for start in range(0, len(keys), MAX_TASK_RESULTS):
            series = {key: group.series[key] for key in keys[start : start + MAX_TASK_RESULTS]}
            preprocessor = _first_choice(series[keys[start]].pipeline).preprocessor
            preparing = _SPLIT_SECONDS + preprocessor.seconds(group.rung.shape(group.data))
            seconds = preparing + sum(each.seconds for each in series.values())
            size = min(_splits_per_task(group, preparing, seconds), MAX_TASK_RESULTS // len(series))
            for first in range(0, len(iterations), size):
                block = iterations[first : first + size]
                yield _task(plan, group, series, block, seconds * len(block))


def _splits_per_task(group: _TaskGroup, preparing: float, seconds: float) -> int:
    """Take one split's seconds on a CPU: those before the learners, and all of them."""
    shared_out = math.ceil(group.rung.splits / MIN_BLOCKS)
    if group.trainer is None:
        return min(math.ceil(TASK_SECONDS / seconds), shared_out)
    shape = group.rung.shape(group.data)
    cells = max(shape.rows * shape.width, 1) * sum(map(_copies, group.series.values()))
    fitting = max(int(_BLOCK_CELLS / cells), 1)
    if group.trainer.mixes_tasks:
        # The device joins tasks, so they are as short as keeps every core preparing one.
        quick = math.ceil(min(BLOCK_SECONDS / seconds, TASK_SECONDS / preparing))
        return min(quick, shared_out, fitting)
    in_time = max(int(settings.task_seconds() / 2 / seconds), 1)
    return min(in_time, fitting)


def _copies(series: _Series) -> int:
    """Count the copies of a split's rows that wait for the device, at most."""
    search = series.pipeline.search
    return 1 + SEARCH_FOLDS * math.prod(map(len, search.values())) if search else 1


def _missing(group: _TaskGroup, stored: StoredIterations) -> dict[tuple[str, ...], list[int]]:
    """Return the iterations that lack results, by the series that lack them."""
    keys = list(group.series)
    lacks = np.ones((group.rung.splits, len(keys)), np.bool_)
    for column, series in enumerate(keys):
        lacks[[i for i in stored(series) if i < len(lacks)], column] = False
    by_pattern = defaultdict(list)
    for iteration in np.flatnonzero(lacks.any(axis=1)).tolist():
        by_pattern[lacks[iteration].tobytes()].append(iteration)
    return {
        tuple(key for key, lacking in zip(keys, pattern, strict=True) if lacking): iterations
        for pattern, iterations in by_pattern.items()
    }


def _task(
    plan: Plan, group: _TaskGroup, series: dict[str, _Series], iterations: list[int], seconds: float
) -> NewTask:
    spec = sweep_task.SweepSpec(
        dataset=group.data.digest,
        resampling=plan.resampling,
        seed=plan.seed,
        pipelines={key: each.pipeline for key, each in series.items()},
        iterations=iterations,
        rows=group.rung.rows,
    )
    needs: dict[str, str] = {}
    for each in series.values():
        needs |= plan.needs(each.pipeline)
    names = list(dict.fromkeys(each.model_name for each in series.values()))
    models = ",".join(names if len(names) <= 3 else [*names[:3], "..."])
    span = f"s {iterations[0]}-{iterations[-1]}" if len(iterations) > 1 else f" {iterations[0]}"
    data = f"{group.rung.rows:,} rows of {group.data.name}" if group.rung.rows else group.data.name
    label = f"{plan.name}: {data}, {group.preprocessor_name}+{models}, iteration{span}"
    return NewTask(sweep_task.KIND, label, spec.model_dump(), needs, seconds)
