"""How every kernel is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk.

    The GIL is released so that a worker's lease is renewed while a kernel runs. numba notices a
    change only to the file of the function itself: after editing one that it calls, delete the
    ``__pycache__`` folder beside it.
    """
    return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))


def inner(function: Function) -> Function:
    """For a function that only compiled code may call: it is given no entry from Python."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))
