"""The commands as Python calls. They give the same numbers, under the same ``BDRA_`` settings."""

import contextlib
import inspect
import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from bdra.errors import InputError
from bdra.models.classifier import Classifier
from bdra.parameters import suggest
from bdra_scheduler.analysis.findings import Findings, Judging
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import files, frames
from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.progress import in_notebook, progress_bar
from bdra_scheduler.report.results import ComparisonResult, EvaluationResult
from bdra_scheduler.workflows import compare as comparing
from bdra_scheduler.workflows import evaluate as evaluating
from bdra_scheduler.workflows import run as running
from bdra_scheduler.workflows import train as training
from bdra_worker import settings

_FLAG = r"(?<= )--([a-z-]+)(?: (\d+)\b| (?!too\b)([\w.-]+|'.+')(?=\.$))?"
"""With its value, if that is a number or ends the message."""

AnyPath = str | os.PathLike[str]
_Columns = str | int | Sequence[str | int] | None


class _Settings(TypedDict, total=False):
    db: str | None
    broker: str | None
    data: AnyPath | None
    device: str | None
    lease_seconds: float | None
    task_seconds: float | None


class _Flags(_Settings, total=False):
    drop: _Columns
    use: _Columns
    categorical: _Columns
    sheet: str | int | None
    header: bool | None
    encoding: str | None
    decimal: str | None
    transpose: bool
    sample: int | None
    time: str | int | None
    weight: str | int | None
    cost: Mapping[Any, float] | Sequence[str] | str | None
    seed: int
    jobs: int | None
    bins: int | str
    missing: str
    direction: str
    technique: str
    criterion: str
    priors: str
    max_cells: int | None


def compare(
    table: Any,
    target: str | int,
    *,
    repeats: int | None = None,
    group: str | int | None = None,
    test_path: Any = None,
    metric: str | None = None,
    tolerance: float | None = None,
    columns: int | None = None,
    budget: float | None = None,
    save: AnyPath | None = None,
    name: str | None = None,
    replace: bool = False,
    out: AnyPath | None = None,
    **flags: Unpack[_Flags],
) -> ComparisonResult:
    """Find the simplest method that predicts as well as the best, as ``bdra compare`` does.

    Results are stored, so a call that is stopped or repeated computes only what is missing.

    Parameters
    ----------
    table : path or DataFrame
        Of pandas, polars or Arrow.
    target : str or int
        The column to predict: its name or, failing that, its number from 1.
    repeats : int or None
        The number of random splits. None is as many as the budget allows, up to 180.
    group : str or None
        A column whose rows stay on one side of a split, or "duplicates".
    test_path : path, DataFrame or None
        Rows to test on, in place of random splits.
    metric : str or None
        "error", "balanced-error", "macro-f1", "auc", "average-precision", "log-loss" or "cost".
        None is the error or, with ``cost``, the cost.
    tolerance : float or None
        The points that a simpler method may give up. None is 1, or a quarter of the best error.
    columns : int or None
        The most columns that the recommended method may need.
    budget : float or None
        About how many seconds it may take on two cores. None is 60.
    save : path or None
        A file to write the recommended classifier in.
    name : str or None
        Of the sweep that holds the results. ``replace`` takes the name from another user.
    out : path or None
        A folder to write the HTML report, figures and tables in.
    **flags
        Any other flag of the command, such as ``drop=["notes"]`` or ``cost={"fraud": 20}``.
    """
    judging, folder = Judging.of(metric, tolerance), _report_folder(out)
    own = {
        "repeats": repeats,
        "group": group,
        "test_path": test_path,
        "name": name,
        "replace": replace,
        "columns": columns,
        "budget": budget,
    }
    with _asking(table, target, own, flags) as question:
        file = None if save is None else Path(save).expanduser()
        compared = comparing.compare(question, judging, observer := _Observer(), file)
    _conclude(compared.findings.plain or compared.findings, observer)
    if folder:
        files.write(compared.findings, folder)
    return ComparisonResult(compared)


def evaluate(
    table: Any,
    target: str | int,
    *,
    method: str = "adrs",
    max_rows: int | None = None,
    metric: str | None = None,
    holdout: int | None = None,
    repeats: int | None = None,
    group: str | int | None = None,
    test_path: Any = None,
    **flags: Unpack[_Flags],
) -> EvaluationResult:
    """Estimate a method's error on new rows, as ``bdra evaluate`` does.

    Parameters
    ----------
    holdout : int or None
        The rows to test on in a split. None is a tenth, or 1 for ADRS's error on up to 2,000 rows.
    repeats : int or None
        The number of such hold-outs. None is 30.
    method, max_rows
        As for `train`. A method may also be an estimator's import path.
    table, target, metric, group, test_path, **flags
        As for `compare`.
    """
    own = {"holdout": holdout, "repeats": repeats, "group": group, "test_path": test_path}
    own |= {"method": method, "max_rows": max_rows}
    with _asking(table, target, own, flags) as question:
        return EvaluationResult(evaluating.evaluate(question, _Observer(), metric))


