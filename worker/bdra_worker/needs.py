"""Whether a worker can take a task."""

from collections.abc import Sequence

from bdra.devices import INSTALL_TORCH
from bdra_db.tasks import Needs
from bdra_db.workers import Worker


def unmet(needs: Needs, offers: Needs) -> list[str]:
    """Why a worker with these offers cannot take a task with these needs."""
    return [
        _explain(name, version, offers.get(name))
        for name, version in needs.items()
        if offers.get(name) != version
    ]


def why_stranded(needs: Needs, live: Sequence[Worker]) -> str | None:
    """Why no live worker can take a task with these needs, or None if one can."""
    if not live:
        return "no worker is listening. Start one with `bdra worker`"
    nearest = min(live, key=lambda worker: len(unmet(needs, worker.offers)))
    reasons = unmet(needs, nearest.offers)
    return (
        f"no worker fits: the nearest is {nearest.name}, but {'; '.join(reasons)}"
        if reasons
        else None
    )


def is_accelerator(offers: Needs) -> bool:
    return offers["device"] != "cpu"


def suits_accelerator(needs: Needs) -> bool:
    return "ann" in needs or "mlp" in needs


def _explain(name: str, needed: str, offered: str | None) -> str:
    if offered is not None:
        return f"it has version {offered} of {name}, and the task needs {needed}"
    if name.endswith(" package"):
        return f"it was not started with --allow {name.removesuffix(' package')}"
    return f"it lacks torch. {INSTALL_TORCH[:-1]}" if name == "mlp" else f"it lacks {name}"
