"""The cluster's workers, which say for a lease at a time that they are there."""

from dataclasses import dataclass

import sqlalchemy as sa

from bdra_db.database import Database
from bdra_db.schema import State, tasks, workers
from bdra_db.tasks import Needs

_FORGET_SECONDS = 3600


@dataclass(frozen=True)
class Worker:
    name: str
    slots: int
    offers: Needs


def announce(db: Database, worker: Worker, lease: float) -> bool:
    """Returns whether any task is waiting, which saves an idle worker a second statement."""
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
