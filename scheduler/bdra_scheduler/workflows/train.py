"""Fit a classifier on all of a table's rows."""

from pathlib import Path

from bdra.models import file
from bdra.models.classifier import Classifier
from bdra_scheduler.execution import fits
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer


def train(question: Question, observer: Observer, out: Path | None = None) -> Classifier:
    if out:
        file.check_writable(out)
    classifier = (_by_shards if _goes_by_shards(question) else _in_memory)(question, observer)
    if out:
        classifier.save(out)
    for warning in classifier.table.cautions():
        observer.warn(warning)
    return classifier


def _goes_by_shards(question: Question) -> bool:
    """A folder is shared out among the workers, however small. The fit is the same."""
    table = question.table
    return sharded.is_possible(question) and (not table.is_one_file or table.is_large)


def _in_memory(question: Question, observer: Observer) -> Classifier:
    labelled, dataset = question.read()
    observer.read(Description.of(question.source, labelled))
    with observer.progress(lambda: "train") as show:
        return fits.in_memory(question.entry.name, labelled, dataset, question.adrs, show)


def _by_shards(question: Question, observer: Observer) -> Classifier:
    with sharded.start("train", question, observer) as (ask, census, head):
        fit = fits.by_shards(ask, census, question.adrs)
    observer.read(Description.of_head(question.source, head, census.class_rows, fit.missing_cells))
    return fit.classifier
