"""How far jobs have come, and what went wrong."""

import contextlib
import json
import shutil
from dataclasses import dataclass, replace

import sqlalchemy as sa

from bdra_db import STATES, Progress, comparisons, pieces
from bdra_db.comparisons import Comparison
from bdra_db.database import Database
from bdra_db.jobs import SECONDS_AHEAD
from bdra_db.schema import (
    ACTIVE,
    CLAIMABLE,
    FINAL_ROUND,
    State,
    datasets,
    job_datasets,
    job_series,
    jobs,
    results,
    rounds,
    tasks,
)
from bdra_db.tasks import Needs

_PROBE_BYTES = 1_000_000
_PROBE_ROW_BYTES = 32
_DISK_FULL = "53100"  # PostgreSQL's SQLSTATE.


@dataclass(frozen=True)
class Status:
    name: str
    kind: str
    owner: str
    submitted_at: float
    results: int
    expected: int
    size: int
    """About how many bytes its data and results take."""
    progress: Progress
    comparison: Comparison | None = None
    """The question and its state, if a web service was asked for this job."""


@dataclass(frozen=True)
class Failure:
    id: int
    label: str
    failures: int
    cause: str
    refusal: str | None
    """What to tell the user, if it was their input's fault."""
    final: bool

    def __str__(self) -> str:
        return f"The task {self.label!r} failed:\n{self.cause}"


def progress(db: Database, job_id: int) -> Progress:
    with db.single() as connection:
        return _progress(connection, job_id)


def status(db: Database, job_id: int | None = None) -> list[Status]:
    """Return the status of one job, or of all in the order of their first submission."""
    query = sa.select(*jobs.c["id", "name", "kind", "owner", "submitted_at"])
    chosen = query.order_by(jobs.c.id) if job_id is None else query.where(jobs.c.id == job_id)
    with db.read() as connection:
        return [_status(connection, job) for job in connection.execute(chosen).mappings().all()]


def failures(db: Database, job_id: int) -> list[Failure]:
    """Return the tasks whose last attempt failed, whether or not they have attempts left."""
    final = tasks.c.state == State.FAILED
    query = sa.select(*tasks.c["id", "label", "failures", "cause", "refusal"], final.label("final"))
    with db.read() as connection:
        rows = connection.execute(
            query.where(tasks.c.job_id == job_id, tasks.c.cause.is_not(None)).order_by(tasks.c.id)
        )
        return [Failure(**row) for row in rows.mappings()]


def waiting_needs(db: Database, job_id: int) -> list[tuple[Needs, int, str]]:
    """Group a job's waiting tasks by their needs, and return each group's size and one label."""
    query = (
        sa.select(tasks.c.needs, sa.func.count(), sa.func.min(tasks.c.label))
        .where(tasks.c.job_id == job_id, tasks.c.state.in_(CLAIMABLE))
        .group_by(tasks.c.needs)
    )
    with db.read() as connection:
        return [(json.loads(needs), n, label) for needs, n, label in connection.execute(query)]


def full_disk_warning(db: Database) -> str | None:
    """Return a warning if the database's disk is full. Reads work then, so nothing else tells."""
    if not _is_disk_full(db):
        return None
    return (
        f"The disk of the database {db} is full, so no result can be stored. Make room on it. "
        "Workers keep their finished tasks until then."
    )


def _is_disk_full(db: Database) -> bool:
    if db.file:
        return shutil.disk_usage(db.file.parent).free < _PROBE_BYTES
    # SQL cannot ask for a disk's free space, so this writes a table and takes it back.
    rows = _PROBE_BYTES // _PROBE_ROW_BYTES
    probe = sa.text(f"CREATE TEMPORARY TABLE probe AS SELECT generate_series(1, {rows})")
    with db.write() as connection, contextlib.closing(connection):
        try:
            connection.execute(probe)
        except sa.exc.DBAPIError as error:  # A user who may only read cannot tell.
            return getattr(error.orig, "sqlstate", None) == _DISK_FULL
    return False


# Built once: a command that waits asks many times a second, on a core that the workers need.
_BEGUN = sa.case((tasks.c.state == State.RUNNING, tasks.c.seconds * tasks.c.progress), else_=0)
_BY_STATE = (
    sa.select(tasks.c.state, sa.func.count(), sa.func.sum(tasks.c.seconds), sa.func.sum(_BEGUN))
    .where(tasks.c.job_id == sa.bindparam("job"))
    .group_by(tasks.c.state)
)
_SECONDS_AHEAD = sa.select(jobs.c.spec[SECONDS_AHEAD].as_float()).where(
    jobs.c.id == sa.bindparam("job")
)


def _progress(connection: sa.Connection, job_id: int) -> Progress:
    counts = dict.fromkeys(STATES, 0)
    seconds = dict.fromkeys(counts, 0.0)
    found = connection.execute(_BY_STATE, {"job": job_id}).all()
    states = {state for state, *_ in found}
    can_wake = State.HELD in states and State.FAILED not in states
    for state, n, total, under_way in found:
        if state != State.HELD or can_wake:
            shown = state if state in counts else "waiting"
            counts[shown] += n
            seconds[shown] += total - under_way
            seconds["done"] += under_way
    active = can_wake or not states.isdisjoint(ACTIVE)
    ahead = connection.scalar(_SECONDS_AHEAD, {"job": job_id}) or 0
    left = seconds["waiting"] + seconds["running"] + ahead
    return Progress(counts, seconds["done"], left, active)


def _status(connection: sa.Connection, job: sa.RowMapping) -> Status:
    ours = results.c.series == job_series.c.series
    wanted = sa.select(sa.func.count()).where(ours, results.c.iteration < job_series.c.iterations)
    row_bytes = pieces.length(results.c.scores) + pieces.length(results.c.predictions) + 200
    one_size = sa.select(row_bytes).where(ours).limit(1)
    by_series = connection.execute(
        sa.select(
            *job_series.c["uses", "iterations"],
            wanted.scalar_subquery().label("stored"),
            one_size.scalar_subquery().label("size"),
        ).where(job_series.c.job_id == job["id"])
    ).all()
    final = sa.select(tasks.c.state).where(
        tasks.c.job_id == job["id"], tasks.c.round == FINAL_ROUND
    )
    outcomes = [] if by_series else connection.scalars(final).all()
    held = sa.select(job_datasets.c.digest).where(job_datasets.c.job_id == job["id"])
    data_bytes = _bytes(connection, datasets.c.parquet, datasets.c.digest.in_(held))
    round_bytes = _bytes(connection, rounds.c.total, rounds.c.job_id == job["id"])
    result_bytes = sum(row.stored * (row.size or 0) for row in by_series)
    expected = sum(row.uses * row.iterations for row in by_series) + len(outcomes)
    now = _progress(connection, job["id"])
    comparison = comparisons.of_job(connection, job["id"])
    if comparison:
        expected = expected or comparison.expected
        now = replace(now, active=now.active or comparison.is_unfinished)
    return Status(
        **{key: value for key, value in job.items() if key != "id"},
        results=sum(row.uses * row.stored for row in by_series) + outcomes.count(State.DONE),
        expected=expected,
        size=data_bytes + round_bytes + result_bytes,
        progress=now,
        comparison=comparison,
    )


def _bytes(
    connection: sa.Connection, column: sa.Column[bytes], which: sa.ColumnElement[bool]
) -> int:
    return sum(connection.scalars(sa.select(pieces.length(column)).where(which)))
