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
from numpy.typing import DTypeLike, NDArray

Function = TypeVar("Function", bound=Callable[..., object])

_LONGEST_COMPILE = 60
_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "no_rewrites": True}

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

    def make() -> Any:
        return _jit(function, cache=True, nogil=True, pipeline_class=_lowering().KernelCompiler)

    return cast(Function, _Kernel(function, make))


def inner(function: Function) -> Function:
    """For a function that only kernels call. It compiles faster with no entry from Python.

    Unless it makes arrays, with `zeros` or `empty`, it is inlined and counts no references to any.
    It must then return none.
    """

    def make() -> Any:
        makes_arrays = _makes_arrays(function)
        return _jit(
            function,
            no_cpython_wrapper=True,
            forceinline=not makes_arrays,
            pipeline_class=_lowering().InnerCompiler,
            _nrt=makes_arrays,
        )

    return cast(Function, _Inner(function, make))


def intrinsic(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    """For an inner function that compiles to the instructions of one of numba's intrinsics."""

    def make() -> Any:
        from numba import extending

        return extending.intrinsic(definition)

    def decorate(function: Function) -> Function:
        return cast(Function, _Inner(function, make))

    return decorate


@intrinsic(lambda context, shape, dtype: _lowering().allocation(shape, dtype, is_cleared=True))
def zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Do as NumPy's, which numba would compile afresh for each shape and type."""
    return np.zeros(shape, dtype)


@intrinsic(lambda context, shape, dtype: _lowering().allocation(shape, dtype, is_cleared=False))
def empty(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    return np.empty(shape, dtype)


@inner
def clear(values: NDArray[Any]) -> None:
    """Do as ``values[:] = 0``, which numba would compile afresh wherever it stands."""
    for i in range(len(values)):
        values[i] = 0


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


def use_first(name: str, use: Callable[[], object], *, wait: bool) -> bool:
    """Call something that may compile, in one process at a time. The others then load its work.

    Without ``wait``, return False if another process is at it.
    """
    import filelock

    done = Path(_jit(_here, cache=True).stats.cache_path, f"{name}.compiled")
    with contextlib.ExitStack() as held:
        if not done.exists():
            try:
                held.enter_context(
                    filelock.FileLock(f"{done}.lock", _LONGEST_COMPILE if wait else 0)
                )
            except filelock.Timeout:  # After so long, its holder may be frozen.
                if not wait:
                    return False
            if done.exists():
                held.close()
        use()
        done.touch()
    return True


def _jit(function: Callable[..., object], **options: object) -> Any:
    import numba

    return numba.njit(function, **options, **_OPTIONS)


def _makes_arrays(function: Callable[..., Any]) -> bool:
    called = map(function.__globals__.get, function.__code__.co_names)
    inners = [each for each in called if isinstance(each, _Inner)]
    return any(each in (zeros, empty) or _makes_arrays(each.function) for each in inners)


def _lowering() -> Any:
    from bdra import lowering

    return lowering


def _here() -> None:
    """Asked to cache this, numba tells where its cache is."""
