"""A process of the local pool. It runs one job's tasks until its parent is gone."""

import json
import os
import sys
import threading


def main() -> None:
    config = json.loads(sys.stdin.readline())
    woken = threading.Event()
    threading.Thread(target=_listen, args=[os.dup(0), woken], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[:] = config["path"]

    # Imported late, from the parent's path, and so that a parent that dies is noticed at once.
    from bdra.loading import uncollected

    with uncollected():
        from bdra_db.database import Database
        from bdra_worker import runner

    db = Database(config["db"])
    offers = runner.offers(config["allow"])
    while True:
        woken.clear()
        if claim := runner.take_next(db, config["job"], config["name"]):
            runner.perform(db, claim, offers)
        else:
            woken.wait()


def _listen(pipe: int, woken: threading.Event) -> None:
    """Wake the process at each byte, and end it when the parent ends, even by ``kill -9``."""
    while os.read(pipe, 4096):
        woken.set()
    os._exit(0)


if __name__ == "__main__":
    main()
