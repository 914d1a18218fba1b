"""Apart from its query, so that a front can show it without loading SQLAlchemy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """A job's tasks by state, and their estimated seconds."""

    tasks: dict[str, int]
    """``waiting``, ``running``, ``done``, ``failed`` and ``cancelled``."""
    seconds_done: float
    seconds_left: float
    active: bool
    """Whether anything is running or can start."""
