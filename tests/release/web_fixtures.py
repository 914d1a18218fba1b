"""Add a web folder as this code writes it: python -m tests.release.web_fixtures NAME.

It has a comparison that failed, one that was cancelled, one that waits, and one that is done.
"""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.servers import wait_for
from tests.tables import students
from tests.web.service import Service, submit, wait_until_done

TABLE = students(80).to_csv(index=False)
STATES = {"students": "done", "failed": "failed", "cancelled": "cancelled", "queued": "waiting"}


def fill(service):
    def ask(name, seed):
        options = {"target": "result", "name": name, "repeats": 2, "seed": seed}
        submit(service.client, TABLE, f"{name}.csv", **options).raise_for_status()

    def status(name):
        return service.client.get(f"/api/sweeps/{name}").json()

    ask("students", 0)
    wait_until_done(service.client, "students")
    ask("failed", 1)
    wait_for(lambda: status("failed")["tasks"]["waiting"], 600)
    children = psutil.Process(service.process.pid).children()
    [comparing] = [each for child in children for each in child.children()]
    comparing.suspend()
    ask("cancelled", 2)
    ask("queued", 3)
    service.client.post("/sweeps/cancelled/cancel")
    comparing.kill()
    wait_for(lambda: status("failed")["state"] == "failed")


def main(kept):
    with tempfile.TemporaryDirectory() as place:
        with contextlib.closing(Service(Path(place))) as service:
            fill(service)
        private = shutil.ignore_patterns("token", "lock")
        folder = shutil.copytree(Path(place, "bdra-web"), kept / "bdra-web", ignore=private)
        with contextlib.closing(sqlite3.connect(Path(place, "bdra.db"))) as db:
            db.execute("VACUUM INTO ?", [str(kept / "results.sqlite")])
    (kept / "states.json").write_text(json.dumps(STATES))
    [table] = folder.glob("uploads/*/file/students.csv")
    classify = [*service.program, "classify", folder / "comparisons/students/model.json", table]
    (kept / "classified.csv").write_bytes(subprocess.check_output(classify))


if __name__ == "__main__":
    main(Path(__file__).resolve().parent / "web-folders" / sys.argv[1])
