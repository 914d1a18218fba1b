"""How often is ADRS wrong on rows that it has not seen?"""

from dataclasses import replace

from bdra.adrs.fitting import fit_table_and_bins
from bdra.errors import InputError
from bdra.experiment.dataset import Dataset
from bdra.large import fitting
from bdra_scheduler.analysis import cautions, evaluation
from bdra_scheduler.analysis.evaluation import Evaluation
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.execution import fits
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import blocks
from bdra_scheduler.planning import evaluation as planning
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, duration
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer


def evaluate(question: Question, observer: Observer) -> Evaluation:
    by_shards = sharded.is_possible(question) and question.table.is_large
    return (_by_shards if by_shards else _in_memory)(question, observer)


def _in_memory(question: Question, observer: Observer) -> Evaluation:
    labelled, dataset = question.read()
    observer.read(Description.of(question.source, labelled))
    options = question.options
    plan = planning.plan(question, labelled, dataset, planning.as_asked(options, dataset))
    [about], one_out = plan.datasets, plan.resampling.kind == "loo"
    if about.twins >= cautions.MANY_TWINS:
        observer.warn(cautions.twins_warning(about))
    for warning in cautions.tiny_classes([about]):
        observer.warn(warning)
    if one_out and options.repeats:
        observer.warn("Leave-one-out has no repeats. For random hold-outs, give --holdout too.")

    found = _run(question, plan, dataset, observer)
    if not (one_out and about.tied_majority and found.error > found.majority_error):
        return found
    observer.warn(
        f"Leave-one-out's error of {found.error:.1%} is too high. With classes of equal size, a "
        "row that is left out is always in the minority, so a guess is always wrong. "
        + ("Give a larger --holdout." if options.holdout else "Hold-outs are used instead.")
    )
    if options.holdout:
        return found
    plan = planning.plan(question, labelled, dataset, planning.in_proportion(options, dataset))
    return _run(question, plan, dataset, observer)


def _run(question: Question, plan: Plan, dataset: Dataset, observer: Observer) -> Evaluation:
    [about], (_, seconds) = plan.datasets, blocks.estimate(plan)
    with Runner.scratch(question.options.jobs, seconds) as runner:
        estimate = duration(seconds / runner.slots)
        observer.note(f"Fitting {counted(about.splits, 'time')}, in about {estimate}.")
        with (
            runner.start(runner.job_for(plan, {about.digest: dataset})) as running,
            observer.progress(lambda: "evaluate") as show,
        ):
            running.wait(show)
        trained = dataset.without_fixed_test()
        shown = fit_table_and_bins(trained.features, trained.labels, question.adrs)
        if (found := evaluation.of_sweep(StoredResults(runner.db, plan, about), *shown)) is None:
            raise running.failure()
    return found


def _by_shards(question: Question, observer: Observer) -> Evaluation:
    options, made, matrices = question.options, [], []
    if options.holdout == 1:
        raise InputError("Leave-one-out is not for large data. Give a larger --holdout.")
    asked = options.holdout, options.repeats, options.seed
    with sharded.start("evaluate", question, observer, *asked) as (ask, census, head):
        for hold_out in planning.hold_outs(options, census.dataset.n_rows):
            dataset = census.dataset.model_copy(update={"hold_out": hold_out})
            made.append(fits.by_shards(ask, replace(census, dataset=dataset), question.adrs))
            matrices.append(fitting.confusion(ask, dataset, census.parts, made[-1].classifier))
    observer.read(Description.of_head(question.source, head, census.class_rows, None))
    return evaluation.of_fits(census.class_rows, made, matrices)
