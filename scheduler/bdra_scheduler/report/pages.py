"""HTML: a report as a page of its own, and reports and evaluations inside a notebook's page."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report import advice, drawing
from bdra_scheduler.report.drawing import Picture
from bdra_scheduler.report.provenance import paragraphs
from bdra_scheduler.report.sections import Part, sections
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.report.templating import templates

_MAX_ROWS = 500


def report(
    findings: Findings, *, inside: bool = False, on_part: Callable[[Part], None] = lambda _: None
) -> str:
    """``inside`` leaves out the page around it. ``on_part`` is given each table and figure."""
    template = templates().get_template("report.html" if inside else "page.html")
    return template.render(_content(findings, on_part))


def report_and_body(findings: Findings) -> tuple[str, str]:
    """The page, and its tables and figures alone, to go under another page's heading."""
    content = _content(findings, lambda _: None)
    page, body = (templates().get_template(name) for name in ("page.html", "body.html"))
    return page.render(content), body.render(content)


def brief(sentences: Sequence[str], sheets: Sequence[Sheet]) -> str:
    """A few sentences above some tables, for inside a page."""
    template = templates().get_template("brief.html")
    return template.render(sentences=sentences, parts=[_shown(sheet) for sheet in sheets])


def _content(findings: Findings, on_part: Callable[[Part], None]) -> dict[str, object]:
    findings, shown = findings.plain or findings, []
    with drawing.style():
        for section in sections(findings):
            for part in section.parts:
                on_part(part)
            shown.append(vars(section) | {"parts": [_shown(part) for part in section.parts]})
    return {
        "report": findings,
        "advice": advice.sentences(findings),
        "how": findings.recommended and advice.how_to_train(findings),
        "plan": findings.summary.plan,
        "sections": shown,
        "methods": paragraphs(findings),
        "day": date.today(),
    }


def _shown(part: Part) -> dict[str, object]:
    if isinstance(part, Picture):
        return {"caption": part.caption, "svg": base64.b64encode(part.svg).decode()}
    if len(part.rows) > _MAX_ROWS:
        note = f"{part.note} These are the first {_MAX_ROWS} rows. The folder tables has all."
        return {"sheet": replace(part, rows=part.rows[:_MAX_ROWS], note=note)}
    return {"sheet": part}
