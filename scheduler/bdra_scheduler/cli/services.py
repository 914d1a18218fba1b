"""serve, worker, reconcile, migrate and doctor. Each imports its own workflow, to start quickly."""

import os
import signal
import sys
from argparse import Namespace

from bdra.loading import uncollected
from bdra_scheduler.cli.console import INCOMPLETE, STDERR
from bdra_scheduler.report.terminal import say


def serve(arguments: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.web import server
        from bdra_scheduler.web.site import Site

    with server.listen(arguments.host, arguments.port) as listener:
        site = Site.open(arguments.folder, arguments.model, arguments.jobs)
        address = server.address(listener)
        token = os.environ.get("BDRA_TOKEN", "").strip()
        if token:  # Logs are no place for this one.
            say(f"Open {address}, and sign in with BDRA_TOKEN.")
        else:
            token = site.folder.token()
            say(f"Open this link, which signs you in: {address}?token={token}")
        sys.stdout.flush()
        STDERR.note(f"Uploads are kept in {site.folder.path}. Ctrl-C stops the service.")
        if not server.is_private(listener):
            STDERR.warn("Other machines may reach this, and it is not encrypted. Put TLS in front.")
        hosts = [arguments.host, *os.environ.get("BDRA_HOSTS", "").replace(",", " ").split()]
        server.run(site, listener, token, hosts)


def worker(arguments: Namespace) -> int:
    with uncollected():
        from bdra_scheduler.workflows import cluster

    return cluster.work(arguments.jobs)


def reconcile(_: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.workflows import cluster

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    cluster.reconcile(STDERR)


def migrate(_: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.workflows import cluster

    database, version = cluster.upgrade(STDERR)
    say(f"{database} has the tables of version {version}.")


def doctor(_: Namespace) -> int | None:
    with uncollected():
        from bdra_scheduler.workflows.doctor import examine

    states = set()
    for part, state, text in examine():
        say(f"{state:8} {part}: {text}")
        states.add(state)
    return INCOMPLETE if "FAILED" in states else None
