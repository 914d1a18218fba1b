"""Import the large libraries quickly."""

import atexit
import contextlib
import gc
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def uncollected() -> Iterator[None]:
    """Modules are never garbage, and searching them for it takes a fifth of a short command."""
    loaded = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > loaded:
            gc.freeze()
            atexit.register(gc.freeze)
        gc.enable()
