"""worker, reconcile, migrate and doctor."""

import signal
import sys
from argparse import Namespace

from bdra_scheduler.cli.exits import INCOMPLETE
from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.report.terminal import say
from bdra_scheduler.workflows import cluster
from bdra_scheduler.workflows.doctor import examine


def worker(arguments: Namespace) -> int:
    return cluster.work(arguments.jobs)


def reconcile(_: Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    cluster.reconcile(STDERR)


def migrate(_: Namespace) -> None:
    database, version = cluster.upgrade()
    say(f"{database} has the tables of version {version}.")


def doctor(_: Namespace) -> int | None:
    states = set()
    for part, state, text in examine():
        say(f"{state:8} {part}: {text}")
        states.add(state)
    return INCOMPLETE if "FAILED" in states else None
