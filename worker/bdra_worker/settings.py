"""The settings that come from the environment. Child processes inherit them that way."""

import contextlib
import getpass
import math
import os
from collections.abc import Iterator, Mapping

from bdra.devices import Device
from bdra.errors import InputError

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The environment of a process that runs tasks: there is one per core already."""

FLAGS = {
    "db": ("URL", "the database (default: SQLite in bdra.db)"),
    "broker": ("URL", "Redis, to use the cluster's workers"),
    "data": ("DIR", "the catalogue's files, so that none is downloaded"),
    "device": ("D", "cpu (default), cuda, cuda:N or torch-cpu"),
    "lease_seconds": ("S", "how long a silent worker keeps a task (default: 60)"),
    "task_seconds": ("S", "a task's time limit (default: 3600)"),
}
"""The settings that are also flags and keywords, each with its metavar and its help."""


def variable(name: str) -> str:
    """Return the environment variable for a flag's name: BDRA_DB for ``db``."""
    return f"BDRA_{name.upper()}"


def database_url() -> str:
    return os.environ.get("BDRA_DB") or "sqlite:///bdra.db"


def broker_url() -> str | None:
    return os.environ.get("BDRA_BROKER") or None


def lease_seconds() -> float:
    return _number("BDRA_LEASE_SECONDS", 60)


def task_seconds() -> float:
    return _number("BDRA_TASK_SECONDS", 3600)


def device() -> Device:
    return Device((os.environ.get("BDRA_DEVICE") or "cpu").lower())


def shares_device() -> bool:
    """Tell whether one process trains for all, which takes a Unix socket."""
    return device().is_accelerator and os.name == "posix"


def allowed() -> list[str]:
    """The top-level packages, beside scikit-learn, that a worker may build estimators from."""
    modules = os.environ.get("BDRA_ALLOW", "").replace(",", " ").split()
    return sorted({module.partition(".")[0] for module in modules})


def cache_bytes() -> float:
    """The most that binned shards may take on this machine's disk."""
    return 1e9 * _number("BDRA_CACHE_GB", 10, lowest=0)


def default_processes() -> int:
    """One per core, or one for an accelerator that they cannot share."""
    if device().is_accelerator and not shares_device():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def owner() -> str:
    try:
        return os.environ.get("BDRA_OWNER") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user {os.getuid()}"


@contextlib.contextmanager
def overridden(values: Mapping[str, object]) -> Iterator[None]:
    """Set variables for a while, by their flags' names. None leaves one as it is."""
    variables = {variable(name): str(value) for name, value in values.items() if value is not None}
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def check() -> None:
    """Refuse a bad setting now, rather than in the middle of a task."""
    for setting in (lease_seconds, task_seconds, device, cache_bytes):
        setting()


def _number(name: str, default: float, lowest: int = 1) -> float:
    text = os.environ.get(name) or default
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not lowest <= number <= 1e6:
        raise InputError(f"{name} must be a number from {lowest} to 1000000, not {text!r}.")
    return number
