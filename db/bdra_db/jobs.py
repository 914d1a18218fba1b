"""Submit, steer and delete jobs. A job owns its tasks, and shares its results and data."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from bdra_db import StoreError, pieces
from bdra_db import tasks as task_store
from bdra_db.database import Database
from bdra_db.schema import (
    ACTIVE,
    UNFINISHED,
    State,
    comparisons,
    datasets,
    job_datasets,
    job_series,
    jobs,
    models,
    results,
    rounds,
    tasks,
)
from bdra_db.tasks import NewTask

SECONDS_AHEAD = "seconds_ahead"
"""The key under which a spec may give an estimate for the tasks that it has yet to be given."""

StoredIterations = Callable[[str], set[int]]
"""Gives the iterations of a series that are stored."""


@dataclass(frozen=True)
class Job:
    id: int
    name: str
    kind: str
    owner: str
    spec: dict[str, Any]


@dataclass(frozen=True)
class NewJob:
    name: str
    kind: str
    owner: str
    spec: dict[str, Any]
    tasks: Callable[[StoredIterations], Iterable[NewTask]] = lambda _: ()
    """Yields the tasks for what is not stored yet."""
    series: Sequence[tuple[str, int]] = ()
    """Each series that it reports, with the number of iterations wanted."""
    data: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)
    """By digest, a way to get each data set's bytes if the store lacks them."""


def submit(db: Database, new: NewJob, *, replace: bool = False) -> Job:
    """Store a job with its data and tasks, all or nothing.

    Under a name that exists, the same spec keeps its tasks and tries the failed and cancelled ones
    again, while another spec replaces the tasks and keeps every result. Replacing another owner's
    job takes ``replace``.
    """
    with db.plan() as connection:
        old = _find(connection, new.name)
        if old and _is_same(connection, old, new):
            _revive(connection, old.id)
            return old
        if old and old.owner != new.owner and not replace:
            raise StoreError(
                f"The name {new.name!r} belongs to {old.owner}. "
                "Choose another, or pass --replace to replace their plan."
            )
        return _store(db, connection, new, old)


def extend(db: Database, job_id: int, new: NewJob) -> bool:
    """Give a job its next spec, and tasks beside those it has. False if it is cancelled or gone."""
    goes_on = jobs.update().where(jobs.c.id == job_id, jobs.c.cancelled.is_(None))
    with db.plan() as connection:
        old = _find(connection, new.name)
        if not connection.execute(goes_on.values(spec=new.spec)).rowcount:
            return False
        if old is None or old.spec != new.spec:  # Else another client has come this far.
            _hold_series(db, connection, job_id, new.series)
            task_store.add(connection, job_id, new.tasks(lambda key: _stored(connection, key)))
    return True


def find(db: Database, name: str) -> Job | None:
    with db.read() as connection:
        return _find(connection, name)


def get(db: Database, name: str) -> Job:
    with db.read() as connection:
        if job := _find(connection, name):
            return job
        names = connection.scalars(sa.select(jobs.c.name).order_by(jobs.c.id.desc()).limit(10))
        known = ", ".join(names) or "none"
    raise StoreError(f"There is no sweep {name!r} in {db}. The latest there: {known}.")


def stored(db: Database, series: str) -> set[int]:
    with db.read() as connection:
        return _stored(connection, series)


def cancel(db: Database, job_id: int) -> int:
    """Stop a job's unfinished tasks, and return their number. Its results stay."""
    unfinished = (tasks.c.job_id == job_id, tasks.c.state.in_(UNFINISHED))
    with db.plan() as connection:
        stop = tasks.update().where(*unfinished).values(state=State.CANCELLED)
        stopped = connection.execute(stop).rowcount
        connection.execute(jobs.update().where(jobs.c.id == job_id).values(cancelled=True))
        open_comparison = (comparisons.c.job_id == job_id, comparisons.c.state.in_(UNFINISHED))
        connection.execute(
            comparisons.update().where(*open_comparison).values(state=State.CANCELLED)
        )
        return stopped


def delete(db: Database, job_id: int) -> int:
    """Remove a job and what no other job holds. Return the number of results removed."""
    others = sa.select(job_series.c.series).where(job_series.c.job_id != job_id)
    own = sa.select(job_series.c.series).where(job_series.c.job_id == job_id)
    with db.plan() as connection:
        # First, since it waits for saves that are under way and fences off later ones.
        connection.execute(tasks.delete().where(tasks.c.job_id == job_id))
        freed = connection.execute(
            results.delete().where(results.c.series.in_(own.except_(others)))
        )
        connection.execute(models.delete().where(models.c.series.in_(own.except_(others))))
        connection.execute(jobs.delete().where(jobs.c.id == job_id))
        held = sa.select(job_datasets.c.digest)
        connection.execute(datasets.delete().where(datasets.c.digest.not_in(held)))
        return freed.rowcount


