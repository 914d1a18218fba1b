"""A preprocessor in front of a learner: what `train` fits, and what a series of results is of."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Self

from pydantic import BaseModel, PlainSerializer, PlainValidator

from bdra.data.rules import ColumnRules
from bdra.data.target import Target
from bdra.errors import InputError, at
from bdra.methods import registry
from bdra.methods.baselines import Majority, Unreduced
from bdra.methods.method import (
    Context,
    Fit,
    Inputs,
    Learner,
    Method,
    Model,
    Params,
    Preprocessor,
    Transform,
    spell,
)
from bdra.methods.registry import Role

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_PART = rf'\s*([\w.-]+)\s*(?:\[((?:{_QUOTED}|[^"])*?)\])?\s*'
_METHOD = re.compile(rf"(?:{_PART}\+)?{_PART}")
_SETTING = re.compile(rf"(?:{_QUOTED}|[^,]|,(?!\s*\w+\s*=))+")


def _from_spec(make: Callable[..., Method]) -> PlainValidator:
    return PlainValidator(lambda given: given if isinstance(given, Method) else make(**given))


_AS_SPEC = PlainSerializer(lambda method: method.spec())


class Pipeline(BaseModel, frozen=True, defer_build=True):
    name: str = ""
    """As a comparison or ``--method`` names it, such as ``pca[energy=0.8]+ann``."""
    preprocessor: Annotated[Preprocessor, _from_spec(registry.preprocessor), _AS_SPEC] = Unreduced()
    learner: Annotated[Learner, _from_spec(registry.learner), _AS_SPEC]
    search: dict[str, list[Any]] = {}
    """Parameters to choose by cross-validation, as ``model.hidden`` or ``preprocessor.energy``."""
    metric: str | None = None
    """What the search goes by, if not the target's own metric."""

    @classmethod
    def of(cls, learner: Learner) -> Self:
        """Make one of a learner alone."""
        return cls(name=f"none+{learner.kind}", learner=learner)

    @classmethod
    def parse(cls, text: str, flags: Mapping[str, Params] | None = None) -> Self:
        """Read what ``--method`` is given. ``flags`` are more parameters, by kind."""
        parts = _METHOD.fullmatch(text)
        if not parts:
            raise InputError(
                f"{text!r} is no method. Write a model, or PREPROCESSOR+MODEL, with any settings "
                "in brackets: scorecard, pca+ann or forest[trees=200]."
            )
        flags = flags or {}
        with at(f"The method {text!r}"):
            first, preprocessor = _parse(parts[1] or "none", parts[2], registry.preprocessor, flags)
            second, learner = _parse(parts[3], parts[4], registry.learner, flags)
        return cls(name=f"{first}+{second}", preprocessor=preprocessor, learner=learner)

    @property
    def kinds(self) -> tuple[str, str]:
        return self.preprocessor.kind, self.learner.kind

    @property
    def imported(self) -> list[str]:
        """The import paths among its kinds."""
        return [kind for kind in self.kinds if "." in kind]

    @cached_property
    def dependencies(self) -> list[str]:
        """The names of all whose versions its results depend on, whatever a search chooses."""
        choices = [self.choose({key: value}) for key in self.search for value in self.search[key]]
        names = [*registry.TRIAL]
        for each in choices or [self]:
            names += each.preprocessor.dependencies + each.learner.dependencies
        return list(dict.fromkeys(names))

    def identity(self) -> list[Any]:
        """Return what goes into a result's key. A search's order breaks its ties, so it counts."""
        parts = [self.preprocessor.spec(), self.learner.spec(), list(self.search.items())]
        return [*parts, self.metric] if self.metric else parts

    def searched(self, role: str) -> dict[str, list[Any]]:
        """Return the candidates for the ``preprocessor`` or the ``model``, by parameter."""
        return _of_role(role, self.search)

    def choose(self, point: Params) -> "Pipeline":
        """Return the pipeline at one point of its search."""
        preprocessor = self.preprocessor.with_params(_of_role("preprocessor", point))
        learner = self.learner.with_params(_of_role("model", point))
        return Pipeline(name=self.name, preprocessor=preprocessor, learner=learner)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> tuple[Transform, Model]:
        """Run the two steps that a split runs, so that what was measured is what is saved."""
        transform = self.preprocess(inputs, target, context)
        return transform, self.learning(transform.apply(inputs), target, context).run()

    def preprocess(self, inputs: Inputs, target: Target, context: Context) -> Transform:
        """Fit the preprocessor."""
        self.check_target(type(target))
        self.check_rules(target.rules)
        if inputs.features.empty:
            return Transform()
        return self.preprocessor.fit(inputs, self._given(target), context)

    def learning(self, reduced: Inputs, target: Target, context: Context) -> Fit:
        """Return the fit that is left to run. With no column or one class, it is only a guess."""
        can_learn = not reduced.features.empty and target.varies
        return Fit(self.learner if can_learn else Majority(), reduced, self._given(target), context)

    def check_target(self, kind: type[Target]) -> None:
        """Refuse a target that either part cannot learn."""
        self.preprocessor.check_target(kind)
        self.learner.check_target(kind)

    def can_follow(self, rules: ColumnRules) -> bool:
        return self.preprocessor.can_follow(rules) and self.learner.can_follow(rules)

    def check_rules(self, rules: ColumnRules) -> None:
        self.preprocessor.check_rules(rules)
        self.learner.check_rules(rules)

    def _given(self, target: Target) -> Target:
        """The user's own estimator gets the values as they are."""
        return target if self.imported else target.tamed()


def combinations(candidates: Mapping[str, list[Any]]) -> list[Params]:
    """Return every point of a grid."""
    return [dict(zip(candidates, values, strict=True)) for values in product(*candidates.values())]


def _of_role(role: str, values: Params) -> Params:
    prefix = f"{role}."
    return {key.removeprefix(prefix): values[key] for key in values if key.startswith(prefix)}


def _parse(
    name: str,
    settings: str | None,
    make: Callable[[str, Params], Role],
    flags: Mapping[str, Params],
) -> tuple[str, Role]:
    """Return one part of a method, and its name in the usual spelling."""
    kind = name if "." in name else name.lower()
    own = dict(map(_setting, _SETTING.findall(settings))) if settings else {}
    method = make(kind, flags.get(kind, {}) | own)
    method.verify()
    return f"{kind}[{spell(own)}]" if own else kind, method


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise InputError(f"a setting is written as name=value, not {text!r}.")
    try:
        return key, json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except ValueError:
        return key, value
