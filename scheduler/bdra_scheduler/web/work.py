"""What reads a file or fits a model. Each function is an errand, so it takes and gives JSON."""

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
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import advice, frames, pages
from bdra_scheduler.report.classifiers import how_it_went
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.progress import Clock, share_done
from bdra_scheduler.web import folder
from bdra_scheduler.workflows import classify as classifying
from bdra_scheduler.workflows import compare as comparing
from bdra_scheduler.workflows import example as examples
from bdra_scheduler.workflows import results
from bdra_worker import settings

Tell = Callable[[Any], None]
Flags = dict[str, Any]


def example(_: Tell, table: str) -> None:
    examples.write(Path(table))


def preview(_: Tell, table: str, flags: Flags) -> dict[str, Any]:
    with _by_its_name(table):
        return preview_of(Source(table), hints_of(**flags)).model_dump()


def check(_: Tell, table: str, flags: Flags) -> int:
    with _by_its_name(table):
        _judging(flags)
        return comparing.check(Question.of(table, flags))


def compare(tell: Tell, table: str, flags: Flags, out: str) -> bool:
    """False if it was cancelled from elsewhere."""
    observer, model = _Observer(tell, flags.get("jobs")), Path(out, folder.MODEL)
    with _by_its_name(table):
        compared = comparing.compare(Question.of(table, flags), _judging(flags), observer, model)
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


def result(_: Tell, name: str) -> dict[str, Any]:
    return frames.as_json(_stored(name, typical_tables=False))


def report(_: Tell, name: str) -> str:
    return pages.report(_stored(name, typical_tables=True))


def classify(tell: Tell, table: str, flags: Flags, out: str) -> dict[str, list[str]]:
    """The model is in the folder ``out``, where the predictions go too."""
    observer, model = _Observer(tell), Path(out, folder.MODEL)
    with _by_its_name(table), Path(out, folder.PREDICTIONS).open("wb") as file:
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
def _by_its_name(table: str) -> Iterator[None]:
    """Where the server keeps a file is no part of a message about it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(table, Path(table).name)) from None


class _Observer:
    def __init__(self, tell: Tell, processes: int | None = None) -> None:
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self._tell, self._cores = tell, processes or settings.default_processes()

    def read(self, table: Description) -> None:
        """The page has shown that, and the report has the warnings."""

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    @contextlib.contextmanager
    def progress(self, title: Callable[[], str]) -> Iterator[Callable[[Progress], None]]:
        clock = Clock()

        def show(now: Progress) -> None:
            planned = now.seconds_left / max(self._cores, now.tasks["running"])
            self._tell([share_done(now), clock.seconds_left(now) or planned])

        yield show
