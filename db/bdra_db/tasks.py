"""A task's life: claimed under a lease, then saved, failed or handed back.

Every claim raises the task's attempt number, and every later write must match it. So a worker that
was given up for dead can change nothing, however late it wakes.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import sqlalchemy as sa

from bdra_db import pieces
from bdra_db.database import Database
from bdra_db.schema import ACTIVE, CLAIMABLE, State, jobs, results, tasks

MAX_FAILURES = 3
_BATCH = 1000
_MAX_CAUSE = 20_000
_SILENT = "Its worker stopped renewing the lease: it was killed, froze, or lost its connection."

Needs = Mapping[str, str]
"""What a task requires or a worker offers: versions of methods and packages, and a device."""


@dataclass(frozen=True)
class NewTask:
    kind: str
    label: str
    spec: dict[str, Any]
    needs: Needs = field(default_factory=dict)
    seconds: float = 1.0
    round: int = 0


@dataclass(frozen=True)
class Waiting:
    label: str
    needs: Needs
    failed_on: Sequence[str]
    """The processes that have failed it."""


@dataclass(frozen=True)
class Claim:
    id: int
    attempt: int
    job_id: int
    kind: str
    label: str
    spec: dict[str, Any]
    needs: Needs
    seconds: float = 1.0
    """An estimate."""


@dataclass(frozen=True)
class Completion:
    results: Sequence[dict[str, Any]] = ()
    """Rows for the results table."""
    output: bytes | None = None
    """Kept with the task, until its round is added up."""
    held: bool = False
    """Whether it is to run again once the job's other tasks are done."""


def add(connection: sa.Connection, job_id: int, new: Iterable[NewTask]) -> None:
    """Insert tasks a batch at a time, so that their number costs no memory."""
    rows = _rows(job_id, new)
    added = 0
    needs: set[str] = set()
    while batch := list(islice(rows, _BATCH)):
        connection.execute(tasks.insert(), batch)
        needs.update(row["needs"] for row in batch)
        added += len(batch)
    if added >= _BATCH and connection.dialect.name == "postgresql":
        # Until it knows that they are many, it sorts them all to find the first.
        connection.execute(sa.text("ANALYZE (SKIP_LOCKED) tasks (job_id, state, needs)"))
    if needs:
        job = jobs.c.id == job_id
        needs.update(connection.execute(sa.select(jobs.c.needs).where(job)).scalar_one())
        connection.execute(jobs.update().where(job).values(needs=sorted(needs)))


def peek(db: Database, task_id: int) -> Waiting | None:
    """Return what a worker must know before it claims a task, or None if it cannot be claimed."""
    query = sa.select(*tasks.c["label", "needs", "failed_on"]).where(tasks.c.id == task_id)
    with db.single() as connection:
        row = connection.execute(query.where(tasks.c.state.in_(CLAIMABLE))).first()
    if row is None:
        return None
    return Waiting(row.label, json.loads(row.needs), (row.failed_on or "").splitlines())


def claim(db: Database, task_id: int, worker: str, lease: float) -> Claim | None:
    """Take a task for ``lease`` seconds. Of any number of callers, one gets it."""
    return _claim(db, _claim_statement(db, tasks.c.id == task_id), worker, lease)


def claim_fresh(db: Database, task_id: int, queue: str, worker: str, lease: float) -> Claim | None:
    """Take a task only if it was sent to this queue and has never failed, so needs no `peek`."""
    fresh = tasks.c.id == task_id, tasks.c.worker == queue, tasks.c.failures == 0
    return _claim(db, _claim_statement(db, *fresh), worker, lease)


def claim_like(db: Database, last: Claim, worker: str, lease: float) -> Claim | None:
    """Take the next task of the same job, if it has never failed and is as small as the last."""
    like = {"job": last.job_id, "same": json.dumps(last.needs), "most": 2 * last.seconds}
    return _claim(db, _claim_like_statement(db), worker, lease, **like)


def claim_next(db: Database, job_id: int, worker: str, lease: float) -> Claim | None:
    """Take the first of a job's tasks that nobody has."""
    for state in CLAIMABLE:
        if taken := _claim(db, _claim_statement(db, _is_first(job_id, state)), worker, lease):
            return taken
    return None


