"""How every kernel is compiled. numba takes half a second to load, so that waits for first use."""

import contextlib
import functools
import inspect
import sys
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

_LONGEST_COMPILE = 60
_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}

_interpreted_until: ContextVar[float | None] = ContextVar("interpreted until", default=None)


class _Inner:
    """A function that kernels call. Called from Python, it runs as it is written."""

    def __init__(self, function: Callable[..., Any], make: Callable[[], Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self._make = make

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    @functools.cached_property
    def native(self) -> Any:
        return self._make()

    @property
    def _numba_type_(self) -> Any:
        """What numba takes this for, when it meets it in a kernel."""
        from numba.core.registry import cpu_target

        native = self.native
        cpu_target.typing_context.refresh()  # An intrinsic has only now been registered.
        return cpu_target.typing_context.resolve_value_type(native)


class _Kernel(_Inner):
    def __call__(self, *arguments: Any) -> Any:
        until = _interpreted_until.get()
        return (self.function if until and time.monotonic() < until else self.native)(*arguments)


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk.

    The GIL is released so that a worker's lease is renewed while a kernel runs. numba notices a
    change only to the file of the function itself: after editing one that it calls, delete the
    ``__pycache__`` folder beside it.
    """
    return cast(Function, _Kernel(function, lambda: _jit(function, cache=True, nogil=True)))


def inner(function: Function) -> Function:
    """For a function that only kernels call. It compiles faster with no entry from Python.

    It is inlined, so that numba can leave out the counting of references to its arrays.
    """
    options = {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, _Inner(function, lambda: _jit(function, **options)))


def intrinsic(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    """For an inner function that compiles to the instructions of one of numba's intrinsics."""

    def make() -> Any:
        from numba import extending

        return extending.intrinsic(definition)

    def decorate(function: Function) -> Function:
        return cast(Function, _Inner(function, make))

    return decorate


@contextlib.contextmanager
def interpreted(seconds: float) -> Iterator[None]:
    """Kernels that start within so long run as Python: hundreds of times slower, but at once."""
    token = _interpreted_until.set(time.monotonic() + seconds)
    try:
        with np.errstate(all="ignore"):  # Compiled integers wrap around without a word too.
            yield
    finally:
        _interpreted_until.reset(token)


def is_loaded() -> bool:
    return "numba" in sys.modules


def is_on_disk(kernel: Callable[..., object]) -> bool:
    """Tell whether it has been compiled since its file was installed. This loads numba."""
    assert isinstance(kernel, _Kernel)
    source = Path(inspect.getfile(kernel.function))
    name = f"{source.stem}.{kernel.function.__name__}-*.py3{sys.version_info.minor}.nbi"
    indices = Path(kernel.native.stats.cache_path).glob(name)
    return any(each.stat().st_mtime >= source.stat().st_mtime for each in indices)


@contextlib.contextmanager
def one_at_a_time(name: str) -> Iterator[None]:
    """Around a first use: one process compiles, and the others wait and then load its work."""
    import filelock

    done = Path(_jit(_here, cache=True).stats.cache_path, f"{name}.compiled")
    with contextlib.ExitStack() as held:
        if not done.exists():
            with contextlib.suppress(filelock.Timeout):  # Its holder may be frozen.
                held.enter_context(filelock.FileLock(f"{done}.lock", timeout=_LONGEST_COMPILE))
            if done.exists():
                held.close()
        yield
        done.touch()


def _jit(function: Callable[..., object], **options: bool) -> Any:
    import numba

    return numba.njit(function, **options, **_OPTIONS)


def _here() -> None:
    """Asked to cache this, numba tells where its cache is."""
