"""Results go to standard output, and progress to standard error."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bdra_db.status import Progress
from bdra_scheduler.escaping import for_terminal
from bdra_scheduler.sheet import Sheet, Strong, duration

_UNBOUNDED = 10_000
_LOG_SECONDS = 15


def say(text: str = "") -> None:
    print(for_terminal(text))


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def print_sheet(sheet: Sheet) -> None:
    """Too wide for the terminal, it goes on below with its first column repeated."""
    console = Console(width=None if sys.stdout.isatty() else _UNBOUNDED)
    console.print(Text(for_terminal(sheet.title), "bold"), soft_wrap=True)
    for columns in _pages(sheet, console.width):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for at in columns:
            side: Any = "left" if at < sheet.words else "right"
            table.add_column(_text(sheet.headings[at]), justify=side, overflow="fold")
        for row in sheet.rows:
            table.add_row(*(_text(row[at]) for at in columns))
        console.print(table)
    if sheet.note:
        console.print(Text(for_terminal(sheet.note), "dim"), soft_wrap=True)
    console.print()


@contextlib.contextmanager
def progress_bar(title: Callable[[], str]) -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    from rich import progress as rich

    console, clock, due = Console(stderr=True), _Clock(), time.monotonic() + _LOG_SECONDS
    words = [
        rich.TextColumn(f"{{task.fields[{name}]}}", markup=False) for name in ("title", "tail")
    ]
    bar = rich.Progress(
        words[0], rich.BarColumn(), words[1], console=console, transient=True, redirect_stdout=False
    )
    task = bar.add_task("", total=1, title="", tail="")

    def show(now: Progress) -> None:
        nonlocal due
        share = now.seconds_done / ((now.seconds_done + now.seconds_left) or 1)
        tail = f"{share:.0%}, {now.tasks['done']:,} of {sum(now.tasks.values()):,} tasks"
        tail += f", {now.tasks['failed']:,} failed" * bool(now.tasks["failed"]) + clock.left(now)
        bar.update(task, completed=share, title=for_terminal(title()), tail=tail)
        if not console.is_terminal and time.monotonic() > due:
            print(f"{for_terminal(title())}: {tail}", file=sys.stderr)
            due = time.monotonic() + _LOG_SECONDS

    with bar if console.is_terminal else contextlib.nullcontext():
        yield show


class _Clock:
    """Tells the time left from the pace since the first progress, which leaves out starting up."""

    def __init__(self) -> None:
        self._at_start: float | None = None
        self._first: tuple[float, float] | None = None

    def left(self, now: Progress) -> str:
        if self._at_start is None:
            self._at_start = now.seconds_done
        if self._first is None and now.seconds_done > self._at_start:
            self._first = time.monotonic(), now.seconds_done
        if self._first is None or now.seconds_done <= self._first[1]:
            return ""
        early = now.seconds_done < now.seconds_left / 4 and time.monotonic() < self._first[0] + 120
        if early:  # The pace may still be that of compiling.
            return ""
        pace = (time.monotonic() - self._first[0]) / (now.seconds_done - self._first[1])
        return f", about {duration(pace * now.seconds_left)} left"


def _text(cell: str) -> Text:
    return Text(for_terminal(cell), "bold" if isinstance(cell, Strong) else "")


def _pages(sheet: Sheet, width: int) -> list[Sequence[int]]:
    if sheet.words > 1:  # Words can wrap, and mean little apart from their row.
        return [range(len(sheet.headings))]
    widths = [
        max(map(cell_len, column)) + 2 for column in zip(sheet.headings, *sheet.rows, strict=True)
    ]
    pages = [[0]]
    for at in range(1, len(widths)):
        if len(pages[-1]) > 1 and sum(widths[each] for each in [*pages[-1], at]) > width:
            pages.append([0])
        pages[-1].append(at)
    return list(pages)
