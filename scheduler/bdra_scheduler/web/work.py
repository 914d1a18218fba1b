"""What reads a file or fits a model. Each function runs in a process of its own, through JSON."""

import contextlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.messages import Message
from bdra.models.making import load_model
from bdra.reading.source import Source
from bdra.reading.tables import preview as preview_of
from bdra_db import Progress
from bdra_scheduler.analysis.alternatives import Alternative
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.options import Options
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import advice, frames, pages, top_rows, validation
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.decision import Told, key_of
from bdra_scheduler.report.predictions import predicted_sentences
from bdra_scheduler.web import folder
from bdra_scheduler.workflows import choosing, run
from bdra_scheduler.workflows import classify as classifying
from bdra_scheduler.workflows import compare as comparing
from bdra_scheduler.workflows import example as examples
from bdra_scheduler.workflows import validate as validating

Flags = dict[str, Any]


def example(table: str) -> None:
    examples.write("tumours", Path(table))


def preview(table: str, flags: Flags) -> dict[str, Any]:
    with _hiding_the_path(table):
        return preview_of(Source(table), Options.of(flags).hints).model_dump()


def profile(table: str, flags: Flags) -> dict[str, Any]:
    with _hiding_the_path(table):
        checks, features = comparing.cures(Question.of(table, Options.of(flags)))
    return {"checks": _dumped(checks), "features": features}


def check(table: str, flags: Flags) -> int:
    with _hiding_the_path(table):
        return comparing.check(Question.of(table, Options.of(flags)))


def compare(table: str, flags: Flags, out: str) -> bool:
    """Write a comparison's files in the folder ``out``. Return False if it was cancelled."""
    observer = _CollectingObserver()
    options = Options.of(flags | {"save": Path(out, folder.MODEL)})
    with _hiding_the_path(table):
        compared = comparing.compare(Question.of(table, options), observer)
    findings = compared.findings
    if findings.missing and not findings.failed:
        return False
    compared.trained  # noqa: B018  It raises if failures left nothing to recommend.
    _write(findings, Path(out), compared.shortened)
    return True


def show(name: str, out: str) -> None:
    """Write the same files for a comparison that was made in a terminal."""
    findings = run.report(name, Options())
    trained = choosing.recommended(findings)
    folder.write_whole(Path(out, folder.MODEL), trained.to_json().encode())
    _write(findings, Path(out), None)


def alternative(name: str, method: str, out: str) -> None:
    trained = choosing.picked_by(Options(comparison=name, method=method))
    folder.write_whole(Path(out), trained.to_json().encode())


def _write(findings: Findings, out: Path, shortened: str | None) -> None:
    """The page's file comes last, since it shows that the others are there."""
    plain = findings.plain or findings
    home = f"/models/{quote(findings.summary.plan.name, safe='')}"

    def link(each: Alternative) -> str:
        return home if each.is_recommended else f"{home}@{quote(key_of(each))}"

    page, pieces = pages.report_and_pieces(findings, link)
    content = frames.as_json(findings)
    told = Told.of(plain)
    assert plain.summary.plan.choice
    asked = plain.summary.plan.choice.asked
    listed = {each["key"]: dict(each) for each in content["alternatives"]}
    for each, share in choosing.top_tenths(findings):
        listed[key_of(each)]["top_tenth"] = share
    shown = pieces | {
        "sentences": advice.sentences(plain)[:1],
        "checks": _dumped([*told.warnings, *told.done]),
        "routine": len(told.done),
        "cautions": [],
        "notes": _dumped(asked.notes if asked else []),
        "missing": plain.missing,
        "shortened": Message(shortened or "").dump(),
        "alternatives": listed,
    }
    shutil.rmtree(out / folder.ALTERNATIVES, ignore_errors=True)
    folder.write_whole(out / folder.REPORT, page.encode())
    folder.write_whole(out / folder.RESULT, json.dumps(content, allow_nan=False).encode())
    folder.write_whole(out / folder.SHOWN, json.dumps(shown).encode())


def result(name: str) -> dict[str, Any]:
    return frames.as_json(run.report(name, Options(), typical_tables=False))


def report(name: str) -> str:
    return pages.report(run.report(name, Options()))


def classify(table: str, flags: Flags, out: str) -> dict[str, Any]:
    """Write predictions and their top tenth beside the model in the folder ``out``.

    Return the notes, the warnings and the start of that top.
    """
    observer = _CollectingObserver()
    model = Path(out, folder.MODEL)
    scores = []
    with _hiding_the_path(table), Path(out, folder.PREDICTIONS).open("wb") as file:
        options = classifying.keeping_all(model, table, Options.of(flags))
        predictions, predicted = classifying.classify(model, table, options, observer)
        by = top_rows.ranked_by(predicted.trained)

        def noting_scores(frame: pd.DataFrame) -> pd.DataFrame:
            scores.append(frame[by].to_numpy(float))
            return frame

        write_csv(map(noting_scores, predictions), file)
    told: dict[str, Any] = {
        "told": _dumped([*predicted_sentences(predicted), *observer.notes]),
        "warnings": _dumped([*observer.warnings, *predicted.warnings]),
    }
    if predicted.confusion or predicted.misses.rows:
        target = predicted.trained.target
        told["told"] += _dumped(
            [f"To look ahead, give the model rows whose {target} is not known yet."]
        )
    if predicted.rows:
        ranked = np.concatenate(scores)
        top = top_rows.write(Path(out, folder.PREDICTIONS), ranked, Path(out, folder.TOP))
        told |= {"top": top_rows.first(top, ranked, predicted.trained), "top_rows": len(top)}
    return told


def check_model(file: str) -> None:
    with _hiding_the_path(file):
        load_model(file)


def validate(table: str, flags: Flags, out: str) -> dict[str, list[Any]]:
    """Write a validation's files beside the model in the folder ``out``. Return the warnings."""
    observer = _CollectingObserver()
    trained = load_model(Path(out, folder.MODEL))
    with _hiding_the_path(table):
        validated = validating.validate(trained, table, Options.of(flags), observer)
    validated = replace(validated, source=Path(table).name)
    Path(out, folder.RESULT).write_text(json.dumps(validation.as_json(validated), allow_nan=False))
    Path(out, folder.REPORT).write_text(pages.of_validation(validated), "utf-8")
    Path(out, folder.SHOWN).write_text(
        json.dumps({"body": pages.of_validation(validated, inside=True)})
    )
    return {"told": _dumped(observer.notes), "warnings": _dumped(observer.warnings)}


def _dumped(messages: Iterable[str]) -> list[Any]:
    return [Message(each).dump() for each in messages]


@contextlib.contextmanager
def _hiding_the_path(table: str) -> Iterator[None]:
    """Name a file without its path in errors: where the server keeps it is no user's concern."""
    try:
        yield
    except InputError as error:
        message = error.message
        name = Path(table).name
        parts = (p.replace(table, name) if isinstance(p, str) else p for p in message.parts)
        raise InputError(*parts, kind=message.kind, option=message.option) from None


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
