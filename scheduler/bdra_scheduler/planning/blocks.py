"""Divide the results that a plan still lacks into tasks of a few seconds each."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bdra.evaluation.trial import SEARCH_FOLDS
from bdra.experiment.block import trains_in_blocks
from bdra.experiment.kind import Shape
from bdra.experiment.step import Step
from bdra.methods import registry
from bdra_db.jobs import StoredIterations
from bdra_db.tasks import NewTask
from bdra_scheduler.planning.plan import DatasetProfile, Method, Plan
from bdra_worker import sweep_task

TASK_SECONDS = 2.0
BLOCK_SECONDS = 60.0
"""What a block meant for a GPU would take on a CPU, which may get it after all."""
MAX_TASK_RESULTS = 1000
MIN_BLOCKS = 4
"""Of a data set's splits, so that even a small sweep is shared out."""
_SPLIT_SECONDS = 0.002
_CELL_SECONDS = 1e-8


@dataclass(frozen=True)
class _Model:
    name: str
    step: Step
    seconds: float


@dataclass(frozen=True)
class _TaskGroup:
    """Models that share their tasks, and so one fit of the preprocessor per split."""

    data: DatasetProfile
    preprocessor_name: str
    preprocessor: Step
    models: dict[str, _Model]
    """By series."""
    at_once: bool


def tasks(plan: Plan, stored: StoredIterations, *, accelerated: bool = False) -> Iterator[NewTask]:
    """A data set's tasks come in the order of their splits, so its methods advance together.

    With ``accelerated``, networks that a GPU trains at once come in blocks large enough to fill it.
    """
    planned: set[str] = set()
    for data in plan.datasets:
        blocks = [
            _blocks(plan, group, stored) for group in _groups(plan, data, planned, accelerated)
        ]
        yield from heapq.merge(*blocks, key=lambda task: task.spec["iterations"][0])


def estimate(plan: Plan) -> tuple[int, float]:
    """The number of tasks, and their seconds on one core, if nothing is stored."""
    seconds = [task.seconds for task in tasks(plan, lambda _: set())]
    return len(seconds), sum(seconds)


def split_seconds(methods: Sequence[Method], shape: Shape) -> float:
    """One split's, on one core. Each of two processes ranks the columns once for all sizes."""
    steps = {method.preprocessor.name: method.preprocessor.steps[0] for method in methods}
    rankings = {step.kind: step for step in steps.values() if "columns" in step.params}
    once = [step for step in steps.values() if step.kind not in rankings]
    return (
        sum(_preprocessor_seconds(shape, step) for step in (*once, *[*rankings.values()] * 2))
        + sum(model_seconds(shape, each, step) for each in methods for step in each.model.steps)
        + len(steps) * (_SPLIT_SECONDS + _CELL_SECONDS * shape.rows * shape.columns)
    )


def _groups(
    plan: Plan, data: DatasetProfile, planned: set[str], accelerated: bool
) -> list[_TaskGroup]:
    """A slow model works alone. So does an imported one, whose faults must not stop the others."""
    groups: dict[tuple[str, str], _TaskGroup] = {}
    for method in plan.all_methods:
        [preprocessor] = method.preprocessor.steps
        for series, step in zip(plan.series(data, method), method.model.steps, strict=True):
            if series in planned:
                continue
            planned.add(series)
            model = _Model(method.model.name, step, model_seconds(data.shape, method, step))
            shared_with = series if model.seconds > TASK_SECONDS else step.kind * ("." in step.kind)
            at_once = accelerated and trains_in_blocks(preprocessor, step)
            if at_once and model.seconds <= TASK_SECONDS:
                shared_with = step.kind
            group = _TaskGroup(data, method.preprocessor.name, preprocessor, {}, at_once)
            groups.setdefault((method.preprocessor.name, shared_with), group).models[series] = model
    return list(groups.values())


def _blocks(plan: Plan, group: _TaskGroup, stored: StoredIterations) -> Iterator[NewTask]:
    for series, iterations in _missing(group, stored).items():
        for start in range(0, len(series), MAX_TASK_RESULTS):
            models = {key: group.models[key] for key in series[start : start + MAX_TASK_RESULTS]}
            seconds = sum(model.seconds for model in models.values()) + _SPLIT_SECONDS
            seconds += _preprocessor_seconds(group.data.shape, group.preprocessor)
            size = min(
                math.ceil((BLOCK_SECONDS if group.at_once else TASK_SECONDS) / seconds),
                math.ceil(group.data.splits / (1 if group.at_once else MIN_BLOCKS)),
                MAX_TASK_RESULTS // len(models),
            )
            for first in range(0, len(iterations), size):
                block = iterations[first : first + size]
                yield _task(plan, group, models, block, seconds * len(block))


def _missing(group: _TaskGroup, stored: StoredIterations) -> dict[tuple[str, ...], list[int]]:
    """The iterations that lack results, by the series that lack them."""
    keys = list(group.models)
    lacks = np.ones((group.data.splits, len(keys)), np.bool_)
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
    plan: Plan, group: _TaskGroup, models: dict[str, _Model], iterations: list[int], seconds: float
) -> NewTask:
    spec = sweep_task.Spec(
        dataset=group.data.digest,
        resampling=plan.resampling,
        seed=plan.seed,
        preprocessor=group.preprocessor,
        models={series: model.step for series, model in models.items()},
        iterations=iterations,
    )
    needs: dict[str, str] = {}
    for model in models.values():
        needs |= plan.needs(group.data, group.preprocessor, model.step)
    names = list(dict.fromkeys(model.name for model in models.values()))
    shown = ",".join(names[:3]) + ",..." * (len(names) > 3)
    span = f"s {iterations[0]}-{iterations[-1]}" if len(iterations) > 1 else f" {iterations[0]}"
    label = f"{plan.name}: {group.data.name}, {group.preprocessor_name}+{shown}, iteration{span}"
    return NewTask(sweep_task.KIND, label, spec.model_dump(), needs, seconds)


def _preprocessor_seconds(shape: Shape, step: Step) -> float:
    return registry.preprocessor(step.kind).seconds(step.choices()[0].params, shape)


def model_seconds(shape: Shape, method: Method, step: Step) -> float:
    [preprocessor] = method.preprocessor.steps
    choices = step.choices()
    passed = registry.preprocessor(preprocessor.kind).most_columns(preprocessor.params)
    once = registry.model(step.kind).seconds(choices[0].params, shape.cut_to(passed))
    if not (step.search or preprocessor.search):
        return once
    fold = _preprocessor_seconds(shape, preprocessor) + once * len(choices)
    return once + SEARCH_FOLDS * len(preprocessor.choices()) * fold
