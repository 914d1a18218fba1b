"""train and evaluate."""

import logging
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bdra.adrs.classifier import FORMAT, Classifier
from bdra.adrs.fitting import ADRSParameters, fit_all_bins
from bdra.dataset import Dataset
from bdra.errors import InputError
from bdra.experiment.data import Data
from bdra.large import fitting, schema, shards
from bdra.large.corpus import HoldOut
from bdra_scheduler import blocks, evaluation, sources, training
from bdra_scheduler.cli import analysis, tables
from bdra_scheduler.cli.terminal import print_json, print_sheet, progress_bar
from bdra_scheduler.report.cautions import MANY_TWINS, twins_warning
from bdra_scheduler.report.rule_tables import rules_as_json, rules_sheet
from bdra_scheduler.sheet import counted, duration
from bdra_worker import settings, train_task

_IN_MEMORY_FLAGS = ("sheet", "sample", "group", "test_path")

log = logging.getLogger("bdra")


def train(arguments: Namespace) -> None:
    _check_out(arguments.out)
    parameters = ADRSParameters.check(tables.adrs_flags(arguments))
    if _by_shards(arguments):
        with _large("train", arguments, parameters) as (ask, census, head):
            fit = training.train_large(ask, census, parameters)
        tables.tell(arguments.file, head, census.class_rows, fit.missing_cells)
        classifier = fit.classifier
    else:
        entry = tables.entry(arguments)
        dataset = sources.read(entry, Path())
        tables.describe(arguments.file, dataset)
        data = sources.arrange(dataset, entry, Path(), arguments.seed)
        with progress_bar(lambda: "train") as show:
            classifier = training.train(entry.name, _spec(dataset, data, parameters), data, show)
    classifier.save(arguments.out)
    for warning in classifier.table.cautions():
        log.warning("%s", warning)
    if arguments.json:
        print_json(_about(classifier) | {"table": rules_as_json(classifier)})
    else:
        print_sheet(rules_sheet(classifier.table, classifier.classes, classifier.target))
    log.info("Wrote %s. `bdra evaluate` estimates its error on new rows.", arguments.out)


def evaluate(arguments: Namespace) -> None:
    parameters = ADRSParameters.check(tables.adrs_flags(arguments))
    work = _evaluate_large if _by_shards(arguments) else _evaluate_in_memory
    found, classifier, bins = work(arguments, parameters)
    if arguments.json:
        print_json(analysis.as_json(found, classifier, bins))
    else:
        analysis.print_evaluation(found, classifier, bins)


def _evaluate_in_memory(arguments: Namespace, parameters: ADRSParameters) -> analysis.Evaluated:
    entry = tables.entry(arguments)
    dataset = sources.read(entry, Path())
    tables.describe(arguments.file, dataset)
    asked = arguments.seed, arguments.holdout, arguments.repeats
    planned = evaluation.plan(entry, dataset, parameters.model_dump(), *asked)
    [about], [data] = planned.plan.datasets, planned.data.values()
    if about.twins >= MANY_TWINS:
        log.warning("%s", twins_warning(about))
    seconds = blocks.estimate(planned.plan)[1] / (arguments.jobs or settings.default_processes())
    log.info("Fitting %s, in about %s.", counted(about.splits, "time"), duration(seconds))
    with progress_bar(lambda: "evaluate") as show:
        found = evaluation.run(planned, arguments.jobs, show)
    if planned.plan.resampling.kind == "loo":
        if arguments.repeats:
            log.warning("Leave-one-out has no repeats. For random hold-outs, give --holdout too.")
        if about.tied_majority and found.error > found.majority_error:
            log.warning(
                "This error is too high. With classes of equal size, a row that is left out is "
                "always in the minority, so a guess is always wrong. Give a larger --holdout."
            )
    data = data.without_fixed_test()
    bins = fit_all_bins(data.features, parameters)
    return found, _spec(dataset, data, parameters).train(data), bins


def _evaluate_large(arguments: Namespace, parameters: ADRSParameters) -> analysis.Evaluated:
    if arguments.holdout == 1:
        raise InputError("Leave-one-out is not for large data. Give a larger --holdout.")
    asked = [arguments.holdout, arguments.repeats, arguments.seed]
    with _large("evaluate", arguments, parameters, *asked) as (ask, census, head):
        rows = census.corpus.n_rows
        size = evaluation.holdout_size(arguments.holdout or max(rows // 10, 1), rows)
        repeats = range(arguments.repeats or 1)
        hold_outs = [HoldOut(size=size, seed=arguments.seed, iteration=i) for i in repeats]
        found, fit = training.evaluate_large(ask, census, parameters, hold_outs)
    tables.tell(arguments.file, head, census.class_rows, None)
    return found, fit.classifier, list(fit.binning.bins)


def _by_shards(arguments: Namespace) -> bool:
    """One large file is read whole after all if a flag needs that."""
    whole = Path(arguments.file).is_file() and tables.given_flags(arguments, *_IN_MEMORY_FLAGS)
    return not whole and shards.is_large(arguments.file)


@contextmanager
def _large(
    verb: str, arguments: Namespace, parameters: ADRSParameters, *asked: object
) -> Iterator[tuple[training.Rounds, fitting.Census, Dataset]]:
    for flag in tables.given_flags(arguments, *_IN_MEMORY_FLAGS):
        raise InputError(f"--{flag.replace('_', '-')} is not for large data. Leave it out.")
    found = tables.find_shards(arguments.file)
    flags = tables.given_flags(arguments, "drop", "use", "categorical", "header", "encoding")
    layout, head = schema.inspect(found, arguments.target, **flags)
    fitting.check_first_rows(head.features, parameters)
    head = replace(head, features=head.features[:0].copy())
    about = [*training.identity(layout, found, parameters), *asked]
    name = tables.entry(arguments).name
    with (
        progress_bar(lambda: f"round {ask.done + 1}") as show,
        training.Rounds.start(verb, name, about, arguments.jobs, show) as ask,
    ):
        log.info("%s: %s.", ask.running.job.name, counted(len(found), "shard"))
        census = fitting.census(ask, layout, found)
        if census.unlabelled:
            log.warning("Dropped %s with no label.", counted(census.unlabelled, "row"))
        yield ask, census, head


def _spec(dataset: Dataset, data: Data, parameters: ADRSParameters) -> train_task.Spec:
    return train_task.Spec(
        dataset=data.digest() if settings.broker_url() else "",
        target=dataset.labels.name,
        columns=dataset.columns,
        parameters=parameters,
    )


def _about(classifier: Classifier) -> dict[str, object]:
    classes = classifier.class_rows
    selected = classifier.table.names
    return {"rows": sum(classes.values()), "classes": classes, "selected_features": selected}


def _check_out(out: Path) -> None:
    if out.is_dir() or not os.access(out.parent, os.W_OK) or not out.parent.is_dir():
        raise InputError(f"{out} cannot be written. Name a file in a folder that exists.")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if FORMAT.encode() not in file.read(200):
                raise InputError(f"{out} is not a classifier, and would be lost. Mend --out.")
