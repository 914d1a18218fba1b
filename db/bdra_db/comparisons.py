"""The comparisons that a web service was asked for. Each is a job from the moment it is asked.

Until the service has read its table, the job is of kind `KIND` and has no tasks. The sweep that is
then planned takes its place, under the same name and id. A row of the table ``comparisons`` holds
the question, and the state of the whole: planning, the sweep, and writing the model and the report.
"""

import time
from dataclasses import dataclass, field, fields

import sqlalchemy as sa

from bdra_db import jobs as job_store
from bdra_db.database import Database
from bdra_db.schema import ACTIVE, State, comparisons, jobs

KIND = "comparison"

_UNFINISHED = comparisons.c.state.in_(ACTIVE)
_DELETED = comparisons.c.job_id.is_(None)


@dataclass(frozen=True)
class Comparison:
    name: str
    upload: str
    """The id of its table in the service's folder."""
    file: str
    fields: dict[str, list[str]]
    """The form, as it was filled in."""
    expected: int
    """The number of its results."""
    submitted_at: float = field(default_factory=time.time)
    state: str = State.WAITING
    """One of `bdra_db.STATES`."""
    fault: str = ""
    """Why it failed."""
    job_id: int | None = None

    @property
    def is_unfinished(self) -> bool:
        return self.state in ACTIVE


def of_job(connection: sa.Connection, job_id: int) -> Comparison | None:
    """Return the comparison that a job is, or None if no service was asked for it."""
    return next(iter(_select(connection, comparisons.c.job_id == job_id)), None)


def is_unfinished(db: Database, job_id: int) -> bool:
    """Return whether the job is a comparison that waits or runs."""
    with db.single() as connection:
        comparison = of_job(connection, job_id)
    return comparison is not None and comparison.is_unfinished


def resume(db: Database, job_id: int) -> None:
    """Have the service go on with the job, if it is a comparison that failed or was cancelled."""
    _requeue(db, job_id, [State.FAILED, State.CANCELLED])


class ComparisonStore:
    """The comparisons whose files are in one folder. Services with other folders may share a db."""

    def __init__(self, db: Database, folder_id: str, owner: str) -> None:
        self.db = db
        self._folder_id = folder_id
        self._owner = owner
        self._is_ours = comparisons.c.folder == folder_id

    def add(self, new: Comparison, *, adopt: bool = False) -> bool:
        """Store a comparison with a job for it. Return False if its name is taken.

        With ``adopt``, a job that has the name already is taken to be this comparison's.
        """
        job = {"name": new.name, "kind": KIND, "owner": self._owner, "spec": {}, "needs": []}
        insert_job = jobs.insert().values(**job, submitted_at=new.submitted_at).returning(jobs.c.id)
        with self.db.plan() as connection:
            job_id = connection.scalar(sa.select(jobs.c.id).where(jobs.c.name == new.name))
            if _select(connection, self._is_named(new.name)):
                return False
            if job_id is None:
                job_id = connection.scalar(insert_job)
            elif not adopt or of_job(connection, job_id):
                return False
            row = vars(new) | {"folder": self._folder_id, "job_id": job_id}
            connection.execute(comparisons.insert(), row)
        return True

    def get(self, name: str) -> Comparison | None:
        return next(iter(self._read(comparisons.c.name == name, ~_DELETED)), None)

    def all(self) -> list[Comparison]:
        """Return them in the order in which they were asked for."""
        return self._read(~_DELETED)

    def unfinished(self) -> list[Comparison]:
        return self._read(_UNFINISHED, ~_DELETED)

    def deleted(self) -> list[Comparison]:
        """Return those whose jobs have been deleted, and whose files are still to be removed."""
        return self._read(_DELETED)

    def forget(self, name: str) -> None:
        """Remove the row of a deleted comparison, once its files are gone."""
        with self.db.single(writes=True) as connection:
            connection.execute(comparisons.delete().where(self._is_named(name), _DELETED))

    def start(self, comparison: Comparison) -> bool:
        """Mark a comparison as running. Return False if it has been cancelled or deleted."""
        # Its sweep may replace only a job of the same owner, and the service may have a new one.
        unplanned = jobs.update().where(jobs.c.id == comparison.job_id, jobs.c.kind == KIND)
        with self.db.single(writes=True) as connection:
            connection.execute(unplanned.values(owner=self._owner))
        return self.set_state(comparison, State.RUNNING)

    def set_state(self, comparison: Comparison, state: str, fault: str = "") -> bool:
        """Record how far a comparison has come. Return False if it was cancelled or deleted."""
        update = comparisons.update().where(comparisons.c.job_id == comparison.job_id, _UNFINISHED)
        with self.db.single(writes=True) as connection:
            return connection.execute(update.values(state=state, fault=fault)).rowcount == 1

    def requeue(self, comparison: Comparison) -> None:
        """Let a comparison that has ended, in whatever way, wait for its turn again."""
        _requeue(self.db, comparison.job_id, [State.DONE, State.FAILED, State.CANCELLED])

    def withdraw_sweep(self, name: str) -> None:
        """Repeat a cancel or a delete, which a process that was still planning may have undone.

        Call it once that process has been stopped. Its sweep would otherwise run on a cluster.
        """
        job = job_store.find(self.db, name)
        if job is None:
            return
        with self.db.read() as connection:
            comparison = of_job(connection, job.id)
        if comparison is None and job.owner == self._owner:
            job_store.delete(self.db, job.id)
        elif comparison and comparison.state == State.CANCELLED:
            job_store.cancel(self.db, job.id)

    def _is_named(self, name: str) -> sa.ColumnElement[bool]:
        return self._is_ours & (comparisons.c.name == name)

    def _read(self, *conditions: sa.ColumnElement[bool]) -> list[Comparison]:
        with self.db.single() as connection:
            return _select(connection, self._is_ours, *conditions)


def _requeue(db: Database, job_id: int | None, states: list[State]) -> None:
    ended = comparisons.c.job_id == job_id, comparisons.c.state.in_(states)
    with db.single(writes=True) as connection:
        connection.execute(comparisons.update().where(*ended).values(state=State.WAITING, fault=""))


def _select(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Comparison]:
    columns = [comparisons.c[each.name] for each in fields(Comparison)]
    query = sa.select(*columns).where(*conditions).order_by(comparisons.c.submitted_at)
    return [Comparison(*row) for row in connection.execute(query)]
