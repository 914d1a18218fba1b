"""Fit a classifier on all of a table's rows. The store is loaded only for a fit that needs it."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from bdra.data import costs
from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra.evaluation.checks.check import Check
from bdra.experiment.recipe import Recipe
from bdra.methods import registry
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.adrs.impatience import impatiently
from bdra.methods.adrs.table import Table
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra_scheduler.analysis import checks
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows.observer import Observer, told
from bdra_worker import settings
from bdra_worker.training import Training


class Trained(NamedTuple):
    classifier: Classifier
    checks: list[Check]


def train(question: Question, observer: Observer, out: Path | None = None) -> Trained:
    check_storable(question)
    if out:
        file.check_writable(out)
    fit = _by_shards if goes_by_shards(question) else _in_memory
    classifier, checked = fit(question, observer)
    return Trained(hand_over(classifier, observer, out), checked)


def check_storable(question: Question) -> None:
    if own := question.recipe.imported:
        raise InputError(
            f"{own[0]} cannot be stored: a classifier file holds numbers and never code, so it "
            "takes only the built-in methods. `bdra evaluate` and sweeps can measure it. To save a "
            f"model, use one of: {', '.join(registry.MODELS)}."
        )


def hand_over(classifier: Classifier, observer: Observer, out: Path | None) -> Classifier:
    if out:
        classifier.save(out)
    if isinstance(table := classifier.fitted.model, Table):
        for warning in table.cautions():
            observer.warn(warning)
    return classifier


def goes_by_shards(question: Question) -> bool:
    """A folder is shared out among the workers, however small. The fit is the same."""
    return question.can_go_by_shards and (not question.table.is_one_file or question.table.is_large)


def read(question: Question, observer: Observer) -> tuple[Labelled, Dataset, list[Check]]:
    labelled, dataset = question.read()
    observer.read(Description.of(question.source, labelled))
    with _soonest(question.recipe, dataset):
        checked = checks.of_table(question.entry.name, dataset, labelled.dates)
    return labelled, dataset, told(checked, observer)


def _soonest(recipe: Recipe, dataset: Dataset) -> AbstractContextManager[None]:
    if recipe.kinds != ("none", "adrs") or dataset.cases is not None:
        return nullcontext()
    parameters = ADRSParameters(**recipe.model.params)
    return impatiently(dataset.features, len(dataset.classes), parameters)


def _in_memory(question: Question, observer: Observer) -> Trained:
    labelled, dataset, checked = read(question, observer)
    recipe, seed = question.recipe, question.options.seed
    if not settings.broker_url():
        with _soonest(recipe, dataset):
            return Trained(Training.of(labelled, recipe, seed).run(dataset), checked)
    from bdra_scheduler.execution import fits

    with observer.progress(lambda: "train") as show:
        classifier = fits.on_a_worker(question.entry.name, labelled, dataset, recipe, seed, show)
    return Trained(classifier, checked)


def _by_shards(question: Question, observer: Observer) -> Trained:
    from bdra_scheduler.execution import fits
    from bdra_scheduler.workflows import sharded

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
