"""From a sweep file to tasks, and from stored results to a verdict."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdra_scheduler.notebook import run_sweep

__all__ = ["run_sweep"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts quickly.
    if name != "run_sweep":
        raise AttributeError(f"module 'bdra_scheduler' has no attribute {name!r}")
    from bdra_scheduler.notebook import run_sweep

    return run_sweep
