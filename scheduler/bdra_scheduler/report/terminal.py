"""Sentences, tables and JSON on standard output."""

import io
import json
import sys
import textwrap
from dataclasses import replace
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.sheet import Sheet, Strong

_WIDTH = 100
"""Of a table, unless a terminal has another."""
_HEADING_WIDTH = 10


def say(*lines: str) -> None:
    for line in lines:
        print(for_terminal(line))


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content, allow_nan=False))


def print_sheet(sheet: Sheet, console: Console | None = None) -> None:
    """Print a table. If it is too wide, it wraps or goes on below with its first column again."""
    console = console or Console(width=None if sys.stdout.isatty() else _WIDTH)
    console.print(Text(for_terminal(sheet.title), "bold"), soft_wrap=True)
    if sum(sheet.widths) > console.width:
        sheet = _with_narrow_headings(sheet)
    widths = sheet.widths
    for columns in sheet.column_groups(console.width, first_wraps=True):
        table = Table(
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            padding=(0, 1, 0, 0),
            show_lines=sum(widths[at] for at in columns) > console.width,  # Rows that wrap.
        )
        for at in columns:
            side: Any = "left" if at < sheet.words else "right"
            heading = "\n".join(map(for_terminal, sheet.headings[at].splitlines()))
            table.add_column(Text(heading), justify=side, overflow="fold")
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


def _with_narrow_headings(sheet: Sheet) -> Sheet:
    """Break each heading into lines that are about as wide as the cells below it."""
    headings = []
    for heading, *cells in zip(sheet.headings, *sheet.rows, strict=True):
        width = max([_HEADING_WIDTH, *map(len, cells)])
        headings.append(textwrap.fill(heading, width, break_long_words=False))
    return replace(sheet, headings=headings)


def _text(cell: str) -> Text:
    return Text(for_terminal(cell), "bold" if isinstance(cell, Strong) else "")
