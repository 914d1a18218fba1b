"""From a sweep file's preprocessors and models to the methods that are compared."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from bdra.errors import InputError, at
from bdra.methods import registry
from bdra.methods.method import Params
from bdra.methods.pipeline import Pipeline, combinations
from bdra.methods.registry import Role
from bdra.parameters import suggest
from bdra_scheduler.planning.plan import Candidate, GridPoint
from bdra_scheduler.planning.sweep_file import ModelEntry, PreprocessorEntry

MAX_COMBINATIONS = 10_000
MAX_METHODS = 1000
"""Every pair of them is tested."""


def of(preprocessor_entries: list[Params], model_entries: list[Params]) -> list[Candidate]:
    """Pair every model with every preprocessor that it takes."""
    preprocessors = []
    for number, values in enumerate(preprocessor_entries, 1):
        with at(place("preprocessors", number, values)):
            first = PreprocessorEntry.check(values)
            for point, [preprocessor] in _grid(first, [{}], registry.preprocessor):
                preprocessors.append((point, preprocessor, _search("preprocessor", first)))
    check_distinct("preprocessors", (point.name for point, *_ in preprocessors))

    candidates = []
    models = []
    for number, values in enumerate(model_entries, 1):
        with at(place("models", number, values)):
            entry = ModelEntry.check(values)
            taken = _named(entry.preprocessors, [point for point, *_ in preprocessors])
            grid = _grid(entry, entry.configs, registry.learner)
        models += [model.name for model, _ in grid]
        for (model, learners), (point, preprocessor, search) in product(grid, preprocessors):
            if point.name not in taken:
                continue
            both = search | _search("model", entry)
            pipelines = [
                Pipeline(preprocessor=preprocessor, learner=each, search=both) for each in learners
            ]
            candidates.append(
                Candidate(
                    preprocessor=point, model=model, pipelines=pipelines, configs=entry.configs
                )
            )
            if len(candidates) > MAX_METHODS:
                raise InputError(
                    f"it has more than {MAX_METHODS:,} methods. Use smaller grids, or search."
                )
    check_distinct("models", models)
    return candidates


def place(heading: str, number: int, values: dict[str, Any]) -> str:
    name = values.get("name", values.get("kind"))
    return f"[[{heading}]] {number}" + (f" ({name})" if name else "")


def check_distinct(heading: str, names: Iterable[str]) -> None:
    for name, n in Counter(names).items():
        if n > 1:
            raise InputError(f"[[{heading}]]: {n} are called {name!r}. Give each its own name.")


def _named(names: list[str] | None, points: list[GridPoint]) -> set[str]:
    """Return the names of the preprocessors that a model asks for, by entry or by point."""
    known = dict.fromkeys(name for each in points for name in (each.entry, each.name))
    for name in names or []:
        if name not in known:
            raise InputError(f"preprocessors: none is called {name!r}. {suggest(name, known)}")
    return {each.name for each in points if not names or {each.entry, each.name} & set(names)}


def _search(role: str, entry: PreprocessorEntry) -> dict[str, list[Any]]:
    return {f"{role}.{name}": values for name, values in entry.search.items()}


def _grid(
    entry: PreprocessorEntry, configs: list[Params], make: Callable[[str, Params, bool], Role]
) -> list[tuple[GridPoint, list[Role]]]:
    """Return each point of an entry's grid, with the method of each configuration."""
    _check(entry, configs)

    def checked(params: Params) -> Role:
        for choice in combinations(entry.search):
            make(entry.kind, params | choice, entry.raw).verify()
        fixed = {name: value for name, value in params.items() if name not in entry.search}
        return make(entry.kind, fixed, entry.raw)

    name = entry.name or entry.kind.rpartition(".")[2]
    return [
        (GridPoint(entry=name, point=point), [checked(entry.params | point | c) for c in configs])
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
