"""Fit a classifier on all of a table's rows."""

from pathlib import Path
from typing import NamedTuple

from bdra import costs
from bdra.adrs.table import Table
from bdra.checks.check import Check
from bdra.errors import InputError
from bdra.experiment import registry
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra_scheduler.analysis import checks
from bdra_scheduler.execution import fits
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer, told


class Trained(NamedTuple):
    classifier: Classifier
    checks: list[Check]


def train(question: Question, observer: Observer, out: Path | None = None) -> Trained:
    if own := question.recipe.imported:
        raise InputError(
            f"{own[0]} cannot be stored: a classifier file holds numbers and never code, so it "
            "takes only the built-in methods. `bdra evaluate` and sweeps can measure it. To save a "
            f"model, use one of: {', '.join(registry.MODELS)}."
        )
    if out:
        file.check_writable(out)
    classifier, checked = (_by_shards if _goes_by_shards(question) else _in_memory)(
        question, observer
    )
    if out:
        classifier.save(out)
    if isinstance(table := classifier.fitted.model, Table):
        for warning in table.cautions():
            observer.warn(warning)
    return Trained(classifier, checked)


def _goes_by_shards(question: Question) -> bool:
    """A folder is shared out among the workers, however small. The fit is the same."""
    table = question.table
    return sharded.is_possible(question) and (not table.is_one_file or table.is_large)


def _in_memory(question: Question, observer: Observer) -> Trained:
    labelled, dataset = question.read()
    observer.read(Description.of(question.source, labelled))
    checked = told(checks.of_table(question.entry.name, dataset, labelled.dates), observer)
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
