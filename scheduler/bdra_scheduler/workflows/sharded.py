"""The start that `train` and `evaluate` share on large data."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.target import Classes, Numbers
from bdra.errors import InputError
from bdra.large import fitting, tables
from bdra.large.dataset import Reading, Shards
from bdra.messages import Message, Option
from bdra.methods.adrs.method import ADRS
from bdra.reading.labelled import Labelled, only_labelled
from bdra.reading.names import listed
from bdra_db.jobs import NewJob
from bdra_scheduler.execution import fits
from bdra_scheduler.options import TableOptions
from bdra_scheduler.planning import arranging, checks
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, joined
from bdra_scheduler.workflows.observer import Observer, told
from bdra_worker import lead_task


class Head(NamedTuple):
    """What the first rows show."""

    reading: Reading
    labelled: Labelled
    """With its columns, but no longer their values."""
    checks: list[Message]
    dataset: Dataset | None
    """The rows, if they are needed to measure what a constraint costs."""


def inspect(question: Question) -> Head | None:
    """Check the first rows, and read the shards without what the cures leave out.

    Returns None if the table is to be read whole: for the weights that the file gives its rows or,
    if it is small, for its derived features.
    """
    entry = question.entry
    reading, read = fitting.inspect(question.table, entry.target or "", entry.hints, **entry.chosen)
    if read.weights is not None:
        return None
    if reading.columns.target.numeric:
        question.check_options(Numbers)
    table = arranging.arrange(only_labelled(read), None, TableOptions())
    table = checks.cured(table, entry, entry.name)
    read = read.without([name for name in read.features if name not in table.dataset.features])
    sources = Sources.of(read.features)
    if sources.names and not question.table.is_large:
        return None
    read = _without_text(read, sources.texts)
    if isinstance(question.pipeline.learner, ADRS):
        tables.check_first_rows(read.without(sources.dates).features, question.pipeline.learner)
    return Head(
        fitting.of_columns(reading, read.features),
        replace(read, left_out={}, features=read.features[:0].copy()),
        [each for each in table.checks if each.kind not in ("tiny-class", "wild")],
        None if question.has_interactions else table.dataset.without(sources.texts),
    )


def _without_text(read: Labelled, texts: list[str]) -> Labelled:
    if not texts:
        return read
    told = Message(
        f"Left out {listed(texts)}: a fit by shards uses no text. To learn from it, give ",
        Option("sample", "200000"),
        ".",
    )
    if len(texts) == read.features.shape[1]:
        raise InputError("There is no feature left beside the target. ", told)
    return replace(read.without(texts), warnings=(*read.warnings, told))


@contextlib.contextmanager
def start(
    verb: str, question: Question, head: Head, observer: Observer, *asked: object
) -> Iterator[tuple[fits.Rounds, Shards, list[Message]]]:
    """Count the labels. Yields a way to run passes, the shards, and what the checks found.

    ``asked`` is whatever else decides the passes.
    """
    entry = question.entry
    source = question.table
    job = _job(verb, question, head, asked)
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
        declared = head.labelled.declared_classes
        keeps_wild = checks.keeps_wild(head.labelled, entry)
        shards = fitting.count_labels(ask, head.reading, source.shards, declared, keeps_wild)
        question.check_options(Classes if shards.class_rows else Numbers)
        if shards.unlabelled:
            observer.warn(f"Dropped {counted(shards.unlabelled, 'row')} with no label.")
        checked = head.checks + shards.checks + checks.of_classes(entry.name, shards.class_rows)
        yield ask, shards, told(checked, observer)


def detach(question: Question, head: Head, observer: Observer) -> tuple[str, list[Message]]:
    """Leave the fit to the cluster. Returns its name, and checks of the first rows."""
    job = _job("train", question, head, ())
    lead = lead_task.LeadSpec(
        name=job.name,
        reading=head.reading,
        shards=list(question.table.shards),
        declared_classes=head.labelled.declared_classes,
        pipeline=question.pipeline,
        costs=question.entry.cost,
        checks=head.checks,
        keeps_wild=checks.keeps_wild(head.labelled, question.entry),
    )
    for warning in head.labelled.warnings:
        observer.warn(warning)
    fits.detach(job, lead)
    return job.name, told(head.checks, observer)


def _job(verb: str, question: Question, head: Head, asked: Sequence[object]) -> NewJob:
    shards = question.table.shards
    if checks.keeps_wild(head.labelled, question.entry):
        asked = [*asked, "wild values"]
    return fits.rounds_job(
        verb, question.entry.name, head.reading, shards, question.pipeline, *asked
    )
