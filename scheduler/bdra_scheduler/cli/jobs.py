"""status, failures, cancel and delete."""

import sys
from argparse import Namespace
from functools import partial

from bdra_scheduler.cli.console import INCOMPLETE, STDERR
from bdra_scheduler.report import jobs as shown
from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.wording import counted
from bdra_scheduler.workflows import jobs


def status(arguments: Namespace) -> int | None:
    if arguments.watch:
        jobs.watch(arguments.name, STDERR)
    listing = jobs.listing(arguments.name)
    if listing.full_disk:
        STDERR.warn(listing.full_disk)
    if arguments.json:
        print_json(shown.as_json(listing, one=arguments.name is not None))
    else:
        print_sheet(shown.sheet(listing))
        if arguments.name is not None:
            say(*shown.details(listing))
    return INCOMPLETE if arguments.watch and not listing.complete else None


def failures(arguments: Namespace) -> None:
    say(*shown.causes(arguments.name, jobs.failures(arguments.name)))


def cancel(arguments: Namespace) -> None:
    stopped = jobs.cancel(arguments.name, partial(_consent, arguments, "Cancel"))
    say(f"Cancelled {counted(stopped, 'task')}. The results stay, and `bdra retry` goes on.")


def delete(arguments: Namespace) -> None:
    freed = jobs.delete(arguments.name, partial(_consent, arguments, "Delete"))
    say(f"Deleted {arguments.name}, and {counted(freed, 'result')} that no other sweep uses.")


def _consent(arguments: Namespace, verb: str, whose: str) -> bool:
    """A script cannot be asked, and goes on."""
    if arguments.yes or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        STDERR.warn(whose)
        return True
    print(f"{for_terminal(whose)} {verb} it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
