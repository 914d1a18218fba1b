"""What a command says while it works goes to standard error."""

import logging
from typing import TYPE_CHECKING

from bdra_scheduler.report import description
from bdra_scheduler.report.progress import progress_bar

if TYPE_CHECKING:
    from bdra_scheduler.planning.description import Description

log = logging.getLogger("bdra")


class _Observer:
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


STDERR = _Observer()
