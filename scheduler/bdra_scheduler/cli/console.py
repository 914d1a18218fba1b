"""What the commands share: their options, and standard error for what they say on the way."""

import logging
from argparse import Namespace
from typing import TYPE_CHECKING

from bdra_scheduler.report import description
from bdra_scheduler.report.progress import progress_bar

if TYPE_CHECKING:
    from bdra_scheduler.options import Options
    from bdra_scheduler.planning.description import Description

log = logging.getLogger("bdra")


def options_of(arguments: Namespace) -> "Options":
    """Check the flags that are options."""
    from bdra_scheduler.options import Options, declared

    names = [option.name for option in declared(arguments.command)]
    return Options.of({name: getattr(arguments, name) for name in names}, from_text=True)


class _Console:
    """The observer of a workflow that a command runs."""

    progress = staticmethod(progress_bar)

    def read(self, table: "Description") -> None:
        for line in description.lines(table):
            self.note(line)
        for warning in table.warnings:
            self.warn(warning)

    def note(self, text: str) -> None:
        log.info("%s", text)

    def warn(self, text: str) -> None:
        log.warning("%s", text)


STDERR = _Console()
