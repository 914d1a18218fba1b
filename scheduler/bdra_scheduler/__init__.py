"""Compare methods on a table, evaluate or train one, validate a model, or run any sweep."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdra_scheduler.api import compare, evaluate, run_sweep, train, validate

__all__ = ["compare", "evaluate", "run_sweep", "train", "validate"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts quickly.
    if name not in __all__:
        raise AttributeError(f"module 'bdra_scheduler' has no attribute {name!r}")
    return getattr(import_module("bdra_scheduler.api"), name)


def __dir__() -> list[str]:
    return __all__