def claim_without(
    db: Database, job_id: int, names: Iterable[str], worker: str, lease: float
) -> Claim | None:
    """Take the first of a job's waiting tasks that needs none of these methods."""
    others = [~tasks.c.needs.contains(f"{json.dumps(name)}:", autoescape=True) for name in names]
    return _claim(
        db, _claim_statement(db, _is_first(job_id, State.WAITING, *others)), worker, lease
    )


def renew(db: Database, claim: Claim, lease: float, progress: float = 0.0) -> bool:
    """Extend the lease. False if the claim has been lost."""
    return _update(db, _is_claimed(claim), {"deadline": db.now + lease, "progress": progress}) == 1


def save(db: Database, claim: Claim, completion: Completion) -> bool:
    """Store the results and finish the task, all or nothing. False if the claim has been lost.

    A result whose key is stored already changes nothing.
    """
    output = completion.output
    values = {"task": claim.id, "claimed": claim.attempt, "saved": pieces.first(output)}
    has_more = completion.results or pieces.may_go_on(output)
    with db.write() if has_more else db.single(writes=True) as connection:
        # This update locks the task's row at this attempt until the results are committed.
        if not connection.execute(_save_statement(completion.held), values).rowcount:
            return False
        pieces.write_rest(connection, tasks.c.output, {"id": claim.id, "output": output})
        if completion.results:
            # In one order, so that two sweeps which save the same keys cannot deadlock.
            rows = sorted(completion.results, key=lambda row: (row["series"], row["iteration"]))
            pieces.insert_new(db, connection, results, rows)
    return True


def fail(db: Database, claim: Claim, cause: str, refusal: str | None = None) -> None:
    """Count a failure. The task waits for another attempt, or after `MAX_FAILURES` has failed."""
    _update(db, _is_claimed(claim), _failed_once_more(cause, refusal))


def hand_back(db: Database, claim: Claim) -> None:
    """Give the task up at no cost to its attempts."""
    _update(db, _is_claimed(claim), {"state": State.WAITING})


def fail_worker(db: Database, worker: str, cause: str) -> int:
    """Count a failure for each task that a dead worker was running, and return their number."""
    return _update(
        db, (tasks.c.state == State.RUNNING) & (tasks.c.worker == worker), _failed_once_more(cause)
    )


def hand_back_workers(db: Database, prefix: str) -> int:
    """Hand back the tasks of all workers whose names have this prefix, and return their number."""
    theirs = sa.func.substr(tasks.c.worker, 1, len(prefix)) == prefix
    return _update(db, (tasks.c.state == State.RUNNING) & theirs, {"state": State.WAITING})


def has_claimed(db: Database, worker: str) -> bool:
    with db.read() as connection:
        return bool(connection.scalar(sa.select(sa.exists().where(tasks.c.worker == worker))))


def expire_leases(
    db: Database,
    *,
    blameless_before: float = 0.0,
    job_id: int | None = None,
    sparing: Sequence[str] = (),
) -> int:
    """Free each task whose lease has run out, and return their number.

    That counts as a failure, unless the lease ended before ``blameless_before``: its worker may
    then have been unable to renew it. ``sparing`` names workers that are known to be alive.
    """
    ended = sa.select(tasks.c.id).where(
        tasks.c.state == State.RUNNING, tasks.c.deadline < db.now, tasks.c.worker.not_in(sparing)
    )
    if job_id is not None:
        ended = ended.where(tasks.c.job_id == job_id)
    free = tasks.update().where(tasks.c.id.in_(ended.with_for_update(skip_locked=True)))
    blameless = tasks.c.deadline < blameless_before
    with db.write() as connection:
        excused = connection.execute(free.where(blameless).values(state=State.WAITING))
        charged = connection.execute(free.where(~blameless).values(_failed_once_more(_SILENT)))
        return excused.rowcount + charged.rowcount


