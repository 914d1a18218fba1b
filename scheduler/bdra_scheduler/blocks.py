"""Divide the results that a plan still lacks into tasks of a few seconds each."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bdra.experiment import registry
from bdra.experiment.block import trains_in_blocks
from bdra.experiment.step import Step
from bdra.experiment.trial import SEARCH_FOLDS
from bdra_db.jobs import Stored
from bdra_db.tasks import NewTask
from bdra_scheduler.plan import Arm, Plan, PlannedData
from bdra_worker import sweep_task

TASK_SECONDS = 2.0
BLOCK_SECONDS = 60.0
"""What a block meant for a GPU would take on a CPU, which may get it after all."""
MAX_TASK_RESULTS = 1000
MIN_BLOCKS = 4
"""Of a data set's splits, so that even a small sweep is shared out."""
_SPLIT_SECONDS = 0.002


@dataclass(frozen=True)
class _Model:
    name: str
    step: Step
    seconds: float


@dataclass(frozen=True)
class _Team:
    """Models that share their tasks, and so one fit of the preprocessor per split."""

    data: PlannedData
    preprocessor_name: str
    preprocessor: Step
    models: dict[str, _Model]
    """By series."""
    at_once: bool


def tasks(plan: Plan, stored: Stored, *, accelerated: bool = False) -> Iterator[NewTask]:
    """A data set's tasks come in the order of their splits, so its methods advance together.

    With ``accelerated``, networks that a GPU trains at once come in blocks large enough to fill it.
    """
    planned: set[str] = set()
    for data in plan.datasets:
        blocks = [_blocks(plan, team, stored) for team in _teams(plan, data, planned, accelerated)]
        yield from heapq.merge(*blocks, key=lambda task: task.spec["iterations"][0])


def estimate(plan: Plan) -> tuple[int, float]:
    """The number of tasks, and their seconds on one core, if nothing is stored."""
    seconds = [task.seconds for task in tasks(plan, lambda _: set())]
    return len(seconds), sum(seconds)


def _teams(plan: Plan, data: PlannedData, planned: set[str], accelerated: bool) -> list[_Team]:
    """A slow model works alone. So does an imported one, whose faults must not stop the others."""
    teams: dict[tuple[str, str], _Team] = {}
    for arm in plan.arms:
        [preprocessor] = arm.preprocessor.steps
        for series, step in zip(plan.series(data, arm), arm.model.steps, strict=True):
            if series in planned:
                continue
            planned.add(series)
            model = _Model(arm.model.name, step, _model_seconds(data, arm, step))
            company = series if model.seconds > TASK_SECONDS else step.kind * ("." in step.kind)
            at_once = accelerated and trains_in_blocks(preprocessor, step)
            if at_once and model.seconds <= TASK_SECONDS:
                company = step.kind
            team = _Team(data, arm.preprocessor.name, preprocessor, {}, at_once)
            teams.setdefault((arm.preprocessor.name, company), team).models[series] = model
    return list(teams.values())


def _blocks(plan: Plan, team: _Team, stored: Stored) -> Iterator[NewTask]:
    for series, iterations in _missing(team, stored).items():
        for start in range(0, len(series), MAX_TASK_RESULTS):
            models = {key: team.models[key] for key in series[start : start + MAX_TASK_RESULTS]}
            seconds = sum(model.seconds for model in models.values()) + _SPLIT_SECONDS
            seconds += _preprocessor_seconds(team.data, team.preprocessor)
            size = min(
                math.ceil((BLOCK_SECONDS if team.at_once else TASK_SECONDS) / seconds),
                math.ceil(team.data.splits / (1 if team.at_once else MIN_BLOCKS)),
                MAX_TASK_RESULTS // len(models),
            )
            for first in range(0, len(iterations), size):
                block = iterations[first : first + size]
                yield _task(plan, team, models, block, seconds * len(block))


def _missing(team: _Team, stored: Stored) -> dict[tuple[str, ...], list[int]]:
    """The iterations that lack results, by the series that lack them."""
    keys = list(team.models)
    lacks = np.ones((team.data.splits, len(keys)), np.bool_)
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
    plan: Plan, team: _Team, models: dict[str, _Model], iterations: list[int], seconds: float
) -> NewTask:
    spec = sweep_task.Spec(
        dataset=team.data.digest,
        resampling=plan.resampling,
        seed=plan.seed,
        preprocessor=team.preprocessor,
        models={series: model.step for series, model in models.items()},
        iterations=iterations,
    )
    needs: dict[str, str] = {}
    for model in models.values():
        needs |= plan.needs(team.preprocessor, model.step)
    names = list(dict.fromkeys(model.name for model in models.values()))
    shown = ",".join(names[:3]) + ",..." * (len(names) > 3)
    span = f"s {iterations[0]}-{iterations[-1]}" if len(iterations) > 1 else f" {iterations[0]}"
    label = f"{plan.name}: {team.data.name}, {team.preprocessor_name}+{shown}, iteration{span}"
    return NewTask(sweep_task.KIND, label, spec.model_dump(), needs, seconds)


def _preprocessor_seconds(data: PlannedData, step: Step) -> float:
    return registry.preprocessor(step.kind).seconds(step.choices()[0].params, data.shape)


def _model_seconds(data: PlannedData, arm: Arm, step: Step) -> float:
    [preprocessor] = arm.preprocessor.steps
    choices = step.choices()
    once = registry.model(step.kind).seconds(choices[0].params, data.shape)
    if not (step.search or preprocessor.search):
        return once
    fold = _preprocessor_seconds(data, preprocessor) + once * len(choices)
    return once + SEARCH_FOLDS * len(preprocessor.choices()) * fold
