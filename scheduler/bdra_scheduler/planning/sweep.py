"""Check a sweep whole, with its data, before anything is stored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from bdra.data.dataset import Dataset
from bdra.data.resampling import KEYS, Resampling
from bdra.data.target import Target
from bdra.errors import InputError, at
from bdra.evaluation import metrics
from bdra.messages import Message, Option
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


class _Loaded(NamedTuple):
    profile: DatasetProfile
    dataset: Dataset
    description: Description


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

    metric = metric or file.metric
    listed = _members(file, folder)
    loaded: dict[int, _Loaded] = {}
    faults: dict[int, Message] = {}
    for number, (place, member) in enumerate(listed):
        try:
            with at(place):
                loaded[number] = _load(member, folder, resampling, file.seed)
        except InputError as error:
            faults[number] = error.message
    if loaded:
        kind = _kind([each.profile for each in loaded.values()], compared, metric)
        for number in [n for n, each in loaded.items() if each.profile.kind is not kind]:
            faults[number] = _of_another_kind(listed[number][0], loaded.pop(number).profile, kind)
    skipped: list[str] = []
    refused: list[str] = []
    for number, fault in sorted(faults.items()):
        (skipped if listed[number][1].may_skip else refused).append(fault.spelled(in_sweep_file))
    profiles = [each.profile for each in loaded.values()]
    if refused or not profiles:
        raise InputError(_refusal(refused or skipped, others_remain=bool(profiles)))
    methods.check_distinct("datasets", (profile.name for profile in profiles))
    if metric and any(data.default_metric != metric for data in profiles):
        compared = [_searching_by(metric, each) for each in compared]
    is_searched_by = any(each.pipeline.metric for each in compared)
    made = plan(file.name, file.seed, resampling, profiles, compared)
    update = {"skipped": skipped, "metric": metric if is_searched_by else file.metric}
    by_digest = {each.profile.digest: each.dataset for each in loaded.values()}
    descriptions = [each.description for each in loaded.values()]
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


def _load(member: members.Member, folder: Path, resampling: Resampling, seed: int) -> _Loaded:
    entry = member.entry()
    table = _checked(datasets.load(entry, folder, seed), entry.name)
    profile = datasets.profile(table, entry, resampling, seed)
    return _Loaded(profile, table.dataset, Description.of(entry.name, table.labelled))


def _kind(
    profiles: list[DatasetProfile], compared: list[Candidate], metric: str | None
) -> type[Target]:
    """Return the commonest kind of target that the methods and the metric suit. A sweep has one."""
    kinds = Counter(each.kind for each in profiles)
    faults = []
    for kind in sorted(kinds, key=lambda each: (-kinds[each], each.task)):
        try:
            if metric:
                metrics.check_target(metrics.find(metric), kind)
            for pipeline in (each for candidate in compared for each in candidate.pipelines):
                for point in combinations(pipeline.search):
                    pipeline.choose(point).check_target(kind)
                for data in profiles:
                    pipeline.check_rules(data.rules)
        except InputError as error:
            faults.append(error.message)
        else:
            return kind
    raise InputError(faults[0].spelled(in_sweep_file))


def _of_another_kind(place: str, profile: DatasetProfile, kind: type[Target]) -> Message:
    return Message(
        f"{place}: its target is {profile.kind.noun}, and this sweep predicts "
        f"{kind.noun}. Give it a sweep of its own, or give ",
        Option("task", kind.task),
        ".",
    )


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


def _refusal(faults: Sequence[str], *, others_remain: bool) -> str:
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
