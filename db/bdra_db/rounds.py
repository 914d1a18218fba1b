"""Jobs that go in rounds: a round's tasks run at once, and their outputs are added up."""

from collections.abc import Callable, Iterable, Iterator

import sqlalchemy as sa

from bdra_db import pieces
from bdra_db import tasks as task_store
from bdra_db.database import Database
from bdra_db.schema import FINAL_ROUND, LATER_PIECES, State, jobs, rounds, tasks
from bdra_db.tasks import NewTask


def total(db: Database, job_id: int, number: int) -> bytes | None:
    """Return a round's total, or None if it has not been finished."""
    with db.read() as connection:
        return _total(connection, job_id, number)


def begin(db: Database, job_id: int, number: int, new: Iterable[NewTask]) -> None:
    """Add the round's tasks, unless it has been begun before, or the job is cancelled or gone."""
    goes_on = sa.exists().where(jobs.c.id == job_id, jobs.c.cancelled.is_(None))
    with db.plan() as connection:
        if connection.scalar(sa.select(goes_on & ~sa.exists().where(*_tasks_of(job_id, number)))):
            task_store.add(connection, job_id, new)


def wake(db: Database) -> None:
    """Let each held task run again, if the other tasks of its job are done.

    It must follow the commit of a task, since two that finish at once do not see each other.
    """
    others = tasks.alias()
    open_round = sa.exists().where(
        others.c.job_id == tasks.c.job_id, others.c.state.not_in([State.DONE, State.HELD])
    )
    ready = tasks.update().where(tasks.c.state == State.HELD, ~open_round)
    with db.single(writes=True) as connection:
        connection.execute(ready.values(state=State.WAITING))


def outcome(db: Database, job_id: int) -> bytes | None:
    """Return the output of the job's final task, such as a model file, or None until then."""
    with db.read() as connection:
        return pieces.read(connection, tasks.c.output, *_tasks_of(job_id, FINAL_ROUND))


def finish(
    db: Database, job_id: int, number: int, add: Callable[[Iterator[bytes]], bytes]
) -> bytes | None:
    """Replace the tasks' outputs by their total and return it, or None if a task is not done."""
    ours = _tasks_of(job_id, number)
    with db.read() as connection:  # One moment, even if someone else is finishing the round.
        stored = _total(connection, job_id, number)
        if stored is not None:
            return stored
        found = connection.execute(sa.select(tasks.c.id, tasks.c.state).where(*ours)).all()
        if {state for _, state in found} != {State.DONE}:
            return None
        added = add(_output(connection, task) for task, _ in sorted(found))
    with db.write() as connection:
        if connection.execute(tasks.update().where(*ours).values(output=None)).rowcount:
            later = LATER_PIECES[tasks.c.output]
            connection.execute(
                later.delete().where(later.c.id.in_(sa.select(tasks.c.id).where(*ours)))
            )
            row = {"job_id": job_id, "round": number, "total": added}
            pieces.insert_new(db, connection, rounds, [row])
    return added


def _output(connection: sa.Connection, task_id: int) -> bytes:
    output = pieces.read(connection, tasks.c.output, tasks.c.id == task_id)
    assert output is not None
    return output


def _total(connection: sa.Connection, job_id: int, number: int) -> bytes | None:
    which = rounds.c.job_id == job_id, rounds.c.round == number
    return pieces.read(connection, rounds.c.total, *which)


def _tasks_of(job_id: int, number: int) -> tuple[sa.ColumnElement[bool], ...]:
    return tasks.c.job_id == job_id, tasks.c.round == number
