"""A table for people to read, and how it is written in Markdown and in LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

from rich.cells import cell_len

from bdra_scheduler.report.escaping import for_latex, for_markdown

_LATEX_WIDTH = 110
"""The characters across one part. A part that is wider than the text is scaled down."""
_LATEX_ROWS = 32
_LATEX_FLOATS = 10
_LATEX_PREAMBLE = r"""% Needs \usepackage{booktabs,graphicx}
% XeLaTeX and LuaLaTeX print a name as it is written. pdfLaTeX prints it in Latin letters.
\providecommand{\bdraname}[2]{\ifdefined\Umathchar#1\else#2\fi}
"""


class Strong(str):
    """A cell that stands out."""


class Bar(str):
    """A cell that a page draws with a bar. ``length`` is from 0 to 1."""

    length: float

    def __new__(cls, text: str, length: float) -> Self:
        bar = super().__new__(cls, text)
        bar.length = length
        return bar


class Link(str):
    """A cell that leads to another page of the web service."""

    address: str

    def __new__(cls, text: str, address: str) -> Self:
        link = super().__new__(cls, text)
        link.address = address
        return link


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: int = 1
    """How many columns at the left hold words. The others hold numbers."""
    name: str = ""
    """The stem of its files' names."""

    @property
    def widths(self) -> list[int]:
        """Of the columns in characters, each with the gap after it."""
        widths = []
        for heading, *cells in zip(self.headings, *self.rows, strict=True):
            widths.append(max(map(cell_len, [*heading.split("\n"), *cells])) + 2)
        return widths

    def column_groups(self, width: int, *, first_wraps: bool = False) -> list[list[int]]:
        """Split the columns into groups of at most ``width`` characters, each with the first."""
        if self.words > 1:  # Words mean little apart from their row.
            return [[*range(len(self.headings))]]
        widths = self.widths
        if first_wraps:
            widths[0] = min(widths[0], width // 2)
        groups = [[0]]
        for at in range(1, len(widths)):
            if len(groups[-1]) > 1 and sum(widths[each] for each in [*groups[-1], at]) > width:
                groups.append([0])
            groups[-1].append(at)
        return groups


def to_markdown(sheet: Sheet) -> str:
    sides = ["---" if at < sheet.words else "---:" for at in range(len(sheet.headings))]
    rows = sheet.headings, sides, *sheet.rows
    lines = [f"| {' | '.join(map(for_markdown, row))} |" for row in rows]
    if sheet.note:
        lines += ["", for_markdown(sheet.note)]
    return "\n".join(lines)


def to_latex(sheet: Sheet) -> str:
    """Return tables that compile with any engine. A sheet too large for a page comes in parts."""
    parts = [*product(sheet.column_groups(_LATEX_WIDTH), range(0, len(sheet.rows), _LATEX_ROWS))]
    tables = []
    for number, (columns, first_row) in enumerate(parts, 1):
        title = f"{sheet.title} ({number} of {len(parts)})" if len(parts) > 1 else sheet.title
        sides = "".join("l" if at < sheet.words else "r" for at in columns)
        lines = [
            r"\begin{table}[htp]",
            r"\centering",
            rf"\caption{{{for_latex(f'{title}. {sheet.note}'.strip())}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{sides}}}",
            r"\toprule",
            _latex_row(sheet.headings, columns),
            r"\midrule",
            *(_latex_row(row, columns) for row in sheet.rows[first_row : first_row + _LATEX_ROWS]),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        tables.append("\n".join(lines) + "\n")
        if number % _LATEX_FLOATS == 0 and number < len(parts):
            tables.append("\\clearpage % LaTeX can hold back only so many tables.\n")
    return _LATEX_PREAMBLE + "".join(tables)


def _latex_row(row: Sequence[str], columns: Sequence[int]) -> str:
    # The braces keep a first cell such as (a) from being taken for a rule's option.
    return "{}" + " & ".join(_latex_cell(row[at]) for at in columns) + r" \\"


def _latex_cell(cell: str) -> str:
    return rf"\textbf{{{for_latex(cell)}}}" if isinstance(cell, Strong) else for_latex(cell)
