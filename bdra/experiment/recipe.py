"""One method, as `--method` names it, and its fit on all of a data set's rows."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, Self

from pydantic import BaseModel

from bdra.data.dataset import Dataset
from bdra.data.resampling import random_state
from bdra.devices import CPU, INSTALL_TORCH, Device, has_torch
from bdra.errors import InputError, at
from bdra.experiment import baselines
from bdra.experiment.kind import Call, Context, Kind, Params
from bdra.experiment.step import Step, spell
from bdra.methods import registry
from bdra.methods.inputs import Inputs
from bdra.models.fitted import Fitted
from bdra.models.inputs import inputs_of
from bdra.models.layered import Shares

_PART = r"\s*([\w.-]+)\s*(?:\[(.*?)\])?\s*"
_METHOD = re.compile(rf"(?:{_PART}\+)?{_PART}")
_NEXT_SETTING = re.compile(r",(?=\s*\w+\s*=)")


class Recipe(BaseModel, frozen=True):
    name: str
    preprocessor: Step
    model: Step

    @classmethod
    def parse(cls, method: str, flags: Mapping[str, Params] | None = None) -> Self:
        """From ``pca[energy=0.8]+ann`` and the like. ``flags`` are more parameters, by kind."""
        if not (parts := _METHOD.fullmatch(method)):
            raise InputError(
                f"{method!r} is no method. Write a model, or PREPROCESSOR+MODEL, with any settings "
                "in brackets: scorecard, pca+ann or forest[trees=200]."
            )
        with at(f"The method {method!r}"):
            first, preprocessor = _step(
                parts[1] or "none", parts[2], registry.preprocessor, flags or {}
            )
            second, model = _step(parts[3], parts[4], registry.model, flags or {})
        return cls(name=f"{first}+{second}", preprocessor=preprocessor, model=model)

    @property
    def kinds(self) -> tuple[str, str]:
        return self.preprocessor.kind, self.model.kind

    @property
    def imported(self) -> list[str]:
        return [kind for kind in self.kinds if "." in kind]

    def needs(self) -> dict[str, str]:
        first, second = self.kinds
        found: dict[str, str] = {}
        for name in (first, *self.preprocessor.borrowed):
            found |= registry.needs(name, registry.preprocessor(name))
        return found | registry.needs(second, registry.model(second))

    def fit(
        self,
        data: Dataset,
        seed: int,
        device: Device = CPU,
        progress: Callable[[float], None] = lambda _: None,
    ) -> Fitted:
        """By the code that a split runs, so that what was measured is what is saved."""
        if self.model.kind == "mlp" and not has_torch():
            raise InputError(f"The model mlp needs torch. {INSTALL_TORCH}")
        context = Context(random_state(seed, 0), device=device, progress=progress)
        inputs = Inputs(data.features, data.features[:1], data.labels, data.cases)
        reduced = registry.preprocessor(self.preprocessor.kind).run(
            self.preprocessor.params, inputs, context
        )
        call = Call(self.model.params, reduced.inputs, context)
        predicted = (registry.model(self.model.kind) if call.can_learn else baselines.MAJORITY).run(
            *call
        )
        if predicted.diverged:
            raise InputError("The network diverged, so there is no model. Lower its learning_rate.")
        assert predicted.model
        model, steps = predicted.model(), reduced.steps()
        names = data.features.columns.tolist() if reduced.kept is None else reduced.kept
        if isinstance(model, Shares):
            names, steps = [], []
        elif predicted.kept is not None and not steps:
            names = predicted.kept
        known = inputs_of(data.features, names)
        return Fitted(self.name, self.model.params, model, known, data.class_rows, (*steps,))


def _step(
    name: str, settings: str | None, find: Callable[[str], Kind[Any]], flags: Mapping[str, Params]
) -> tuple[str, Step]:
    kind = name if "." in name else name.lower()
    own = dict(map(_setting, _NEXT_SETTING.split(settings))) if settings else {}
    params = find(kind).resolve(flags.get(kind, {}) | own)
    return kind + f"[{spell(own)}]" * bool(own), Step(kind=kind, params=params)


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise InputError(f"a setting is written as name=value, not {text!r}.")
    try:
        return key, json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except ValueError:
        return key, value
