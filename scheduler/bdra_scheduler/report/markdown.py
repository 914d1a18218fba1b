"""A table for Markdown."""

from bdra_scheduler.report.escaping import for_markdown
from bdra_scheduler.report.sheet import Sheet


def table(sheet: Sheet) -> str:
    sides = ["---" if at < sheet.words else "---:" for at in range(len(sheet.headings))]
    rows = sheet.headings, sides, *sheet.rows
    lines = [f"| {' | '.join(map(for_markdown, row))} |" for row in rows]
    return "\n".join([*lines, *["", for_markdown(sheet.note)] * bool(sheet.note)])
