"""Whether a worker can take a task."""

import logging
from collections.abc import Sequence

from bdra.devices import INSTALL_TORCH
from bdra_db import status, workers
from bdra_db.database import Database
from bdra_db.tasks import Needs
from bdra_db.workers import Worker


def unmet(needs: Needs, offers: Needs) -> list[str]:
    """Return the reasons why a worker with these offers cannot take a task with these needs."""
    return [
        _explain(name, version, offers.get(name))
        for name, version in needs.items()
        if offers.get(name) != version
    ]


def stranded(db: Database, job_id: int) -> list[tuple[int, str, str]]:
    """Return each group of tasks that no live worker can take: its size, one label, and why."""
    live = workers.live(db)
    groups = []
    for needs, n, label in status.waiting_needs(db, job_id):
        if why := _why_stranded(needs, live):
            groups.append((n, label, why))
    return groups


def warn_of_stranded(db: Database, job_id: int, told: set[str]) -> None:
    """Log each reason for stranded tasks that is not in ``told`` yet, and add it there."""
    for why in {why for _, _, why in stranded(db, job_id)} - told:
        logging.getLogger("bdra").warning("Tasks are waiting: %s.", why)
        told.add(why)


def _why_stranded(needs: Needs, live: Sequence[Worker]) -> str | None:
    """Return why no live worker can take a task with these needs, or None if one can."""
    if not live:
        return "no worker is listening. Start one with `bdra worker`"
    nearest = min(live, key=lambda worker: len(unmet(needs, worker.offers)))
    reasons = unmet(needs, nearest.offers)
    return f"the nearest worker is {nearest.name}, but {'; '.join(reasons)}" if reasons else None


def is_accelerator(offers: Needs) -> bool:
    return offers["device"] != "cpu"


def suits_accelerator(needs: Needs) -> bool:
    from bdra.methods.registry import MODELS  # Only a cluster with both kinds of worker asks.

    return any(MODELS[name].trainer for name in needs if name in MODELS)


def _explain(name: str, needed: str, offered: str | None) -> str:
    if offered is not None:
        return f"it has version {offered} of {name}, and the task needs {needed}"
    if name.endswith(" package"):
        return f"it was not started with --allow {name.removesuffix(' package')}"
    return f"it lacks torch. {INSTALL_TORCH[:-1]}" if name == "mlp" else f"it lacks {name}"
