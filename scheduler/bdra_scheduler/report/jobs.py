"""Jobs and their failures, for people and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from bdra.messages import Message
from bdra_db.status import Failure, Status
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.wording import counted
from bdra_scheduler.workflows.jobs import Listing


def as_json(listing: Listing, *, one: bool) -> dict[str, Any]:
    if not one:
        return {"sweeps": [_as_json(job) for job in listing.jobs]}
    waiting = [{"tasks": n, "example": label, "reason": why} for n, label, why in listing.stranded]
    return _as_json(listing.jobs[0]) | {"stranded": waiting}


def sheet(listing: Listing) -> Sheet:
    headings = ["Name", "Owner", "Submitted", "State", "Results", "Tasks done", "Size"]
    return Sheet(f"Sweeps in {listing.database}", headings, [*map(_row, listing.jobs)], words=4)


def details(listing: Listing) -> Iterator[str]:
    """Yield the lines that follow the table when it has one job."""
    [job] = listing.jobs
    if job.comparison and job.comparison.fault:
        yield f"It has failed. {Message.loads(job.comparison.fault)}"
    yield "Tasks: " + ", ".join(f"{n:,} {state}" for state, n in job.progress.tasks.items()) + "."
    for n, label, why in listing.stranded:
        yield f"No worker can take {counted(n, 'task')}, such as {label!r}: {why}."
    if job.progress.tasks["failed"]:
        yield f"To see why: bdra failures {job.name}"


def causes(name: str, failures: Sequence[Failure]) -> Iterator[str]:
    """Yield the failed tasks, with each cause once below those that share it."""
    by_cause = defaultdict(list)
    for failure in failures:
        by_cause[failure.cause].append(failure)
    for cause, failed in by_cause.items():
        for each in failed:
            end = "given up" if each.final else "attempts left"
            yield f"{each.label} (task {each.id}, {counted(each.failures, 'failure')}, {end})"
        yield from (f"    {line}" for line in cause.splitlines())
        yield ""
    yield f"Once it is mended: bdra retry {name}" if failures else "No task has failed."


def state_of(found: Status) -> str:
    if found.comparison:
        return found.comparison.state
    tasks = found.progress.tasks
    states = (state for state in ("running", "waiting", "failed", "cancelled") if tasks[state])
    return next(states, "done" if found.expected else "no round open")


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M")


def _as_json(found: Status) -> dict[str, Any]:
    keys = "name", "kind", "owner", "submitted_at", "results", "expected", "size"
    content = {key: getattr(found, key) for key in keys} | {"tasks": found.progress.tasks}
    if found.comparison:  # It is listed as the sweep that it is, or will be once it is planned.
        content |= {"kind": "sweep", "state": found.comparison.state}
    return content


def _row(found: Status) -> list[str]:
    tasks = found.progress.tasks
    return [
        found.name,
        found.owner,
        moment(found.submitted_at),
        state_of(found),
        f"{found.results:,} of {found.expected:,}" if found.expected else "",
        f"{tasks['done']:,} of {sum(tasks.values()):,}",
        f"{found.size / 1e6:,.1f} MB",
    ]
