"""Time calls and processes, and print tables as the docs hold them."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import psutil

BDRA = [sys.executable, "-m", "bdra_scheduler"]


def use_cores(n: int) -> None:
    """Confine this process and its children. Call it before importing a numerical library."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:n])
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(n)))


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def fastest(calls: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each call's best time. They take turns, so that a slow spell of the machine hits all."""
    times = [[seconds(call) for call in calls] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The largest resident size of any one process."""
    output: str
    megabytes_together: float
    """The most that all had at once, with shared pages counted once. Only if it is asked for."""


def run(
    command: Sequence[Any], watch: Iterable[int] = (), *, sums_memory: bool = False, **options: Any
) -> Run:
    """Run a command to a good end, watching its processes and those under the ids in ``watch``."""
    start, before, peak = time.perf_counter(), os.times(), 0
    together = 0
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, **options
    ) as process:
        roots = [psutil.Process(pid) for pid in (process.pid, *watch)]
        while True:
            try:
                output, _ = process.communicate(timeout=0.1)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, *map(_peak_bytes, roots))
                if sums_memory:
                    together = max(together, _bytes_together(roots[0]))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Run(time.perf_counter() - start, cpu, peak / 1e6, output, together / 1e6)


def _peak_bytes(root: psutil.Process) -> int:
    """The kernel's own high-water mark, which sampling would miss."""
    peaks = [0]
    with contextlib.suppress(psutil.Error, OSError):
        for process in (root, *root.children(recursive=True)):
            with open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
                peaks += [1024 * int(line.split()[1]) for line in status if "VmHWM" in line]
    return max(peaks)


def _bytes_together(root: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error, OSError):
        for process in (root, *root.children(recursive=True)):
            total += process.memory_full_info().pss
    return total


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], rule: str = "---") -> str:
    """Write a table in Markdown. ``rule`` aligns the columns after the first."""
    lines = [headings, ["---", *[rule] * (len(headings) - 1)], *rows]
    cells = ([" ".join(str(cell).split()) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(table(headings, rows, "---:"), end="\n\n", flush=True)
