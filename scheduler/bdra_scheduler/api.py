"""The commands as Python calls. They give the same numbers, under the same ``BDRA_`` settings."""

import contextlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from bdra.errors import InputError
from bdra.messages import Message, Option, as_keyword
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained, load_model
from bdra.models.regressor import Regressor
from bdra.parameters import suggest
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.options import Options, declared
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import constraints, files, frames, validation
from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.progress import in_notebook, progress_bar
from bdra_scheduler.report.results import ComparisonResult, EvaluationResult, ValidationResult
from bdra_scheduler.workflows import compare as comparing
from bdra_scheduler.workflows import evaluate as evaluating
from bdra_scheduler.workflows import run as running
from bdra_scheduler.workflows import train as training
from bdra_scheduler.workflows import validate as validating
from bdra_worker import settings

Function = TypeVar("Function", bound=Callable[..., Any])


def _shows_options_of(command: str) -> Callable[[Function], Function]:
    """List a command's keywords in a function's signature and docstring, for notebooks."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        entries = []
        for name, annotation, default, meaning in _keywords(command):
            if name not in signature.parameters:
                kind = inspect.Parameter.KEYWORD_ONLY
                parameters.append(inspect.Parameter(name, kind, default=default))
            entries.append(f"{name} : {annotation}\n    {meaning}")
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        docstring = inspect.getdoc(function) or ""
        function.__doc__ = docstring.replace("**keywords", "\n".join(entries))
        return function

    return decorate


def _keywords(command: str) -> Iterator[tuple[str, str, Any, str]]:
    """Give the name, type, default and meaning of each keyword that stands for a flag."""
    for option in declared(command):
        yield option.name, option.type_name, option.default, option.help
    for name, (_, meaning) in settings.FLAGS.items():
        yield name, f"as {settings.variable(name)}", None, meaning


@_shows_options_of("compare")
def compare(table: Any, target: str | int, **keywords: Any) -> ComparisonResult:
    """Find the simplest method that predicts as well as the best, as ``bdra compare`` does.

    Every flag is a keyword, such as ``drop=["notes"]`` or ``cost={"fraud": 20}``. Results are
    stored, so a call that is stopped or repeated computes only what is missing.

    Parameters
    ----------
    table : path or DataFrame
        of pandas, polars or Arrow
    **keywords
    """
    observer = _Observer()
    with _options("compare", keywords | _target(target)) as options:
        if options.out:
            files.check_writable(options.out)
        compared = comparing.compare(Question.of(table, options), observer)
    _conclude(compared.findings.plain or compared.findings, observer)
    if options.out:
        files.write(compared.findings, options.out)
    return ComparisonResult(compared, _in_python)


@_shows_options_of("evaluate")
def evaluate(table: Any, target: str | int, **keywords: Any) -> EvaluationResult:
    """Estimate a method's error on new rows, as ``bdra evaluate`` does.

    Parameters
    ----------
    table : path or DataFrame
        of pandas, polars or Arrow
    **keywords
    """
    with _options("evaluate", keywords | _target(target)) as options:
        question = Question.of(table, options)
        return EvaluationResult(evaluating.evaluate(question, _Observer()))


@_shows_options_of("train")
def train(table: Any = None, target: str | int | None = None, **keywords: Any) -> AnyTrained:
    """Fit a method on all rows, or take a model of a ``comparison``, as ``bdra train`` does.

    Parameters
    ----------
    table : path or DataFrame
        of pandas, polars or Arrow
    **keywords
    """
    observer = _Observer()
    with _options("train", keywords | ({} if target is None else _target(target))) as options:
        training.check_source(table, options)
        done = training.train_on(table, options, observer)
    for sentence in constraints.sentences(done.given_up):
        observer.note(sentence)
    return done.trained


@_shows_options_of("validate")
def validate(
    model: Any, table: Any, by: str | int | None = None, **keywords: Any
) -> ValidationResult:
    """Judge a saved model on new rows, as ``bdra validate`` does.

    Parameters
    ----------
    model : path, or what `train` or `load_model` gave
    table : path or DataFrame
        without the target's column, only drift is measured
    **keywords
    """
    observer = _Observer()
    with _options("validate", keywords | {"by": by}) as options:
        if not isinstance(model, str | os.PathLike | Classifier | Regressor):
            raise InputError(
                f"The model must be a file's path, or what train or load_model gave, not a "
                f"{type(model).__name__}. An estimator's save writes such a file."
            )
        if options.out:
            files.check_writable(options.out)
        trained = model if isinstance(model, Classifier | Regressor) else load_model(model)
        validated = validating.validate(trained, table, options, observer)
    for warning in validation.warnings(validated.found):
        observer.warn(warning)
    if options.out:
        files.write_validation(validated, options.out)
    return ValidationResult(validated, _in_python)


@_shows_options_of("run")
def run_sweep(
    sweep: str | os.PathLike[str] | dict[str, Any], **keywords: Any
) -> dict[str, pd.DataFrame]:
    """Run or resume a sweep, as ``bdra run`` does.

    Parameters
    ----------
    sweep : path, str or dict
        a sweep file, the name of a built-in study, or what a sweep file would hold; there a data
        set may be ``{"name": ..., "data": frame, "target": ...}``
    **keywords

    Returns
    -------
    dict of DataFrame
        ``methods``, ``pairs``, ``across``, ``configs`` and ``features``. The report's warnings,
        and any failure, are given as Python warnings.
    """
    observer = _SweepObserver()
    with _options("run", keywords) as options:
        if options.out:
            files.check_writable(options.out)
        asked = sweep if isinstance(sweep, dict) else Path(sweep)
        findings = running.run(asked, options, observer, typical_tables=bool(options.out))
    _conclude(findings, observer)
    if options.out:
        files.write(findings, options.out)
    return frames.as_frames(findings)


def _target(target: Any) -> dict[str, Any]:
    if not isinstance(target, str | Integral):
        raise InputError("The target is a column of the table. Give its name, not its values.")
    return {"target": target}


@contextlib.contextmanager
def _options(command: str, keywords: Mapping[str, Any]) -> Iterator[Options]:
    """Check a call's keywords. Inside, its settings hold and errors name keywords."""
    names = [option.name for option in declared(command)]
    known = [*names, *settings.FLAGS]
    for keyword in keywords:
        if keyword not in known:
            raise TypeError(f"There is no keyword {keyword!r}. {suggest(keyword, known)}")
    with settings.overridden({name: keywords.get(name) for name in settings.FLAGS}):
        try:
            yield Options.of({name: keywords.get(name) for name in names})
        except InputError as error:
            raise InputError(error.message.spelled(_in_python)) from None


