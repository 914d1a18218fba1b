"""The start that `train` and `evaluate` share on large data."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bdra.errors import InputError
from bdra.large import fitting, schema, shards
from bdra.reading.labelled import Labelled
from bdra_scheduler.execution import fits
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted
from bdra_scheduler.workflows.observer import Observer

_IN_MEMORY_KEYS = {"sheet", "sample", "group", "test_path"}
_READING_KEYS = {"drop", "use", "categorical", "header", "encoding"}


def is_needed(question: Question) -> bool:
    """One large file is read whole after all if a flag needs that."""
    if (path := question.entry.path) is None:
        return False
    whole = Path(path).is_file() and _IN_MEMORY_KEYS & question.entry.model_fields_set
    return not whole and shards.is_large(path)


def find(place: str, observer: Observer) -> list[shards.Shard]:
    found, warnings = shards.find(place)
    for warning in warnings:
        observer.warn(warning)
    return found


@contextlib.contextmanager
def start(
    verb: str, question: Question, observer: Observer, *asked: object
) -> Iterator[tuple[fits.Rounds, fitting.Census, Labelled]]:
    """Gives a way to run passes, the classes, and the first rows' columns.

    ``asked`` is whatever else decides the passes.
    """
    entry = question.entry
    for key in sorted(_IN_MEMORY_KEYS & entry.model_fields_set):
        raise InputError(f"--{key.replace('_', '-')} is not for large data. Leave it out.")
    found = find(question.source, observer)
    layout, head = schema.inspect(
        found, entry.target or "", **entry.model_dump(include=_READING_KEYS)
    )
    fitting.check_first_rows(head.features, question.adrs)
    head = replace(head, features=head.features[:0].copy())
    about = [*fits.identity(layout, found, question.adrs), *asked]
    with (
        observer.progress(lambda: f"round {ask.done + 1}") as show,
        fits.Rounds.start(verb, entry.name, about, question.options.jobs, show) as ask,
    ):
        observer.note(f"{ask.running.job.name}: {counted(len(found), 'shard')}.")
        census = fitting.census(ask, layout, found)
        if census.unlabelled:
            observer.warn(f"Dropped {counted(census.unlabelled, 'row')} with no label.")
        yield ask, census, head
