"""Send waiting tasks to the workers that can take them.

Workers with the same offers share a queue, which gets only tasks that they can compute. So nothing
waits for a kind of worker that is absent, and no message bounces between workers.
"""

import hashlib
import json
from collections import Counter
from functools import partial

from bdra_db import workers
from bdra_db.database import Database
from bdra_db.tasks import Needs
from bdra_worker import settings
from bdra_worker.broker import Broker
from bdra_worker.needs import is_accelerator, suits_accelerator, unmet

WINDOW = 2
"""Queued tasks per process: enough that none idles, and few enough that a new sweep starts soon."""


def queue_for(offers: Needs) -> str:
    digest = hashlib.sha256(json.dumps(offers, sort_keys=True).encode()).hexdigest()
    return f"{'gpu' if is_accelerator(offers) else 'cpu'}.{digest[:8]}"


def top_up(db: Database, broker: Broker) -> None:
    """Fill every queue: first with the tasks that suit its device, then with whatever is left."""
    live = workers.live(db)
    slots: Counter[str] = Counter()
    for worker in live:
        slots[queue_for(worker.offers)] += worker.slots
    kinds = {queue_for(worker.offers): worker.offers for worker in live}
    mixed = len({is_accelerator(offers) for offers in kinds.values()}) > 1
    for only_suited in (True, False) if mixed else (False,):
        for queue, offers in kinds.items():
            accepts = partial(_accepts, offers, only_suited)
            window = WINDOW * slots[queue]
            broker.send_all(
                queue, workers.fill_queue(db, queue, window, accepts, settings.lease_seconds())
            )


def take_back_lost(db: Database, broker: Broker) -> int:
    """Free the overdue tasks of queues that have lost messages, or all their workers."""
    served = {queue_for(worker.offers) for worker in workers.live(db)}
    return sum(
        workers.take_back_overdue(db, queue)
        for queue, queued in workers.overdue_queues(db).items()
        if queue not in served or broker.length(queue) < queued
    )


def _accepts(offers: Needs, only_suited: bool, needs: Needs) -> bool:
    if only_suited and suits_accelerator(needs) != is_accelerator(offers):
        return False
    return not unmet(needs, offers)
