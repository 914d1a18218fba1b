"""The start that `train` and `evaluate` share on large data."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bdra.data.dataset import Dataset
from bdra.evaluation.checks.check import Check
from bdra.large import fitting, tables
from bdra.large.dataset import Reading
from bdra.methods.adrs.fitting import ADRSParameters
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
) -> Iterator[tuple[fits.Rounds, fitting.Census, Labelled, list[Check]]]:
    """Gives a way to run passes, the classes, the first rows' columns, and checks of those rows.

    ``asked`` is whatever else decides the passes.
    """
    entry, source = question.entry, question.table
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
        census = fitting.census(ask, reading, source.shards, head.declared_classes)
        if census.unlabelled:
            observer.warn(f"Dropped {counted(census.unlabelled, 'row')} with no label.")
        yield (
            ask,
            census,
            head,
            told(checked + checks.of_classes(entry.name, census.class_rows), observer),
        )


def detach(question: Question, observer: Observer) -> tuple[str, list[Check]]:
    """The fit's name, and checks of the first rows."""
    job, reading, head, checked = _prepare("train", question, ())
    lead = lead_task.Spec(
        name=job.name,
        reading=reading,
        shards=list(question.table.shards),
        declared_classes=head.declared_classes,
        recipe=question.recipe,
        costs=question.entry.cost,
    )
    for warning in head.warnings:
        observer.warn(warning)
    fits.detach(job, lead)
    return job.name, told(checked, observer)


def _prepare(
    verb: str, question: Question, asked: Sequence[object]
) -> tuple[NewJob, Reading, Labelled, list[Check]]:
    entry, source = question.entry, question.table
    reading, head = fitting.inspect(source, entry.target or "", entry.hints, **entry.chosen)
    if (recipe := question.recipe).model.kind == "adrs":
        tables.check_first_rows(head.features, ADRSParameters(**recipe.model.params))
    about = [*fits.identity(reading, source.shards, recipe), *asked]
    job, checked = fits.rounds_job(verb, entry.name, recipe, about), _check(head)
    return job, reading, replace(head, dates=None, features=head.features[:0].copy()), checked


def _check(head: Labelled) -> list[Check]:
    labels = head.labels.cat.codes.to_numpy(np.int64)
    data = Dataset(head.features, (*head.labels.cat.categories,), labels, np.arange(len(labels)))
    rows = np.flatnonzero(labels >= 0)
    dates = head.dates.take(rows) if head.dates is not None and head.dates.size else None
    return checks.of_columns(data.take(rows).with_own_classes(), dates)