def train(
    table: Any,
    target: str | int,
    *,
    method: str = "adrs",
    max_rows: int | None = None,
    out: AnyPath | None = None,
    **flags: Unpack[_Flags],
) -> Classifier:
    """Fit a method on all rows, as ``bdra train`` does.

    Parameters
    ----------
    method : str
        "adrs", "scorecard", "logistic", "forest", "boosting", "ann", "mlp" or "majority". A
        preprocessor may go in front, and settings behind: ``"pca+ann[hidden=5]"``.
    max_rows : int or None
        A bound on a scorecard's rows. None is 40.
    out : path or None
        A file to save the classifier in.
    table, target, **flags
        As for `compare`.
    """
    with _asking(table, target, {"method": method, "max_rows": max_rows}, flags) as question:
        return training.train(
            question, _Observer(), None if out is None else Path(out).expanduser()
        ).classifier


def run_sweep(
    sweep: AnyPath | dict[str, Any],
    *,
    jobs: int | None = None,
    metric: str | None = None,
    out: AnyPath | None = None,
) -> dict[str, pd.DataFrame]:
    """Run or resume a sweep as ``bdra run`` does, under the same ``BDRA_`` settings.

    Parameters
    ----------
    sweep : path, str or dict
        A sweep file, the name of a built-in study, or what a sweep file would hold. There a data
        set may be ``{"name": ..., "data": frame, "target": ...}``.
    jobs : int or None
        Local processes. None is one per core.
    metric : str or None
        As for `compare`.
    out : path or None
        A folder to write the HTML report, figures and tables in.

    Returns
    -------
    dict of DataFrame
        ``methods``, ``pairs``, ``across``, ``configs`` and ``features``. The report's warnings,
        and any failure, are given as Python warnings.
    """
    judging, folder = Judging.of(metric, typical_tables=out is not None), _report_folder(out)
    observer = _SweepObserver()
    findings = running.run(
        sweep if isinstance(sweep, dict) else Path(sweep), judging, observer, jobs=jobs
    )
    _conclude(findings, observer)
    if folder:
        files.write(findings, folder)
    return frames.as_frames(findings)


@contextlib.contextmanager
def _asking(
    table: Any, target: str | int, own: Mapping[str, Any], flags: Mapping[str, Any]
) -> Iterator[Question]:
    for unknown in sorted(flags.keys() - _Flags.__optional_keys__):
        known = sorted({*own, *_Flags.__optional_keys__})
        raise TypeError(f"There is no keyword {unknown!r}. {suggest(unknown, known)}")
    given = {key: flags[key] for key in _Settings.__optional_keys__ if flags.get(key) is not None}
    with settings.overridden(given):
        try:
            yield Question.of(table, {**flags, **own, "target": target})
        except InputError as error:
            raise InputError(_with_keywords(str(error))) from None


def _with_keywords(text: str) -> str:
    """A message names flags, which here are keywords: ``--max-cells 9`` is ``max_cells=9``."""
    known = {*_Flags.__optional_keys__, *compare.__annotations__, *evaluate.__annotations__}

    def keyword(flag: re.Match[str]) -> str:
        name, number, word = flag[1].replace("-", "_"), flag[2], flag[3]
        value = repr(shlex.split(word)[0]) if word else number or ""
        return f"{name}={value}" if name in known else flag[0]

    return re.sub(_FLAG, keyword, text)


def _report_folder(out: AnyPath | None) -> Path | None:
    if out is None:
        return None
    files.check_writable(folder := Path(out).expanduser())
    return folder


def _conclude(findings: Findings, observer: "_Observer") -> None:
    for text in filter(
        None, [findings.missing, *map(str, findings.failed[:1]), *findings.warnings]
    ):
        observer.warn(text)


class _Observer:
    """Warnings become Python's own, each once, and point at the line that made the call."""

    progress = staticmethod(progress_bar)
    _words = staticmethod(_with_keywords)

    def __init__(self) -> None:
        self._told: list[str] = []

    def read(self, table: Description) -> None:
        for note in table.notes:
            self.note(note)
        for warning in table.warnings:
            self.warn(warning)

    def note(self, text: str) -> None:
        print(for_terminal(self._words(text)), file=sys.stdout if in_notebook() else sys.stderr)

    def warn(self, text: str) -> None:
        if text.endswith(tuple(self._told)):
            return
        self._told.append(text)
        callers = (each.frame.f_globals.get("__name__", "") for each in inspect.stack(0))
        ours = takewhile(lambda name: name.startswith(("bdra_scheduler.", "contextlib")), callers)
        warnings.warn(self._words(text), stacklevel=len(list(ours)) + 1)


class _SweepObserver(_Observer):
    _words = staticmethod(lambda text: text)

    def read(self, table: Description) -> None:
        """The report gives each table's warnings, under its name."""
