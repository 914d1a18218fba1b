"""Check a sweep whole, with its data, before anything is stored."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bdra.data.dataset import Dataset
from bdra.data.resampling import KEYS, Resampling
from bdra.errors import InputError, at
from bdra.evaluation import metrics
from bdra.messages import Message
from bdra.methods.pipeline import combinations
from bdra.methods.user_code import allow_imports_from
from bdra_scheduler.options import in_sweep_file
from bdra_scheduler.planning import checks, datasets, members, methods, sweep_file
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.plan import Candidate, Choice, DatasetProfile, Plan
from bdra_scheduler.planning.sweep_file import SweepFile

MAX_RESULTS = 20_000_000


@dataclass(frozen=True)
class Sweep:
    plan: Plan
    datasets: dict[str, Dataset]
    """By digest. It is emptied once the store has them."""
    descriptions: list[Description]


def load(sweep: str | Path, repeats: int | None = None, metric: str | None = None) -> Sweep:
    """Plan a sweep file, or the built-in study of this name."""
    with at(str(sweep)):
        return build(*sweep_file.read(sweep), repeats, metric)


def build(
    content: dict[str, Any], folder: Path, repeats: int | None = None, metric: str | None = None
) -> Sweep:
    """Plan what a sweep file holds. Paths and the user's own modules are found in ``folder``."""
    file = SweepFile.check(content)
    with at("[resampling]"):
        resampling = _resampling(file.resampling | ({"repeats": repeats} if repeats else {}))
    allow_imports_from(folder)
    compared = methods.of(file.preprocessors, file.models)

    profiles = []
    by_digest = {}
    descriptions = []
    skipped: list[str] = []
    refused: list[str] = []
    for place, member in _members(file, folder):
        try:
            with at(place):
                entry = member.entry()
                table = _checked(datasets.load(entry, folder, file.seed), entry.name)
                profile = datasets.profile(table, entry, resampling, file.seed)
        except InputError as error:
            (skipped if member.may_skip else refused).append(error.message.spelled(in_sweep_file))
            continue
        profiles.append(profile)
        by_digest[profile.digest] = table.dataset
        descriptions.append(Description.of(entry.name, table.labelled))
    if refused or not profiles:
        raise InputError(_refusal(refused or skipped, others_remain=bool(profiles)))
    methods.check_distinct("datasets", (profile.name for profile in profiles))
    metric = metric or file.metric
    _check_targets(profiles, compared, metric)
    if metric and any(data.default_metric != metric for data in profiles):
        compared = [_searching_by(metric, each) for each in compared]
    is_searched_by = any(each.pipeline.metric for each in compared)
    made = plan(file.name, file.seed, resampling, profiles, compared)
    update = {"skipped": skipped, "metric": metric if is_searched_by else file.metric}
    return Sweep(made.model_copy(update=update), by_digest, descriptions)


def plan(
    name: str,
    seed: int,
    resampling: Resampling,
    profiles: list[DatasetProfile],
    compared: list[Candidate],
    choice: Choice | None = None,
) -> Plan:
    made = Plan(
        name=name,
        seed=seed,
        resampling=resampling,
        datasets=profiles,
        methods=compared,
        versions={},
        choice=choice,
    ).with_current_versions()
    if made.n_results > MAX_RESULTS:
        raise InputError(
            f"it asks for {made.n_results:,} results and the limit is {MAX_RESULTS:,}. "
            "Lower repeats, or divide it into several sweeps."
        )
    return made


def _check_targets(
    profiles: list[DatasetProfile], compared: list[Candidate], metric: str | None
) -> None:
    """Refuse now what would fail in every task, or could not be compared."""
    first = profiles[0]
    for other in profiles:
        if other.kind is not first.kind:
            raise InputError(
                f"the target of {first.name} is {first.kind.noun}, and that of {other.name} is "
                f'{other.kind.noun}. Give each kind a sweep of its own, or set the key "task".'
            )
    try:
        if metric:
            metrics.check_target(metrics.find(metric), first.kind)
        for pipeline in (each for candidate in compared for each in candidate.pipelines):
            for point in combinations(pipeline.search):
                pipeline.choose(point).check_target(first.kind)
    except InputError as error:
        raise InputError(error.message.spelled(in_sweep_file)) from None


def _members(file: SweepFile, folder: Path) -> list[tuple[str, members.Member]]:
    """List every data set with its place in the file, before any is read."""
    found = []
    for number, values in enumerate(file.datasets, 1):
        place = methods.place("datasets", number, values)
        with at(place):
            for member in members.of(values, folder, skip_unreadable=file.skip_unreadable):
                found.append((f"{place}, {member.label}" if member.label else place, member))
    return found


def _checked(table: Arranged, name: str) -> Arranged:
    """Add what the checks find, and have all messages name options as the sweep file does."""

    def with_keys(texts: Iterable[str]) -> tuple[Message, ...]:
        return tuple(Message(each).spelled(in_sweep_file) for each in texts)

    read = table.labelled
    read = replace(read, notes=with_keys(read.notes), warnings=with_keys(read.warnings))
    found = with_keys(Message(f"{name}: ", each) for each in checks.warnings(table))
    return replace(table, labelled=read, checks=found)


def _searching_by(metric: str, candidate: Candidate) -> Candidate:
    pipelines = [
        each.model_copy(update={"metric": metric}) if each.search else each
        for each in candidate.pipelines
    ]
    return candidate.model_copy(update={"pipelines": pipelines})


def _refusal(faults: list[str], *, others_remain: bool) -> str:
    lines = [f"{len(faults):,} data sets cannot be used:", *faults] if faults[1:] else [*faults]
    if others_remain:
        lines.append("To run on the others, add skip_unreadable = true.")
    return Message("\n").join(lines)


def _resampling(values: dict[str, Any]) -> Resampling:
    resampling = Resampling.check(
        {"repeats": 1} | values if values.get("kind") == "kfold" else values
    )
    if stray := sorted(set(values) - {"kind", *KEYS[resampling.kind]}):
        raise InputError(f'{stray[0]} has no meaning for kind "{resampling.kind}". Remove it.')
    return resampling
