"""The start that `train` and `evaluate` share on large data."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from bdra.adrs.fitting import ADRSParameters
from bdra.large import fitting, tables
from bdra.reading.labelled import Labelled
from bdra_scheduler.execution import fits
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, joined
from bdra_scheduler.workflows.observer import Observer


def is_possible(question: Question) -> bool:
    """Whether the method can go by shards, and no flag needs the table whole."""
    entry = question.entry
    needs = (
        entry.sheet,
        entry.sample,
        entry.group,
        entry.weight,
        entry.has_test_rows,
        entry.transpose,
    )
    return question.recipe.kinds in fitting.METHODS and entry.path is not None and not any(needs)


@contextlib.contextmanager
def start(
    verb: str, question: Question, observer: Observer, *asked: object
) -> Iterator[tuple[fits.Rounds, fitting.Census, Labelled]]:
    """Gives a way to run passes, the classes, and the first rows' columns.

    ``asked`` is whatever else decides the passes.
    """
    entry, source = question.entry, question.table
    reading, head = fitting.inspect(source, entry.target or "", entry.hints, **entry.chosen)
    if (recipe := question.recipe).model.kind == "adrs":
        tables.check_first_rows(head.features, ADRSParameters(**recipe.model.params))
    head = replace(head, features=head.features[:0].copy())
    about = [*fits.identity(reading, source.shards, recipe), *asked]
    with (
        observer.progress(lambda: f"round {ask.done + 1}") as show,
        fits.Rounds.start(verb, entry.name, recipe, about, question.options.jobs, show) as ask,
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
        yield ask, census, head
