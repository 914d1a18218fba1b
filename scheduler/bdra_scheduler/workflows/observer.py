"""How a workflow tells its front what is going on."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from bdra.messages import Message
from bdra_db import Progress

if TYPE_CHECKING:
    from bdra_scheduler.planning.datasets import Description


class Listener(Protocol):
    def note(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


class Observer(Listener, Protocol):
    def read(self, table: "Description") -> None:
        """Take the description of a table that has been read."""

    def progress(
        self, title: Callable[[], str]
    ) -> AbstractContextManager[Callable[[Progress], None]]:
        """Return a context for a wait. It gives a function to call with each new progress."""


def told(checks: list[Message], observer: Observer) -> list[Message]:
    """Warn of each check, and return them."""
    for check in checks:
        observer.warn(check)
    return checks
