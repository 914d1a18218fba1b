"""Leave a fit to the cluster, and fetch its classifier later."""

import shlex
from contextlib import closing
from pathlib import Path

from bdra.errors import InputError
from bdra.evaluation.checks.check import Check
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra_db import Progress, jobs, rounds, status
from bdra_scheduler.analysis import checks
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import fits
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer, told
from bdra_scheduler.workflows.train import Trained, check_storable, goes_by_shards, hand_over, read
from bdra_worker import settings


def detach(question: Question, observer: Observer) -> tuple[str, list[Check]]:
    """Leave the fit to the cluster. Returns its name, for `fetch`."""
    check_storable(question)
    if settings.broker_url() is None:
        raise InputError("--detach needs a cluster: set BDRA_BROKER. Without one, give --out.")
    if goes_by_shards(question):
        return sharded.detach(question, observer)
    labelled, dataset, checked = read(question, observer)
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
    return Trained(hand_over(classifier, observer, out), checked)


def _why_unfinished(name: str, progress: Progress) -> str:
    if progress.tasks["failed"]:
        return f"The fit has failed. To see why: bdra failures {shlex.quote(name)}"
    if progress.tasks["cancelled"]:
        return f"The fit was cancelled. To go on with it: bdra retry {shlex.quote(name)}"
    return f"The fit is not done yet. To wait for it: bdra status {shlex.quote(name)} --watch"
