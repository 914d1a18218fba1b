"""status, failures, cancel and delete."""

from argparse import Namespace

from bdra_scheduler.cli.exits import INCOMPLETE
from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.report import jobs as shown
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.wording import counted
from bdra_scheduler.workflows import jobs


def status(arguments: Namespace) -> int | None:
    listing = jobs.listing(arguments.name, STDERR, watch=arguments.watch)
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
    stopped = jobs.cancel(arguments.name)
    say(f"Cancelled {counted(stopped, 'task')}. The results stay, and `bdra retry` goes on.")


def delete(arguments: Namespace) -> None:
    freed = jobs.delete(arguments.name)
    say(f"Deleted {arguments.name}, and {counted(freed, 'result')} that no other sweep uses.")
