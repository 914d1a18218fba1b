"""Leave a fit to the cluster, and fetch its model later."""

import shlex
from contextlib import closing
from pathlib import Path

from bdra.errors import InputError
from bdra.messages import Message
from bdra.models import file, making
from bdra.models.classifier import Classifier
from bdra_db import Progress, jobs, rounds, status
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import fits
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.planning import checks
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer, told
from bdra_scheduler.workflows.train import (
    Training,
    check_storable,
    deliver,
    head_for_shards,
    read,
)
from bdra_worker import settings


def detach(question: Question, observer: Observer) -> tuple[str, list[Message]]:
    """Leave the fit to the cluster. Returns its name, for `fetch`."""
    check_storable(question)
    if settings.broker_url() is None:
        raise InputError("--detach needs a cluster: set BDRA_BROKER. Without one, give --out.")
    if head := head_for_shards(question):
        return sharded.detach(question, head, observer)
    table = read(question, observer)
    seed = question.options.seed
    job = fits.whole_job(question.entry.name, table, question.pipeline, seed)
    fits.detach(job)
    return job.name, list(table.checks)


def fetch(name: str, observer: Observer, out: Path) -> Training:
    file.check_writable(out)
    with closing(connect()) as db:
        job = jobs.get(db, name)
        [found] = status.status(db, job.id)
        stored = rounds.outcome(db, job.id)
    if job.kind != fits.KIND or not found.expected:
        raise InputError(f"{name!r} was not started by `bdra train --detach`, so it has no model.")
    if stored is None:
        raise IncompleteError(_why_unfinished(name, found.progress))
    trained = making.from_json(stored)
    class_rows = trained.class_rows if isinstance(trained, Classifier) else {}
    checked = told([*trained.cures, *checks.of_classes(name, class_rows)], observer)
    return Training(deliver(trained, observer, out), checked)


def _why_unfinished(name: str, progress: Progress) -> str:
    if progress.tasks["failed"]:
        return f"The fit has failed. To see why: bdra failures {shlex.quote(name)}"
    if progress.tasks["cancelled"]:
        return f"The fit was cancelled. To go on with it: bdra retry {shlex.quote(name)}"
    return f"The fit is not done yet. To wait for it: bdra status {shlex.quote(name)} --watch"