def time_and_activity(db: Database) -> tuple[float, bool]:
    """Return the database's time, and whether any task of any job can still make progress."""
    others = tasks.alias()
    stuck = sa.exists().where(others.c.job_id == tasks.c.job_id, others.c.state == State.FAILED)
    busy = sa.exists().where(tasks.c.state.in_(ACTIVE)) | sa.exists().where(
        tasks.c.state == State.HELD, ~stuck
    )
    with db.single() as connection:
        time, is_busy = connection.execute(sa.select(db.now, busy)).one()
    return float(time), bool(is_busy)


def _failed_once_more(cause: str, refusal: str | None = None) -> dict[str, Any]:
    """Return the values that record one more failure of a task."""
    spent = tasks.c.failures + 1 >= MAX_FAILURES
    return {
        "state": sa.case((spent, State.FAILED), else_=State.WAITING),
        "failures": tasks.c.failures + 1,
        "cause": _storable(cause),
        "refusal": refusal and _storable(refusal),
        "failed_on": sa.func.coalesce(tasks.c.failed_on + "\n", "") + tasks.c.worker,
    }


def _storable(text: str) -> str:
    return text[-_MAX_CAUSE:].replace("\0", "").encode(errors="replace").decode()


def _rows(job_id: int, new: Iterable[NewTask]) -> Iterator[dict[str, Any]]:
    for task in new:
        needs = json.dumps(dict(task.needs), sort_keys=True)
        yield vars(task) | {"job_id": job_id, "needs": needs, "state": State.WAITING}


def _claim(db: Database, take: sa.Update, worker: str, lease: float, **more: Any) -> Claim | None:
    with db.single(writes=True) as connection:
        row = connection.execute(take, {"taker": worker, "lease": lease, **more}).mappings().first()
    return Claim(**{**row, "needs": json.loads(row["needs"])}) if row else None


def _claim_statement(db: Database, *which: sa.ColumnElement[bool]) -> sa.Update:
    return (
        tasks.update()
        .where(*which, sa.or_(*(tasks.c.state == state for state in CLAIMABLE)))
        .values(state=State.RUNNING, attempt=tasks.c.attempt + 1, progress=0.0)
        .values(worker=sa.bindparam("taker"), deadline=db.now + sa.bindparam("lease"))
        .returning(*tasks.c["id", "attempt", "job_id", "kind", "label", "spec", "needs", "seconds"])
    )


def _is_first(
    job_id: Any, state: State, *conditions: sa.ColumnElement[bool]
) -> sa.ColumnElement[bool]:
    free = sa.select(tasks.c.id).where(tasks.c.job_id == job_id, tasks.c.state == state)
    first = free.where(*conditions).order_by(tasks.c.id).limit(1).with_for_update(skip_locked=True)
    return tasks.c.id == first.scalar_subquery()


@lru_cache(maxsize=1)
def _claim_like_statement(db: Database) -> sa.Update:
    """Build it once, like `_save_statement`: building takes as long as a quick task does."""
    alike = tasks.c.needs == sa.bindparam("same"), tasks.c.seconds <= sa.bindparam("most")
    return _claim_statement(
        db, _is_first(sa.bindparam("job"), State.WAITING), *alike, tasks.c.failures == 0
    )


@cache
def _save_statement(is_held: bool) -> sa.Update:
    done = tasks.update().where(_is_running(sa.bindparam("task"), sa.bindparam("claimed")))
    done = done.values(state=State.DONE, cause=None, output=sa.bindparam("saved"))
    # Each run of a held task has its own attempts.
    return done.values(state=State.HELD, failures=0, failed_on=None) if is_held else done


def _is_claimed(claim: Claim) -> sa.ColumnElement[bool]:
    return _is_running(claim.id, claim.attempt)


def _is_running(task_id: Any, attempt: Any) -> sa.ColumnElement[bool]:
    same = (tasks.c.id == task_id) & (tasks.c.attempt == attempt)
    return sa.and_(same, tasks.c.state == State.RUNNING)


def _update(db: Database, which: sa.ColumnElement[bool], values: dict[str, Any]) -> int:
    with db.single(writes=True) as connection:
        return connection.execute(tasks.update().where(which).values(values)).rowcount
