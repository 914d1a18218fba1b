"""The cluster's workers, and the short queues of task ids that they are sent.

A worker counts as live for one lease after it has announced itself.
"""

import json
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import sqlalchemy as sa

from bdra_db.database import Database
from bdra_db.schema import State, jobs, tasks, workers
from bdra_db.tasks import Needs

_FORGET_SECONDS = 3600


@dataclass(frozen=True)
class Worker:
    name: str
    slots: int
    offers: Needs


def announce(db: Database, worker: Worker, lease: float) -> bool:
    """Mark a worker as live. Return whether any task waits, which saves a second statement."""
    values = {"slots": worker.slots, "offers": worker.offers, "deadline": db.now + lease}
    insert = db.insert(workers).values(name=worker.name, **values)
    upsert = insert.on_conflict_do_update(index_elements=["name"], set_=values)
    waiting = sa.exists().where(tasks.c.state == State.WAITING)
    with db.single(writes=True) as connection:
        return bool(connection.scalar(upsert.returning(waiting)))


def withdraw(db: Database, name: str) -> None:
    """Remove a worker, and any that vanished long ago."""
    gone = (workers.c.name == name) | (workers.c.deadline < db.now - _FORGET_SECONDS)
    with db.write() as connection:
        connection.execute(workers.delete().where(gone))


def live(db: Database) -> list[Worker]:
    query = sa.select(*workers.c["name", "slots", "offers"]).where(workers.c.deadline > db.now)
    with db.single() as connection:
        return [Worker(**row) for row in connection.execute(query.order_by("name")).mappings()]


def fill_queue(
    db: Database, queue: str, window: int, accepts: Callable[[Needs], bool], lease: float
) -> list[tuple[int, str]]:
    """Mark tasks as queued until ``window`` are, and return their ids and labels to be sent.

    Each place goes to the job that has the fewest tasks under way, and among equals by lot, so no
    sweep is stuck behind another.
    """
    waiting = tasks.c.state == State.WAITING
    with db.write() as connection:
        under_way, queued = _under_way(connection, queue)
        room = window - queued
        if room <= 0:
            return []
        # Whoever else is filling a queue has locked other tasks, and these are skipped.
        first = sa.select(tasks.c.id, tasks.c.label).order_by(tasks.c.id).limit(room)
        first = first.with_for_update(skip_locked=True)
        candidates = []
        busy = sa.exists().where(tasks.c.job_id == jobs.c.id, waiting)
        for job, needs in connection.execute(sa.select(jobs.c.id, jobs.c.needs).where(busy)).all():
            if accepted := [each for each in needs if accepts(json.loads(each))]:
                query = first.where(tasks.c.job_id == job, waiting)
                if accepted != needs:
                    query = query.where(tasks.c.needs.in_(accepted))
                turns = enumerate(connection.execute(query), under_way[job])
                candidates += [(turn, random.random(), *task) for turn, task in turns]
        chosen = [(task, label) for _, _, task, label in sorted(candidates)[:room]]
        if chosen:
            mark = tasks.update().where(tasks.c.id.in_([task for task, _ in chosen]))
            connection.execute(
                mark.values(state=State.QUEUED, worker=queue, deadline=db.now + lease)
            )
    return chosen


def overdue_queues(db: Database) -> dict[str, int]:
    """Return the queues in which a task has waited a whole lease, each with its length."""
    query = sa.select(tasks.c.worker, sa.func.count()).where(tasks.c.state == State.QUEUED)
    late = query.group_by(tasks.c.worker).having(sa.func.min(tasks.c.deadline) < db.now)
    with db.single() as connection:
        return {queue: n for queue, n in connection.execute(late)}  # noqa: C416


def take_back_overdue(db: Database, queue: str) -> int:
    """Let a queue's overdue tasks be sent again, and return their number."""
    late = sa.select(tasks.c.id).where(*_is_in(queue), tasks.c.deadline < db.now)
    free = tasks.update().where(tasks.c.id.in_(late.with_for_update(skip_locked=True)))
    with db.write() as connection:
        return connection.execute(free.values(state=State.WAITING)).rowcount


def _is_in(queue: str) -> tuple[sa.ColumnElement[bool], ...]:
    return tasks.c.state == State.QUEUED, tasks.c.worker == queue


def _under_way(connection: sa.Connection, queue: str) -> tuple[Counter[int], int]:
    """Count each job's tasks that are queued or running, and all the tasks in this queue."""
    query = sa.select(tasks.c.job_id, sa.and_(*_is_in(queue)))
    found = connection.execute(query.where(tasks.c.state.in_([State.QUEUED, State.RUNNING]))).all()
    return Counter(job for job, _ in found), sum(bool(ours) for _, ours in found)
