"""What reads a file or fits a model. Each function runs in a process of its own, through JSON."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bdra.errors import InputError
from bdra.reading.source import Source, hints_of
from bdra.reading.tables import preview as preview_of
from bdra_db import Progress
from bdra_scheduler.analysis.findings import Findings, Judging
from bdra_scheduler.options import Options
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import advice, frames, pages
from bdra_scheduler.report.classifiers import how_it_went
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.web import folder
from bdra_scheduler.workflows import classify as classifying
from bdra_scheduler.workflows import compare as comparing
from bdra_scheduler.workflows import example as examples
from bdra_scheduler.workflows import results

Flags = dict[str, Any]


def example(table: str) -> None:
    examples.write(Path(table))


def preview(table: str, flags: Flags) -> dict[str, Any]:
    with _hiding_the_path(table):
        return preview_of(Source(table), hints_of(**flags)).model_dump()


def check(table: str, flags: Flags) -> int:
    with _hiding_the_path(table):
        _judging(flags)
        return comparing.check(Question.of(table, Options.of(flags)))


def compare(table: str, flags: Flags, out: str) -> bool:
    """Write a comparison's files in the folder ``out``. Return False if it was cancelled."""
    observer = _CollectingObserver()
    model = Path(out, folder.MODEL)
    with _hiding_the_path(table):
        compared = comparing.compare(
            Question.of(table, Options.of(flags)), _judging(flags), observer, model
        )
    findings = compared.findings
    if findings.missing and not findings.failed:
        return False
    compared.classifier  # noqa: B018  It raises if failures left nothing to recommend.
    page, body = pages.report_and_body(findings)
    plain = findings.plain or findings
    shown = {
        "sentences": advice.sentences(plain),
        "checks": [each.model_dump() for each in plain.checks],
        "cautions": plain.warnings[len(plain.checks) :],
        "missing": plain.missing,
        "shortened": compared.shortened,
        "body": body,
    }
    Path(out, folder.REPORT).write_text(page, "utf-8")
    Path(out, folder.RESULT).write_text(json.dumps(frames.as_json(findings), allow_nan=False))
    Path(out, folder.SHOWN).write_text(json.dumps(shown))
    return True


def result(name: str) -> dict[str, Any]:
    return frames.as_json(_stored(name, typical_tables=False))


def report(name: str) -> str:
    return pages.report(_stored(name, typical_tables=True))


def classify(table: str, flags: Flags, out: str) -> dict[str, list[str]]:
    """Write predictions beside the model in the folder ``out``. Return the notes and warnings."""
    observer = _CollectingObserver()
    model = Path(out, folder.MODEL)
    with _hiding_the_path(table), Path(out, folder.PREDICTIONS).open("wb") as file:
        rows = classifying.keeping_all(model, classifying.NewRows(table, **flags))
        predictions, classified = classifying.classify(model, rows, observer)
        write_csv(predictions, file)
    return {
        "told": [*how_it_went(classified), *observer.notes],
        "warnings": [*observer.warnings, *classified.warnings],
    }


def _judging(flags: Flags) -> Judging:
    return Judging.of(flags.get("metric"), flags.get("tolerance"))


def _stored(name: str, *, typical_tables: bool) -> Findings:
    return results.report(name, Judging.of(None, typical_tables=typical_tables))


@contextlib.contextmanager
def _hiding_the_path(table: str) -> Iterator[None]:
    """Name a file without its path in errors: where the server keeps it is no user's concern."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(table, Path(table).name)) from None


class _CollectingObserver:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.warnings: list[str] = []

    def read(self, table: Description) -> None:
        """Do nothing: the page has shown the table, and the report has the warnings."""

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    @contextlib.contextmanager
    def progress(self, title: Callable[[], str]) -> Iterator[Callable[[Progress], None]]:
        yield lambda _: None  # The page reads progress from the database.