def _in_python(option: Option) -> str | Option:
    is_keyword = option.name in Options.model_fields or option.name in settings.FLAGS
    return as_keyword(option) if is_keyword else option


def _conclude(findings: Findings, observer: "_Observer") -> None:
    if findings.missing:
        observer.warn(findings.missing)
    if findings.failed:
        observer.warn(str(findings.failed[0]))
    for warning in findings.warnings:
        observer.warn(warning)


class _Observer:
    """Warnings become Python's own, each once, and point at the line that made the call."""

    progress = staticmethod(progress_bar)

    def __init__(self) -> None:
        self._told: list[str] = []

    def read(self, table: Description) -> None:
        for note in table.notes:
            self.note(note)
        for warning in table.warnings:
            self.warn(warning)

    def note(self, text: str) -> None:
        stream = sys.stdout if in_notebook() else sys.stderr
        print(for_terminal(Message(text).spelled(_in_python)), file=stream)

    def warn(self, text: str) -> None:
        if text.endswith(tuple(self._told)):
            return
        self._told.append(text)
        callers = (each.frame.f_globals.get("__name__", "") for each in inspect.stack(0))
        ours = takewhile(lambda name: name.startswith(("bdra_scheduler.", "contextlib")), callers)
        warnings.warn(str(Message(text).spelled(_in_python)), stacklevel=len(list(ours)) + 1)


class _SweepObserver(_Observer):
    def read(self, table: Description) -> None:
        """Say nothing, since the report gives each table's warnings under its name."""
