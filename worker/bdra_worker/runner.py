"""The one way to run a task that has been claimed."""

import os
import traceback
from collections.abc import Callable, Iterable

from bdra.errors import InputError
from bdra.methods import registry
from bdra_db import pieces, rounds, tasks
from bdra_db.database import Database
from bdra_worker import lead_task, settings, shard_task, sweep_task, train_task
from bdra_worker.lease import Lease
from bdra_worker.needs import unmet
from bdra_worker.outages import with_retries

OnProgress = Callable[[float], None]
"""Told the share of the task that is done. It raises if the task should not go on."""

SAVED, FAILED = "saved", "failed"
KINDS: dict[str, Callable[[Database, tasks.Claim, OnProgress], tasks.Completion]] = {
    sweep_task.KIND: sweep_task.compute,
    train_task.KIND: train_task.compute,
    shard_task.KIND: shard_task.compute,
    lead_task.KIND: lead_task.compute,
}


class HandBack(BaseException):
    """Stops a task at no cost to its attempts. No estimator's ``except Exception`` catches it."""


def offers(allowed: Iterable[str]) -> dict[str, str]:
    """What this process can compute, and on what."""
    device = settings.device().name.partition(":")[0]
    kinds = shard_task.VERSION | train_task.VERSION | lead_task.VERSION
    return registry.offers(allowed) | kinds | pieces.VERSION | {"device": device}


def perform(
    db: Database, claim: tasks.Claim, offered: tasks.Needs, on_progress: OnProgress = lambda _: None
) -> str:
    """Compute and save, or record why not. Returns a word or two on how it ended."""
    try:
        with Lease(db, claim) as lease:

            def report(share: float) -> None:
                if lease.lost:
                    raise HandBack
                lease.progress = share
                on_progress(share)

            if reasons := unmet(claim.needs, offered):
                raise RuntimeError(f"This worker cannot compute the task: {'; '.join(reasons)}.")
            completion = KINDS[claim.kind](db, claim, report)
            lease.stop_clock()
            saved = with_retries(lambda: tasks.save(db, claim, completion))
        if claim.kind in (shard_task.KIND, lead_task.KIND):
            with_retries(lambda: rounds.wake(db))
    except HandBack:
        with_retries(lambda: tasks.hand_back(db, claim))
        return "handed back"
    except (Exception, SystemExit) as error:
        cause = traceback.format_exc()
        refusal = str(error) if isinstance(error, InputError) else None
        with_retries(lambda: tasks.fail(db, claim, cause, refusal))
        if settings.device().kind == "cuda":  # One error can spoil a process's GPU for good.
            os._exit(1)
        return f"{FAILED}: {cause.strip().splitlines()[-1]}"
    return SAVED if saved else "no longer ours"
