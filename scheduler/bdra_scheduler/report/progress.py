"""What is shown while a command runs: the table that it read, and how far its job has come.

Progress is a bar in a terminal or a notebook, and elsewhere a line now and then.
"""

import contextlib
import functools
import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from bdra import amounts
from bdra_db import Progress
from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.wording import counted, duration, joined

if TYPE_CHECKING:
    from bdra_scheduler.planning.datasets import Description
_LINE_SECONDS = 15

Draw = Callable[[str, float, str], None]
"""Takes a title, the share that is done, and words for that."""


@contextlib.contextmanager
def progress_bar(title: Callable[[], str]) -> Iterator[Callable[[Progress], None]]:
    clock = Clock()

    def show(now: Progress) -> None:
        share = share_done(now)
        left = clock.seconds_left(now)
        tail = f"{share:.0%}, {now.tasks['done']:,} of {sum(now.tasks.values()):,} tasks"
        if now.tasks["failed"]:
            tail += f", {now.tasks['failed']:,} failed"
        if left is not None:
            tail += f", about {duration(left)} left"
        draw(for_terminal(title()), share, tail)

    with _display() as draw:
        yield show


def share_done(now: Progress) -> float:
    return now.seconds_done / ((now.seconds_done + now.seconds_left) or 1)


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def _display() -> AbstractContextManager[Draw]:
    if in_notebook():
        return _notebook_bar()
    return _terminal_bar() if sys.stderr.isatty() else _lines()


@contextlib.contextmanager
def _terminal_bar() -> Iterator[Draw]:
    from rich import progress as rich
    from rich.console import Console

    first = rich.TextColumn("{task.fields[title]}", markup=False)
    last = rich.TextColumn("{task.fields[tail]}", markup=False)
    console = Console(stderr=True)
    with rich.Progress(
        first, rich.BarColumn(), last, console=console, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=1, title="", tail="")
        yield lambda title, share, tail: bar.update(task, completed=share, title=title, tail=tail)


@contextlib.contextmanager
def _notebook_bar() -> Iterator[Draw]:
    """Draw with plain HTML, since rich's bar needs widgets that a notebook may not have."""
    from IPython.display import display

    place = display({}, raw=True, display_id=True)

    @functools.lru_cache(maxsize=1)
    def draw(title: str, share: float, tail: str) -> None:
        bar = f'{html.escape(title)} <progress value="{share}"></progress> {tail}'
        place.update({"text/html": bar, "text/plain": f"{title}: {tail}"}, raw=True)

    try:
        yield draw
    finally:
        place.update({"text/html": "", "text/plain": ""}, raw=True)


@contextlib.contextmanager
def _lines() -> Iterator[Draw]:
    due = time.monotonic() + _LINE_SECONDS

    def draw(title: str, _: float, tail: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            print(f"{title}: {tail}", file=sys.stderr)
            due = time.monotonic() + _LINE_SECONDS

    yield draw


class Clock:
    """Tells the time left from the pace since the first progress, which leaves out starting up."""

    def __init__(self) -> None:
        self._done_at_start: float | None = None
        self._first_progress: tuple[float, float] | None = None

    def seconds_left(self, now: Progress) -> float | None:
        """Take note of the progress, and return the time left, or None if it is too early."""
        if self._done_at_start is None:
            self._done_at_start = now.seconds_done
        if self._first_progress is None:
            if now.seconds_done > self._done_at_start:
                self._first_progress = time.monotonic(), now.seconds_done
            return None
        since, done_then = self._first_progress
        elapsed = time.monotonic() - since
        may_be_compiling = now.seconds_done < now.seconds_left / 4 and elapsed < 120
        if now.seconds_done <= done_then or may_be_compiling:
            return None
        return elapsed / (now.seconds_done - done_then) * now.seconds_left


_KINDS = {"numbers": "Numeric", "categories": "Categorical", "dates": "Dates", "text": "Text"}


def table_lines(table: "Description") -> list[str]:
    """Say what was understood of a table: its size, its columns by type, and its target."""
    size = [counted(table.rows, "row"), counted(len(table.kinds), "feature")]
    if table.missing_cells is not None:
        size.append(counted(table.missing_cells, "missing cell"))
    lists = {
        title: [name for name in table.kinds if table.kinds[name] == kind]
        for kind, title in _KINDS.items()
    }
    lists["Classes"] = [f"{label} ({n:,})" for label, n in table.class_rows.items()]
    notes = list(table.notes)
    if table.span:
        least, most = amounts.span(*table.span)
        notes.insert(0, f"Target: a number, from {least} to {most}.")
    return [
        f"{table.name}: {', '.join(size)}.",
        *(f"  {title} ({len(each)}): {joined(each, 12)}." for title, each in lists.items() if each),
        *(f"  {note}" for note in notes),
    ]
