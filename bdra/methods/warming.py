"""Compile and import what the built-in methods need, so that no result's time includes that."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from bdra.compiled import use_first
from bdra.data.target import Classes, Numbers, Target
from bdra.devices import Device
from bdra.methods import registry
from bdra.methods.method import Context, Inputs, Learner, Method, Model

_warm: set[type[Method]] = set()


def warm_up(names: Iterable[str], device: Device, *, wait: bool) -> list[str]:
    """Return the names that were left out without ``wait``, as another process compiles them."""
    left_out = []
    for name in dict.fromkeys(names):
        for kind in (registry.PREPROCESSORS.get(name), registry.MODELS.get(name)):
            if kind is None or kind in _warm or not kind.warms_up:
                continue
            if device.is_accelerator and issubclass(kind, Learner) and kind.trainer:
                continue
            if use_first(name, partial(_fit_once, kind), wait=wait):
                _warm.add(kind)
            else:
                left_out.append(name)
    return left_out


def _fit_once(kind: type[Method]) -> None:
    method = kind.check({"epochs": 1} if "epochs" in kind.model_fields else {})
    rows = np.arange(32)
    inputs = Inputs(pd.DataFrame({"a": rows // 16, "b": rows % 2, "c": rows % 3}, dtype=float))
    target: Target = Classes(rows // 16, ("no", "yes"))
    if kind.targets == (Numbers,):
        target = Numbers(target.values.astype(float))
    fitted = method.fit(inputs, target, Context(0))
    if isinstance(fitted, Model):
        fitted.predict(inputs)
