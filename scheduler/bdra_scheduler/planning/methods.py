"""From a sweep file's preprocessors and models to the methods that are compared."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from bdra.errors import InputError, at
from bdra.experiment.kind import Kind, Params
from bdra.experiment.step import Step, combinations
from bdra.methods import imported, registry
from bdra.parameters import suggest
from bdra_scheduler.planning.plan import WEIGHING, DatasetProfile, Method, Variant
from bdra_scheduler.planning.sweep_file import ModelEntry, PreprocessorEntry

MAX_COMBINATIONS = 10_000
MAX_METHODS = 1000
"""Every pair of them is tested."""


def of(preprocessor_entries: list[Params], model_entries: list[Params]) -> list[Method]:
    """Every preprocessor with every model that takes it."""
    preprocessors: list[Variant] = []
    for number, values in enumerate(preprocessor_entries, 1):
        with at(place("preprocessors", number, values)):
            preprocessors += _variants(PreprocessorEntry.check(values), [{}], registry.preprocessor)
    models: list[tuple[Variant, list[Variant]]] = []
    for number, values in enumerate(model_entries, 1):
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
    return [Method(preprocessor=each, model=model) for model, taken in models for each in taken]


def versions(
    methods: Iterable[Method], datasets: Iterable[DatasetProfile]
) -> dict[str, dict[str, str]]:
    """By kind, the versions that its results would have now."""
    roles: dict[str, Callable[[str], Kind[Any]]] = {}
    for method in methods:
        for step in (*method.preprocessor.steps, *method.model.steps):
            roles |= dict.fromkeys(step.parts, imported.part)
        roles |= dict.fromkeys(method.preprocessor.steps[0].borrowed, registry.preprocessor)
        roles[method.preprocessor.steps[0].kind] = registry.preprocessor
        roles[method.model.steps[0].kind] = registry.model
    weighing = {WEIGHING: registry.WEIGHING_VERSION} if any(d.is_weighed for d in datasets) else {}
    return {name: registry.needs(name, find(name)) for name, find in roles.items()} | weighing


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
    entry: PreprocessorEntry, configs: list[Params], find: Callable[[str], Kind[Any]]
) -> list[Variant]:
    kind = find(entry.kind)
    _check(entry, configs)
    return [
        Variant(
            entry=entry.name or entry.kind.rpartition(".")[2],
            point=point,
            steps=[_step(entry, kind, entry.params | point | config) for config in configs],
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


def _step(entry: PreprocessorEntry, kind: Kind[Any], params: Params) -> Step:
    resolved = [kind.resolve(params | choice) for choice in combinations(entry.search)]
    fixed = {key: value for key, value in resolved[0].items() if key not in entry.search}
    return Step(kind=entry.kind, params=fixed, search=entry.search, raw=entry.raw)
