"""Write a report: one page that needs nothing else, and its figures and tables beside it."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import jinja2

from bdra_scheduler.csv_output import write_csv
from bdra_scheduler.report import details, drawing, energy_figures, figures, frames, latex, sheets
from bdra_scheduler.report.content import Report
from bdra_scheduler.report.drawing import Picture
from bdra_scheduler.report.provenance import paragraphs
from bdra_scheduler.report.typical import typical_table
from bdra_scheduler.sheet import Sheet, Strong
from bdra_scheduler.stored import Stored

PAGE = "report.html"
_MAX_ROWS = 500
_MAX_LADDERS = 20


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Sheet | Picture | None]
    folded: bool = False


def write(report: Report, folder: Path) -> Path:
    """Returns the page's path."""
    for part in ("figures", "tables"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name, frame in frames.as_frames(report).items():
        with (folder / "tables" / f"{name}.csv").open("wb") as file:
            write_csv([frame], file)
    methods = paragraphs(report)
    (folder / "methods.txt").write_text("\n\n".join(methods) + "\n", "utf-8")
    with drawing.style():
        sections = [
            vars(section) | {"parts": parts}
            for section in _sections(report)
            if (parts := [_save(part, folder) for part in section.parts if _has_content(part)])
        ]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["strong"] = lambda cell: isinstance(cell, Strong)
    page = templates.get_template("page.html").render(
        report=report,
        plan=report.summary.plan,
        sections=sections,
        methods=methods,
        day=date.today(),
    )
    (folder / PAGE).write_text(page, "utf-8")
    return folder / PAGE


def _sections(report: Report) -> Iterator[Section]:
    summary, across = report.summary, report.across
    if not summary.methods:
        return
    parts: list[Sheet | Picture | None]
    for number, ladder in enumerate(report.ladders[:_MAX_LADDERS], 1):
        suffix, several = f"-{number}" * (number > 1), len(report.ladders) > 2
        parts = [
            replace(ladder.sheet(), name=f"levels{suffix}"),
            *energy_figures.pictures(ladder, suffix),
        ]
        yield Section(f"How far PCA can reduce: {ladder.title}", parts, folded=several)
    yield Section("Results", [figures.means(summary), *sheets.means(summary)])
    yield Section("Differences", [figures.forest(summary, across), sheets.pairs(summary)])
    if across:
        parts = [figures.critical_difference(across), sheets.duels(summary, across)]
        yield Section("Across data sets", parts)
    tables = details.configurations, details.parameters, details.choices
    yield Section("Settings", [table(summary) for table in tables])
    several = len(summary.plan.datasets) > 1
    yield Section("Dimensions", [details.dimensions(summary)] * several)
    for data in summary.plan.datasets:
        typical = typical_table(Stored(report.db, summary.plan, data))
        parts = [details.kept_features(summary, data.name), typical]
        yield Section(f"What ADRS found in {data.name}", parts, folded=several)


def _has_content(part: Sheet | Picture | None) -> bool:
    return isinstance(part, Picture) or bool(part and part.rows)


def _save(part: Sheet | Picture | None, folder: Path) -> dict[str, object]:
    """Write a part's own files, and return what the page shows of it."""
    if isinstance(part, Picture):
        svg, stem = io.BytesIO(), folder / "figures" / part.name
        part.figure.savefig(svg, format="svg", metadata={"Date": None})
        stem.with_suffix(".svg").write_bytes(svg.getvalue())
        part.figure.set_layout_engine("none")  # It has just been laid out.
        part.figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
        return {"caption": part.caption, "svg": base64.b64encode(svg.getvalue()).decode()}
    assert part
    if part.name:
        (folder / "tables" / f"{part.name}.tex").write_text(latex.table(part), "utf-8")
    if len(part.rows) > _MAX_ROWS:
        note = f"{part.note} These are the first {_MAX_ROWS} rows. The folder tables has all."
        return {"sheet": replace(part, rows=part.rows[:_MAX_ROWS], note=note)}
    return {"sheet": part}
