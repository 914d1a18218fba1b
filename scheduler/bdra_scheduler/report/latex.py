"""A table for LaTeX. It compiles with any engine, and fits the page."""

from collections.abc import Sequence
from itertools import product

from bdra_scheduler.report.escaping import for_latex
from bdra_scheduler.report.sheet import Sheet, Strong

_WIDTH, _ROWS = 110, 32
"""The characters and rows in one part. A part that is wider than the text is scaled down."""
_PREAMBLE = r"""% Needs \usepackage{booktabs,graphicx}
% XeLaTeX and LuaLaTeX print a name as it is written. pdfLaTeX prints it in Latin letters.
\providecommand{\bdraname}[2]{\ifdefined\Umathchar#1\else#2\fi}
"""


def table(sheet: Sheet) -> str:
    """A large one comes in parts, each with the first column."""
    places = [*product(sheet.column_groups(_WIDTH), range(0, len(sheet.rows), _ROWS))]
    parts = []
    for number, (columns, first) in enumerate(places, 1):
        part = f" ({number} of {len(places)})" * (len(places) > 1)
        sides = "".join("l" if at < sheet.words else "r" for at in columns)
        lines = [
            r"\begin{table}[htp]",
            r"\centering",
            rf"\caption{{{for_latex(f'{sheet.title}{part}. {sheet.note}'.strip())}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{sides}}}",
            r"\toprule",
            _row(sheet.headings, columns),
            r"\midrule",
            *(_row(row, columns) for row in sheet.rows[first : first + _ROWS]),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        parts.append("\n".join(lines) + "\n")
    return _PREAMBLE + "\\clearpage % LaTeX can hold back only so many tables.\n".join(
        "".join(parts[start : start + 10]) for start in range(0, len(parts), 10)
    )


def _row(row: Sequence[str], columns: Sequence[int]) -> str:
    cells = (row[at] for at in columns)
    texts = (
        rf"\textbf{{{for_latex(c)}}}" if isinstance(c, Strong) else for_latex(c) for c in cells
    )
    # The braces keep a first cell such as (a) from being taken for a rule's option.
    return "{}" + " & ".join(texts) + r" \\"
