"""The settings that come from the environment. Child processes inherit them that way."""

import math
import os

from bdra.errors import InputError

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The environment of a process that runs tasks: there is one per core already."""


def database_url() -> str:
    return os.environ.get("BDRA_DB") or "sqlite:///bdra.db"


def broker_url() -> str | None:
    return os.environ.get("BDRA_BROKER") or None


def lease_seconds() -> float:
    return _seconds("BDRA_LEASE_SECONDS", 60)


def task_seconds() -> float:
    return _seconds("BDRA_TASK_SECONDS", 3600)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _seconds(name: str, default: float) -> float:
    text = os.environ.get(name) or default
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 1 <= seconds <= 1e6:
        raise InputError(f"{name} must be a number of seconds from 1 to 1000000, not {text!r}.")
    return seconds
