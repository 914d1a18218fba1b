"""Write a report: one page that needs nothing else, and its figures and tables beside it."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bdra.errors import InputError
from bdra.messages import Option
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report import frames
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.provenance import paragraphs
from bdra_scheduler.report.sheet import Sheet, to_latex

if TYPE_CHECKING:
    from bdra_scheduler.report.pages import Part
    from bdra_scheduler.workflows.validate import Validated

PAGE = "report.html"


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written, before hours are spent on the report."""
    folder = folder.resolve()
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(
            f"The report cannot be written in {folder}. Name a folder with ", Option("out"), "."
        )


def write(findings: Findings, folder: Path) -> Path:
    """Write the report in a folder, and return the page's path."""
    from bdra_scheduler.report import pages  # matplotlib takes a second to load.

    for part in ("figures", "tables"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name, frame in frames.as_frames(findings).items():
        with (folder / "tables" / f"{name}.csv").open("wb") as file:
            write_csv([frame], file)
    (folder / "methods.txt").write_text("\n\n".join(paragraphs(findings)) + "\n", "utf-8")
    (folder / PAGE).write_text(pages.report(findings, on_part=partial(_save, folder)), "utf-8")
    return folder / PAGE


def write_validation(validated: "Validated", folder: Path) -> Path:
    from bdra_scheduler.report import pages

    folder.mkdir(parents=True, exist_ok=True)
    (folder / PAGE).write_text(pages.of_validation(validated), "utf-8")
    return folder / PAGE


def _save(folder: Path, part: "Part") -> None:
    if not isinstance(part, Sheet):
        stem = folder / "figures" / part.name
        stem.with_suffix(".svg").write_bytes(part.svg)
        part.figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
    elif part.name:
        (folder / "tables" / f"{part.name}.tex").write_text(to_latex(part), "utf-8")
