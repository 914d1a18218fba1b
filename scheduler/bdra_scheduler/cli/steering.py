"""status, failures, cancel and delete. They load nothing that learns, so they answer at once."""

import time
from argparse import Namespace
from collections import defaultdict
from datetime import datetime
from typing import Any

from bdra_db import jobs
from bdra_db import status as job_status
from bdra_db.database import Database
from bdra_db.status import Status
from bdra_scheduler import store
from bdra_scheduler.cli import INCOMPLETE
from bdra_scheduler.cli.terminal import print_json, print_sheet, progress_bar, say
from bdra_scheduler.sheet import Sheet, counted
from bdra_worker import needs, settings
from bdra_worker.outages import patiently

_WATCH_SECONDS = 0.5


def status(arguments: Namespace) -> int | None:
    db = store.connect()
    job = None if arguments.name is None else jobs.get(db, arguments.name)
    if arguments.watch:
        for each in [job] if job else [jobs.get(db, s.name) for s in job_status.status(db)]:
            _watch(db, each)
    found = job_status.status(db, job.id if job else None)
    stranded = needs.stranded(db, job.id) if job and not db.is_sqlite else []
    if arguments.json and job:
        waiting = [{"tasks": n, "example": label, "reason": why} for n, label, why in stranded]
        print_json(_as_json(found[0]) | {"stranded": waiting})
    elif arguments.json:
        print_json({"sweeps": [_as_json(each) for each in found]})
    else:
        headings = ["Name", "Owner", "Submitted", "State", "Results", "Tasks done", "Size"]
        print_sheet(Sheet(f"Sweeps in {db}", headings, [_row(each) for each in found], words=4))
        if job:
            _explain(found[0], stranded)
    unfinished = any(each.results < each.expected for each in found)
    return INCOMPLETE if arguments.watch and unfinished else None


def failures(arguments: Namespace) -> None:
    db = store.connect()
    by_cause = defaultdict(list)
    for failure in job_status.failures(db, jobs.get(db, arguments.name).id):
        by_cause[failure.cause].append(failure)
    for cause, failed in by_cause.items():
        for each in failed:
            end = "given up" if each.final else "attempts left"
            say(f"{each.label} (task {each.id}, {counted(each.failures, 'failure')}, {end})")
        for line in cause.splitlines():
            say(f"    {line}")
        say()
    say(f"Once it is mended: bdra retry {arguments.name}" if by_cause else "No task has failed.")


def cancel(arguments: Namespace) -> None:
    db = store.connect()
    stopped = jobs.cancel(db, jobs.get(db, arguments.name).id)
    say(f"Cancelled {counted(stopped, 'task')}. The results stay, and `bdra retry` goes on.")


def delete(arguments: Namespace) -> None:
    db = store.connect()
    freed = jobs.delete(db, jobs.get(db, arguments.name).id)
    say(f"Deleted {arguments.name}, and {counted(freed, 'result')} that no other sweep uses.")


def _watch(db: Database, job: jobs.Job) -> None:
    told: set[str] = set()
    with progress_bar(lambda: job.name) as show:
        while (progress := patiently(lambda: job_status.progress(db, job.id))).active:
            show(progress)
            if settings.broker_url() and not progress.tasks["running"]:
                patiently(lambda: needs.warn_of_stranded(db, job.id, told))
            time.sleep(_WATCH_SECONDS)


def _explain(found: Status, stranded: list[tuple[int, str, str]]) -> None:
    tasks = found.progress.tasks
    say("Tasks: " + ", ".join(f"{n:,} {state}" for state, n in tasks.items()) + ".")
    for n, label, why in stranded:
        say(f"No worker can take {counted(n, 'task')}, such as {label!r}: {why}.")
    if tasks["failed"]:
        say(f"To see why: bdra failures {found.name}")


def _as_json(found: Status) -> dict[str, Any]:
    plain = {key: value for key, value in vars(found).items() if key != "progress"}
    return plain | {"tasks": found.progress.tasks}


def _row(found: Status) -> list[str]:
    tasks = found.progress.tasks
    states = (state for state in ("running", "waiting", "failed", "cancelled") if tasks[state])
    return [
        found.name,
        found.owner,
        datetime.fromtimestamp(found.submitted_at).strftime("%Y-%m-%d %H:%M"),
        next(states, "done" if found.expected else "no round open"),
        f"{found.results:,} of {found.expected:,}" if found.expected else "",
        f"{tasks['done']:,} of {sum(tasks.values()):,}",
        f"{found.size / 1e6:,.1f} MB",
    ]
