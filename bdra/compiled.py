"""How every kernel is compiled."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar, cast

import filelock
import numba

Function = TypeVar("Function", bound=Callable[..., object])

_LONGEST_COMPILE = 60
_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk.

    The GIL is released so that a worker's lease is renewed while a kernel runs. numba notices a
    change only to the file of the function itself: after editing one that it calls, delete the
    ``__pycache__`` folder beside it.
    """
    return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))


@contextlib.contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    """Around a first use: one process compiles, and the others wait and then load its work."""
    done = Path(numba.njit(_here, cache=True).stats.cache_path, f"{name}.compiled")
    with contextlib.ExitStack() as held:
        if not done.exists():
            with contextlib.suppress(filelock.Timeout):  # Its holder may be frozen.
                held.enter_context(filelock.FileLock(f"{done}.lock", timeout=_LONGEST_COMPILE))
            if done.exists():
                held.close()
        yield
        done.touch()


def inner(function: Function) -> Function:
    """For a function that only compiled code may call: it is given no entry from Python."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def _here() -> None:
    """Asked to cache this, numba tells where its cache is."""
