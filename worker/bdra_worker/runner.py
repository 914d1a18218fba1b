"""The one way to run a task that has been claimed."""

import traceback
from collections.abc import Callable

from bdra_db import tasks
from bdra_db.database import Database
from bdra_worker import sweep_task
from bdra_worker.lease import Lease
from bdra_worker.needs import unmet
from bdra_worker.outages import patiently

Report = Callable[[int, int], None]
"""Told the steps done and the steps in all. It raises if the task should not go on."""

KINDS: dict[str, Callable[[Database, tasks.Claim, Report], tasks.Completion]] = {
    sweep_task.KIND: sweep_task.compute,
}


class HandBack(BaseException):
    """Stops a task at no cost to its attempts. No estimator's ``except Exception`` catches it."""


def perform(
    db: Database, claim: tasks.Claim, offers: tasks.Needs, on_progress: Report = lambda *_: None
) -> str:
    """Compute and save, or record why not. Returns a word or two on how it ended."""
    try:
        with Lease(db, claim) as lease:

            def report(done: int, total: int) -> None:
                if lease.lost:
                    raise HandBack
                on_progress(done, total)

            if reasons := unmet(claim.needs, offers):
                raise RuntimeError(f"This worker cannot compute the task: {'; '.join(reasons)}.")
            completion = KINDS[claim.kind](db, claim, report)
            lease.stop_clock()
            saved = patiently(lambda: tasks.save(db, claim, completion))
    except HandBack:
        patiently(lambda: tasks.hand_back(db, claim))
        return "handed back"
    except (Exception, SystemExit):
        cause = traceback.format_exc()
        patiently(lambda: tasks.fail(db, claim, cause))
        return f"failed: {cause.strip().splitlines()[-1]}"
    return "saved" if saved else "no longer ours"
