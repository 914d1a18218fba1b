"""A process of the local pool. It runs one job's tasks until its parent is gone."""

import json
import os
import sys
import threading
from functools import partial


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    called = threading.Event()
    threading.Thread(target=_listen, args=[os.dup(0), called], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[:] = orders["path"]

    # Imported late, from the parent's path, and so that a parent that dies is noticed at once.
    from bdra.loading import uncollected

    with uncollected():
        from bdra_db import tasks
        from bdra_db.database import Database
        from bdra_worker import runner, settings
        from bdra_worker.outages import with_retries

    db, offers = Database(orders["db"]), runner.offers(orders["allow"])
    take = partial(tasks.claim_next, db, orders["job"], orders["name"], settings.lease_seconds())
    while True:
        called.clear()
        if claim := with_retries(take):
            runner.perform(db, claim, offers)
        else:
            called.wait()


def _listen(pipe: int, called: threading.Event) -> None:
    """A byte means that a task waits. The pipe closes when the parent ends, even by ``kill -9``."""
    while os.read(pipe, 4096):
        called.set()
    os._exit(0)


if __name__ == "__main__":
    main()
