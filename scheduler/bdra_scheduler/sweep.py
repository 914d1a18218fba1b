"""Check a sweep whole, with its data, before anything is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bdra.dataset import Dataset
from bdra.errors import InputError, at
from bdra.experiment.data import Data
from bdra.experiment.resampling import KEYS, Resampling
from bdra_scheduler import methods, sources, sweep_file
from bdra_scheduler.plan import Plan
from bdra_scheduler.store import allow_imports_from
from bdra_scheduler.sweep_file import DatasetEntry, SweepFile

MAX_RESULTS = 20_000_000


@dataclass(frozen=True)
class Sweep:
    plan: Plan
    data: dict[str, Data]
    """By digest."""
    sources: dict[str, Dataset]
    """By name, as they were read."""

    def forget_data(self) -> None:
        """Free its memory, once the store has it."""
        self.data.clear()
        self.sources.clear()


def load(sweep: str | Path, repeats: int | None = None) -> Sweep:
    """From a sweep file, or the name of a built-in study."""
    with at(str(sweep)):
        content, folder = sweep_file.read(sweep)
        if repeats:
            content["resampling"] = SweepFile.check(content).resampling | {"repeats": repeats}
        return build(content, folder)


def build(
    content: dict[str, Any], folder: Path, known: Mapping[str, Dataset] | None = None
) -> Sweep:
    """From what a sweep file holds. Paths and the user's own modules are found in ``folder``.

    ``known`` has, by name, data sets that have been read already.
    """
    sweep = SweepFile.check(content)
    with at("[resampling]"):
        resampling = _resampling(sweep.resampling)
    allow_imports_from(folder)
    arms = methods.arms(sweep)

    planned, data, read = [], {}, {}
    for number, values in enumerate(sweep.datasets, 1):
        with at(methods.place("datasets", number, values)):
            stem = {"name": Path(path).stem} if isinstance(path := values.get("path"), str) else {}
            entry = DatasetEntry.check(stem | values)
            source = read[entry.name] = (known or {}).get(entry.name) or sources.read(entry, folder)
            rows = sources.arrange(source, entry, folder, sweep.seed)
            planned.append(
                sources.describe(rows, entry, [*source.warnings], resampling, sweep.seed)
            )
            data[planned[-1].digest] = rows
    methods.check_distinct("datasets", (each.name for each in planned))

    plan = Plan(
        name=sweep.name,
        seed=sweep.seed,
        resampling=resampling,
        datasets=planned,
        arms=arms,
        versions=methods.versions(arms),
    )
    if plan.n_results > MAX_RESULTS:
        raise InputError(
            f"it asks for {plan.n_results:,} results and the limit is {MAX_RESULTS:,}. "
            "Lower repeats, or divide it into several sweeps."
        )
    return Sweep(plan, data, read)


def _resampling(values: dict[str, Any]) -> Resampling:
    resampling = Resampling.check(
        {"repeats": 1} | values if values.get("kind") == "kfold" else values
    )
    if stray := sorted(set(values) - {"kind", *KEYS[resampling.kind]}):
        raise InputError(f'{stray[0]} has no meaning for kind "{resampling.kind}". Remove it.')
    return resampling
