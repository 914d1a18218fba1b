"""What a new plan does to the one that is stored under its name."""

from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.wording import counted, joined


def recomputed(old: Plan, new: Plan) -> list[str]:
    """Why results that both plans ask for cannot be used again."""
    digests = {data.name: data.digest for data in old.datasets}
    changed = [d.name for d in new.datasets if digests.get(d.name, d.digest) != d.digest]
    reasons = [
        f"The data of {joined(changed)} has changed or now reads differently, so its results are "
        "computed again."
    ] * bool(changed)
    before, now = _versions(old), _versions(new)
    return reasons + [
        f"The version of {name.removesuffix(' package')} has changed from {before[name]} to "
        f"{version}, so the results that depend on it are computed again."
        for name, version in now.items()
        if before.get(name, version) != version
    ]


def replaced(old: Plan, new: Plan) -> str | None:
    """A warning, if a comparison takes the name of a sweep that was about something else."""
    if _subject(old) == _subject(new):
        return None
    datasets = [
        f"{d.name} ({counted(d.rows, 'row')}, {counted(len(d.features), 'feature')})"
        for d in old.datasets
    ]
    what = "other methods" if _subject(old)[0] == _subject(new)[0] else "other data"
    return (
        f"This replaces the sweep {old.name!r} and its report, which had {what}: "
        f"{counted(len(old.methods), 'method')} on {joined(datasets)}. Its results stay stored. "
        "To keep both sweeps, give each a name of its own with --name."
    )


def _versions(plan: Plan) -> dict[str, str]:
    return {name: version for needs in plan.versions.values() for name, version in needs.items()}


def _subject(plan: Plan) -> tuple[list[str], list[str]]:
    return [data.digest for data in plan.datasets], [method.name for method in plan.methods]
