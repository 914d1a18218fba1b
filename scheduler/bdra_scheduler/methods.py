"""From a sweep file's preprocessors and models to the methods that are compared."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from bdra.errors import InputError, at
from bdra.experiment import registry
from bdra.experiment.method import Method, Params
from bdra.experiment.step import Step, combinations
from bdra.parameters import suggest
from bdra_scheduler.plan import Arm, Variant
from bdra_scheduler.sweep_file import ModelEntry, PreprocessorEntry, SweepFile

MAX_COMBINATIONS = 10_000
MAX_METHODS = 1000
"""Every pair of them is tested."""


def arms(sweep: SweepFile) -> list[Arm]:
    """Every preprocessor with every model that takes it."""
    preprocessors: list[Variant] = []
    for number, values in enumerate(sweep.preprocessors, 1):
        with at(place("preprocessors", number, values)):
            preprocessors += _variants(PreprocessorEntry.check(values), [{}], registry.preprocessor)
    models: list[tuple[Variant, list[Variant]]] = []
    for number, values in enumerate(sweep.models, 1):
        with at(place("models", number, values)):
            entry = ModelEntry.check(values)
            taken = _named(entry.preprocessors, preprocessors)
            models += [(model, taken) for model in _variants(entry, entry.configs, registry.model)]
    check_distinct("preprocessors", (variant.name for variant in preprocessors))
    check_distinct("models", (model.name for model, _ in models))
    if (n := sum(len(taken) for _, taken in models)) > MAX_METHODS:
        raise InputError(
            f"{n:,} methods are more than {MAX_METHODS:,}. Use smaller grids, or search."
        )
    return [Arm(preprocessor=each, model=model) for model, taken in models for each in taken]


def versions(arms: Iterable[Arm]) -> dict[str, dict[str, str]]:
    """By kind, the versions that this process has."""
    found: dict[str, dict[str, str]] = {}
    for arm in arms:
        preprocessor, model = arm.preprocessor.steps[0].kind, arm.model.steps[0].kind
        methods: dict[str, Method[Any]] = {
            preprocessor: registry.preprocessor(preprocessor),
            model: registry.model(model),
        }
        found |= {kind: registry.TRIAL_VERSION | {m.name: m.version} for kind, m in methods.items()}
    return found


def place(heading: str, number: int, values: dict[str, Any]) -> str:
    name = values.get("name", values.get("kind"))
    return f"[[{heading}]] {number}" + (f" ({name})" if name else "")


def check_distinct(heading: str, names: Iterable[str]) -> None:
    for name, n in Counter(names).items():
        if n > 1:
            raise InputError(f"[[{heading}]]: {n} are called {name!r}. Give each its own name.")


def _named(names: list[str] | None, preprocessors: list[Variant]) -> list[Variant]:
    known = dict.fromkeys(name for each in preprocessors for name in (each.entry, each.name))
    for name in names or []:
        if name not in known:
            raise InputError(f"preprocessors: none is called {name!r}. {suggest(name, known)}")
    return [each for each in preprocessors if not names or {each.entry, each.name} & set(names)]


def _variants(
    entry: PreprocessorEntry, configs: list[Params], find: Callable[[str], Method[Any]]
) -> list[Variant]:
    method = find(entry.kind)
    _check(entry, configs)
    return [
        Variant(
            entry=entry.name or entry.kind.rpartition(".")[2],
            point=point,
            steps=[_step(entry, method, entry.params | point | config) for config in configs],
            configs=configs,
        )
        for point in combinations(entry.grid)
    ]


def _check(entry: PreprocessorEntry, configs: list[Params]) -> None:
    try:
        json.dumps([entry.params, entry.grid, entry.search, configs], allow_nan=False)
    except (TypeError, ValueError):
        raise InputError("parameters may be finite numbers, text, booleans or lists.") from None
    if entry.raw and "." not in entry.kind:
        raise InputError("raw is for imported estimators. Remove it.")
    in_configs = {key for config in configs for key in config}
    for key, n in Counter([*entry.grid, *entry.search, *in_configs]).items():
        if n > 1:
            raise InputError(f"{key} is in more than one of grid, search and configs. Keep one.")
    size = math.prod(map(len, [*entry.grid.values(), *entry.search.values(), configs]))
    if size > MAX_COMBINATIONS:
        raise InputError(f"{size:,} combinations are more than {MAX_COMBINATIONS:,}. List fewer.")


def _step(entry: PreprocessorEntry, method: Method[Any], params: Params) -> Step:
    resolved = [method.resolve(params | choice) for choice in combinations(entry.search)]
    fixed = {key: value for key, value in resolved[0].items() if key not in entry.search}
    return Step(kind=entry.kind, params=fixed, search=entry.search, raw=entry.raw)
