"""The store: jobs, their tasks, and every result. It knows nothing of learning.

The names here need no SQLAlchemy, so a front can use them and still start quickly.
"""

from dataclasses import dataclass

STATES = ("waiting", "running", "done", "failed", "cancelled")
"""The states of a task or a comparison, as users see them."""


class StoreError(Exception):
    """The request or the database is wrong. The message names the cause and the fix."""


class UnavailableError(Exception):
    """The database cannot be reached now. The same call may work later."""


@dataclass(frozen=True)
class Progress:
    """A job's tasks by state, and their estimated seconds."""

    tasks: dict[str, int]
    """The number of tasks in each of `STATES`."""
    seconds_done: float
    seconds_left: float
    active: bool
    """Whether anything is running or can start."""