def data(db: Database, digest: str) -> bytes:
    with db.read() as connection:
        row = connection.execute(datasets.select().filter_by(digest=digest)).mappings().one()
        return pieces.whole(connection, datasets.c.parquet, row)


def activity(db: Database, ids: Iterable[int]) -> dict[int, bool]:
    """Return, for each of these jobs that exists, whether a task of it runs or can start."""
    busy = sa.exists().where(tasks.c.job_id == jobs.c.id, tasks.c.state.in_(ACTIVE))
    with db.single() as connection:
        found = connection.execute(sa.select(jobs.c.id, busy).where(jobs.c.id.in_([*ids])))
        return {job_id: bool(is_busy) for job_id, is_busy in found}


def _store(db: Database, connection: sa.Connection, new: NewJob, old: Job | None) -> Job:
    if old:  # Tasks before the job, the order in which a save locks them.
        connection.execute(tasks.delete().where(tasks.c.job_id == old.id))
        connection.execute(rounds.delete().where(rounds.c.job_id == old.id))
    job_id = _write_job(db, connection, new)
    _hold_data(db, connection, job_id, new.data)
    _hold_series(db, connection, job_id, new.series)
    task_store.add(connection, job_id, new.tasks(lambda key: _stored(connection, key)))
    return Job(job_id, new.name, new.kind, new.owner, new.spec)


def _find(connection: sa.Connection, name: str) -> Job | None:
    query = sa.select(*jobs.c["id", "name", "kind", "owner", "spec"]).where(jobs.c.name == name)
    row = connection.execute(query).first()
    return Job(*row) if row else None


def _is_same(connection: sa.Connection, old: Job, new: NewJob) -> bool:
    """Equal specs are not enough: to Python, 1 equals 1.0, and to a result's key it does not."""
    if (old.kind, old.spec) != (new.kind, new.spec):
        return False
    wanted = job_series.c.job_id == old.id, job_series.c.iterations > 0
    held = connection.scalars(sa.select(job_series.c.series).where(*wanted))
    return set(held) == {series for series, _ in new.series}


def _stored(connection: sa.Connection, series: str) -> set[int]:
    return set(connection.scalars(sa.select(results.c.iteration).where(results.c.series == series)))


def _revive(connection: sa.Connection, job_id: int) -> None:
    stopped = (tasks.c.job_id == job_id, tasks.c.state.in_([State.FAILED, State.CANCELLED]))
    revive = tasks.update().where(*stopped).values(state=State.WAITING, failures=0)
    connection.execute(revive.values(cause=None, refusal=None, failed_on=None))
    connection.execute(jobs.update().where(jobs.c.id == job_id).values(cancelled=None))


def _write_job(db: Database, connection: sa.Connection, new: NewJob) -> int:
    values: dict[str, Any] = {
        "kind": new.kind,
        "owner": new.owner,
        "spec": new.spec,
        "needs": [],
        "cancelled": None,
        "submitted_at": db.now,
    }
    insert = db.insert(jobs).values(name=new.name, **values)
    upsert = insert.on_conflict_do_update(index_elements=["name"], set_=values)
    return int(connection.execute(upsert.returning(jobs.c.id)).scalar_one())


def _hold_data(
    db: Database, connection: sa.Connection, job_id: int, data: Mapping[str, Callable[[], bytes]]
) -> None:
    for digest, content in data.items():
        if not connection.scalar(sa.select(sa.exists().where(datasets.c.digest == digest))):
            pieces.insert_new(db, connection, datasets, [{"digest": digest, "parquet": content()}])
        hold = db.insert(job_datasets).values(job_id=job_id, digest=digest)
        connection.execute(hold.on_conflict_do_nothing())


def _hold_series(
    db: Database, connection: sa.Connection, job_id: int, series: Sequence[tuple[str, int]]
) -> None:
    connection.execute(
        job_series.update().where(job_series.c.job_id == job_id).values(iterations=0)
    )
    insert = db.insert(job_series)
    upsert = insert.on_conflict_do_update(
        index_elements=["job_id", "series"],
        set_={name: insert.excluded[name] for name in ("iterations", "uses")},
    )
    if series:
        rows = [
            {"job_id": job_id, "series": key, "iterations": n, "uses": uses}
            for (key, n), uses in Counter(series).items()
        ]
        connection.execute(upsert, rows)
