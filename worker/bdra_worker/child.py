"""A process of the local pool. It runs one job's tasks until its parent is gone."""

import json
import os
import sys
import threading
import time
from functools import partial

_IDLE_SECONDS = 0.02


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[:] = orders["path"]

    # Imported late, so that a parent that dies meanwhile is noticed at once.
    from bdra_db import tasks
    from bdra_db.database import Database
    from bdra_worker import runner, settings
    from bdra_worker.outages import patiently

    db, offers = Database(orders["db"]), runner.offers(orders["allow"])
    take = partial(tasks.claim_next, db, orders["job"], orders["name"], settings.lease_seconds())
    while True:
        if claim := patiently(take):
            runner.perform(db, claim, offers)
        else:
            time.sleep(_IDLE_SECONDS)


def _end_with_parent(pipe: int) -> None:
    """The pipe closes when the parent ends, even by ``kill -9``."""
    os.read(pipe, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
