"""Free the tasks of workers that have gone silent."""

from collections.abc import Sequence

import sqlalchemy as sa

from bdra_db.database import Database
from bdra_db.schema import ACTIVE, State, tasks
from bdra_db.tasks import failure

_SILENT = "Its worker stopped renewing the lease: it was killed, froze, or lost its connection."


def now(db: Database) -> float:
    return glance(db)[0]


def glance(db: Database) -> tuple[float, bool]:
    """The time, and whether any task can still make progress."""
    others = tasks.alias()
    stuck = sa.exists().where(others.c.job_id == tasks.c.job_id, others.c.state == State.FAILED)
    busy = sa.exists().where(tasks.c.state.in_(ACTIVE)) | sa.exists().where(
        tasks.c.state == State.HELD, ~stuck
    )
    with db.single() as connection:
        time, is_busy = connection.execute(sa.select(db.now, busy)).one()
    return float(time), bool(is_busy)


def expire(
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
    ended = ended if job_id is None else ended.where(tasks.c.job_id == job_id)
    free = tasks.update().where(tasks.c.id.in_(ended.with_for_update(skip_locked=True)))
    blameless = tasks.c.deadline < blameless_before
    with db.write() as connection:
        excused = connection.execute(free.where(blameless).values(state=State.WAITING))
        charged = connection.execute(free.where(~blameless).values(failure(_SILENT)))
        return excused.rowcount + charged.rowcount
