"""Run one preprocessor and some models on a block of splits."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from bdra.compiled import one_at_a_time
from bdra.devices import Device
from bdra.evaluation.trial import Outcome, Trial
from bdra.experiment.kind import Call, Context
from bdra.experiment.step import Step
from bdra.methods import registry
from bdra.methods.inputs import Inputs


def outcomes(
    trials: Iterable[Trial],
    preprocessor: Step,
    models: Sequence[Step],
    device: Device,
    progress: Callable[[float], None],
) -> Iterator[Outcome]:
    """Split by split, and within a split model by model. ``progress`` is in outcomes to come."""
    for kind in (preprocessor.kind, *preprocessor.borrowed):
        _warm_up("preprocessor", kind, device)
    for model in models:
        _warm_up("model", model.kind, device)
    if device.is_accelerator and all(trains_in_blocks(preprocessor, model) for model in models):
        yield from _together(list(trials), preprocessor, models, device, progress)
        return
    for trial in trials:
        for model in models:
            yield trial.run(preprocessor, model, progress)


def trains_in_blocks(preprocessor: Step, model: Step) -> bool:
    return bool(registry.model(model.kind).run_block) and not (preprocessor.search or model.search)


def _together(
    trials: list[Trial],
    preprocessor: Step,
    models: Sequence[Step],
    device: Device,
    progress: Callable[[float], None],
) -> Iterator[Outcome]:
    """The block's time is divided evenly among its networks."""
    [run_block] = {registry.model(model.kind).run_block for model in models}
    assert run_block

    def of_block(share: float) -> None:
        progress(share * len(fits))

    pairs = product(trials, models)
    fits = [(trial, model, trial.call(preprocessor, model, of_block)) for trial, model in pairs]
    calls = [call for *_, call in fits if call.can_learn]
    start = time.perf_counter()
    predictions = iter(run_block(calls, device) if calls else [])
    seconds = time.perf_counter() - start
    for trial, model, call in fits:
        if call.can_learn:
            yield trial.outcome(preprocessor, next(predictions), seconds / len(calls))
        else:
            yield trial.run(preprocessor, model)


@cache
def _warm_up(role: str, kind: str, device: Device) -> None:
    """Compile and import what a method needs, so that no result's time includes that."""
    method = getattr(registry, role)(kind)
    if not method.compiles:
        return
    rows = np.arange(32)
    features = pd.DataFrame({"a": rows // 16, "b": rows % 2, "c": rows % 3}, dtype=float)
    params = method.resolve({})
    params |= {"epochs": 1} if "epochs" in params else {}
    call = Call(params, Inputs(features, features, rows // 16), Context(0, device=device))
    with one_at_a_time(kind):
        method.run(*call)
    if device.is_accelerator and method.run_block:
        method.run_block([call], device)
