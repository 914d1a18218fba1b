"""Fit a classifier on all of a table's rows."""

import shlex
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bdra import costs
from bdra.adrs.table import Table
from bdra.checks.check import Check
from bdra.errors import InputError
from bdra.experiment import registry
from bdra.experiment.dataset import Dataset
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra_db import jobs, rounds, status
from bdra_db.status import Progress
from bdra_scheduler.analysis import checks
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import fits
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer, told
from bdra_worker import settings


class Trained(NamedTuple):
    classifier: Classifier
    checks: list[Check]


def train(question: Question, observer: Observer, out: Path | None = None) -> Trained:
    _check_storable(question)
    if out:
        file.check_writable(out)
    fit = _by_shards if _goes_by_shards(question) else _in_memory
    classifier, checked = fit(question, observer)
    return Trained(_hand_over(classifier, observer, out), checked)


def detach(question: Question, observer: Observer) -> tuple[str, list[Check]]:
    """Leave the fit to the cluster. Returns its name, for `fetch`."""
    _check_storable(question)
    if settings.broker_url() is None:
        raise InputError("--detach needs a cluster: set BDRA_BROKER. Without one, give --out.")
    if _goes_by_shards(question):
        return sharded.detach(question, observer)
    labelled, dataset, checked = _read(question, observer)
    recipe, seed = question.recipe, question.options.seed
    fits.detach(job := fits.whole_job(question.entry.name, labelled, dataset, recipe, seed))
    return job.name, checked


def fetch(name: str, observer: Observer, out: Path) -> Trained:
    file.check_writable(out)
    with closing(connect()) as db:
        job = jobs.get(db, name)
        [found], stored = status.status(db, job.id), rounds.outcome(db, job.id)
    if job.kind != fits.KIND or not found.expected:
        raise InputError(f"{name!r} was not started by `bdra train --detach`, so it has no model.")
    if stored is None:
        raise IncompleteError(_why_unfinished(name, found.progress))
    classifier = Classifier.from_json(stored)
    class_rows = dict(zip(classifier.classes, classifier.fitted.class_rows, strict=True))
    checked = told(checks.of_classes(name, class_rows), observer)
    return Trained(_hand_over(classifier, observer, out), checked)


def _why_unfinished(name: str, progress: Progress) -> str:
    if progress.tasks["failed"]:
        return f"The fit has failed. To see why: bdra failures {shlex.quote(name)}"
    if progress.tasks["cancelled"]:
        return f"The fit was cancelled. To go on with it: bdra retry {shlex.quote(name)}"
    return f"The fit is not done yet. To wait for it: bdra status {shlex.quote(name)} --watch"


def _check_storable(question: Question) -> None:
    if own := question.recipe.imported:
        raise InputError(
            f"{own[0]} cannot be stored: a classifier file holds numbers and never code, so it "
            "takes only the built-in methods. `bdra evaluate` and sweeps can measure it. To save a "
            f"model, use one of: {', '.join(registry.MODELS)}."
        )


def _hand_over(classifier: Classifier, observer: Observer, out: Path | None) -> Classifier:
    if out:
        classifier.save(out)
    if isinstance(table := classifier.fitted.model, Table):
        for warning in table.cautions():
            observer.warn(warning)
    return classifier


def _goes_by_shards(question: Question) -> bool:
    """A folder is shared out among the workers, however small. The fit is the same."""
    table = question.table
    return sharded.is_possible(question) and (not table.is_one_file or table.is_large)


def _read(question: Question, observer: Observer) -> tuple[Labelled, Dataset, list[Check]]:
    labelled, dataset = question.read()
    observer.read(Description.of(question.source, labelled))
    checked = checks.of_table(question.entry.name, dataset, labelled.dates)
    return labelled, dataset, told(checked, observer)


def _in_memory(question: Question, observer: Observer) -> Trained:
    labelled, dataset, checked = _read(question, observer)
    with observer.progress(lambda: "train") as show:
        classifier = fits.in_memory(
            question.entry.name, labelled, dataset, question.recipe, question.options.seed, show
        )
    return Trained(classifier, checked)


def _by_shards(question: Question, observer: Observer) -> Trained:
    with sharded.start("train", question, observer) as (ask, census, head, checked):
        fit = fits.by_shards(
            ask,
            census,
            question.recipe,
            costs.by_class(question.entry.cost, census.dataset.classes),
        )
    observer.read(
        Description.of_head(question.source, head, census.class_rows, fit.found.missing_cells)
    )
    return Trained(fit.classifier, checked)
