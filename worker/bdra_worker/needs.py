"""Whether a worker can take a task."""

from bdra_db.tasks import Needs


def unmet(needs: Needs, offers: Needs) -> list[str]:
    """Why a worker with these offers cannot take a task with these needs."""
    return [
        _explain(name, version, offers.get(name))
        for name, version in needs.items()
        if offers.get(name) != version
    ]


def _explain(name: str, needed: str, offered: str | None) -> str:
    if offered is not None:
        return f"it has version {offered} of {name}, and the task needs {needed}"
    if name.endswith(" package"):
        return f"it was not started with --allow {name.removesuffix(' package')}"
    return f"it lacks {name}"
