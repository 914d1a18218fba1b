"""The start that `train` and `evaluate` share on large data."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bdra.data.dataset import Dataset
from bdra.data.target import Classes
from bdra.large import fitting, tables
from bdra.large.dataset import Reading
from bdra.messages import Message
from bdra.methods.adrs.method import ADRS
from bdra.reading.labelled import Labelled
from bdra_db.jobs import NewJob
from bdra_scheduler.analysis import checks
from bdra_scheduler.execution import fits
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, joined
from bdra_scheduler.workflows.observer import Observer, told
from bdra_worker import lead_task


@contextlib.contextmanager
def start(
    verb: str, question: Question, observer: Observer, *asked: object
) -> Iterator[tuple[fits.Rounds, fitting.Shards, Labelled, list[Message]]]:
    """Count the labels. Yields a way to run passes, the shards, and the first rows with checks.

    ``asked`` is whatever else decides the passes.
    """
    entry = question.entry
    source = question.table
    job, reading, head, checked = _prepare(verb, question, asked)
    with (
        observer.progress(lambda: f"round {ask.done + 1}") as show,
        fits.Rounds.start(job, question.options.jobs, show) as ask,
    ):
        observer.note(f"{ask.running.job.name}: {counted(len(source.shards), 'shard')}.")
        if ask.superseded:
            observer.note(
                f"The version of large data's reading has changed since {joined(ask.superseded)}, "
                "so its rounds are computed again. `bdra delete` removes the old fit."
            )
        shards = fitting.count_labels(ask, reading, source.shards, head.declared_classes)
        if shards.unlabelled:
            observer.warn(f"Dropped {counted(shards.unlabelled, 'row')} with no label.")
        checked += checks.of_classes(entry.name, shards.class_rows)
        yield ask, shards, head, told(checked, observer)


def detach(question: Question, observer: Observer) -> tuple[str, list[Message]]:
    """Leave the fit to the cluster. Returns its name, and checks of the first rows."""
    job, reading, head, checked = _prepare("train", question, ())
    lead = lead_task.LeadSpec(
        name=job.name,
        reading=reading,
        shards=list(question.table.shards),
        declared_classes=head.declared_classes,
        pipeline=question.pipeline,
        costs=question.entry.cost,
    )
    for warning in head.warnings:
        observer.warn(warning)
    fits.detach(job, lead)
    return job.name, told(checked, observer)


def _prepare(
    verb: str, question: Question, asked: Sequence[object]
) -> tuple[NewJob, Reading, Labelled, list[Message]]:
    entry = question.entry
    source = question.table
    reading, head = fitting.inspect(source, entry.target or "", entry.hints, **entry.chosen)
    if isinstance(question.pipeline.learner, ADRS):
        tables.check_first_rows(head.features, question.pipeline.learner)
    job = fits.rounds_job(verb, entry.name, reading, source.shards, question.pipeline, *asked)
    checked = _check(head)
    return job, reading, replace(head, dates=None, features=head.features[:0].copy()), checked


def _check(head: Labelled) -> list[Message]:
    data = Dataset.of(head.features, Classes.of(head.labels))
    rows = np.flatnonzero(head.labels.notna())
    dates = head.dates.take(rows) if head.dates is not None and head.dates.size else None
    return checks.of_columns(data.take(rows).narrowed(), dates)
