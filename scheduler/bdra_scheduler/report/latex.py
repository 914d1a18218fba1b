"""A table for LaTeX, with the booktabs package."""

from collections.abc import Sequence

from bdra_scheduler.report.escaping import for_latex
from bdra_scheduler.report.sheet import Sheet, Strong


def table(sheet: Sheet) -> str:
    sides = "l" * sheet.words + "r" * (len(sheet.headings) - sheet.words)
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{for_latex(f'{sheet.title}. {sheet.note}'.strip())}}}",
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        _row(sheet.headings),
        r"\midrule",
        *map(_row, sheet.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str]) -> str:
    texts = (
        rf"\textbf{{{for_latex(c)}}}" if isinstance(c, Strong) else for_latex(c) for c in cells
    )
    # The braces keep a first cell such as (a) from being taken for a rule's option.
    return "{}" + " & ".join(texts) + r" \\"
