"""Fit a model on all of a table's rows. The store is loaded only for a fit that needs it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra.evaluation import promising
from bdra.messages import Message, Option
from bdra.methods import registry
from bdra.methods.adrs.method import ADRS
from bdra.methods.pipeline import Pipeline
from bdra.models import file
from bdra.models.making import AnyTrained
from bdra_scheduler.options import Options
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows.observer import Observer, told
from bdra_worker import settings

if TYPE_CHECKING:
    from bdra.evaluation.constraints import GivenUp
    from bdra_scheduler.workflows.sharded import Head


class Training(NamedTuple):
    trained: AnyTrained
    checks: list[Message]
    given_up: Sequence["GivenUp"] = ()
    """For its constraints."""


def check_source(table: object, options: Options) -> None:
    """Refuse anything but a table with its target, or else a comparison."""
    if options.comparison:
        if table is not None:
            raise InputError("Give a table or ", Option("comparison"), ", and not both.")
    elif table is None:
        raise InputError("Give a table, or a stored comparison with ", Option("comparison"), ".")
    elif options.target is None:
        raise InputError("Name the column to predict with ", Option("target"), ".")
    elif options.columns:
        raise InputError(Option("columns"), " picks a model of a ", Option("comparison"), ".")


def train_on(table: object, options: Options, observer: Observer) -> Training:
    """Fit a method on the table or, if the options name a comparison, take one of its models."""
    if not options.comparison:
        return train(Question.of(table, options), observer, options.out)
    from bdra_scheduler.workflows import choosing

    if options.out:
        file.check_writable(options.out)
    trained = choosing.picked_by(options)
    return Training(deliver(trained, observer, options.out), list(trained.cures))


def train(question: Question, observer: Observer, out: Path | None = None) -> Training:
    check_storable(question)
    if out:
        file.check_writable(out)
    if head := head_for_shards(question):
        trained, checked, _ = _by_shards(question, head, observer)
        dataset = head.dataset
    else:
        table = read(question, observer)
        fit = _on_a_worker if settings.broker_url() else _here
        trained = fit(question, table, observer)
        checked = list(table.checks)
        dataset = table.dataset
    return Training(deliver(trained, observer, out), checked, given_up(question, dataset))


def given_up(question: Question, dataset: Dataset | None) -> list["GivenUp"]:
    """Measure what the constraints cost. With none, nothing is loaded."""
    if dataset is None or (question.has_interactions and not dataset.target.rules.monotone):
        return []
    from bdra.evaluation import constraints

    return constraints.given_up(question.pipeline, dataset, question.options.seed)


def check_storable(question: Question) -> None:
    if own := question.pipeline.imported:
        raise InputError(
            f"{own[0]} cannot be stored: a model file holds numbers and never code, so it "
            "takes only the built-in methods. `bdra evaluate` and sweeps can measure it. To save a "
            f"model, use one of: {', '.join(registry.MODELS)}."
        )


def head_for_shards(question: Question) -> "Head | None":
    """Return the first rows if the fit goes by shards. A folder's does, however small."""
    if not question.can_go_by_shards or (
        question.table.is_one_file and not question.table.is_large
    ):
        return None
    from bdra_scheduler.workflows import sharded

    head = sharded.inspect(question)
    is_grouped = head and any(check.action == "grouped" for check in head.checks)
    # Only a fit in memory counts a group's rows for less.
    return None if is_grouped and not question.table.is_large else head


def read(question: Question, observer: Observer) -> Arranged:
    table = question.read()
    observer.read(Description.of(question.source, table.labelled))
    told(list(table.checks), observer)
    return table


def deliver(trained: AnyTrained, observer: Observer, out: Path | None) -> AnyTrained:
    """Save the model if there is a file to save it in, and give its warnings."""
    if out:
        trained.save(out)
    for warning in trained.cautions():
        observer.warn(warning)
    return trained


def _here(question: Question, table: Arranged, _: Observer) -> AnyTrained:
    seed = question.options.seed
    dataset = table.dataset
    with _without_waiting(question.pipeline, dataset):
        fitted = promising.fit(question.pipeline, dataset, seed=seed, device=settings.device())
    labelled = table.labelled
    return fitted.reading(labelled.schema, table.checks, text_labels=labelled.text_labels)


def _on_a_worker(question: Question, table: Arranged, observer: Observer) -> AnyTrained:
    from bdra_scheduler.execution import fits

    seed = question.options.seed
    job = fits.whole_job(question.entry.name, table, question.pipeline, seed)
    with observer.progress(lambda: "train") as show:
        return fits.on_a_worker(job, show)


def _by_shards(question: Question, head: "Head", observer: Observer) -> Training:
    from bdra_scheduler.workflows import sharded

    with sharded.start("train", question, head, observer) as (rounds, shards, checked):
        trained, found = rounds.fit(shards, question.pipeline, question.entry.cost)
    observer.read(
        Description.of_shards(question.source, head.labelled, shards, found.missing_cells)
    )
    return Training(trained.reading(None, checked, text_labels=False), checked)


def _without_waiting(pipeline: Pipeline, dataset: Dataset) -> AbstractContextManager[None]:
    """Spare a small ADRS fit the wait for its kernels."""
    if isinstance(pipeline.learner, ADRS) and pipeline.preprocessor.kind == "none":
        return pipeline.learner.for_one_fit(dataset)
    return nullcontext()
