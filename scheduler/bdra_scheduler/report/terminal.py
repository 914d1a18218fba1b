"""Sentences, tables and JSON on standard output."""

import io
import json
import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.sheet import Sheet, Strong

_WIDTH = 100
"""Of a table, unless a terminal has another."""


def say(*lines: str) -> None:
    for line in lines:
        print(for_terminal(line))


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def print_sheet(sheet: Sheet, console: Console | None = None) -> None:
    """Print a table. If it is too wide, it goes on below with its first column repeated."""
    console = console or Console(width=None if sys.stdout.isatty() else _WIDTH)
    console.print(Text(for_terminal(sheet.title), "bold"), soft_wrap=True)
    for columns in sheet.column_groups(console.width):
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


def as_text(sheet: Sheet) -> str:
    written = io.StringIO()
    print_sheet(sheet, Console(file=written, width=_WIDTH, force_jupyter=False, color_system=None))
    return written.getvalue()


def _text(cell: str) -> Text:
    return Text(for_terminal(cell), "bold" if isinstance(cell, Strong) else "")
