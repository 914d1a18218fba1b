"""How often is a method wrong on rows that it has not seen?"""

from collections.abc import Mapping
from dataclasses import replace

from bdra.data import costs
from bdra.data.dataset import Dataset
from bdra.errors import InputError
from bdra.large import fitting
from bdra.methods.adrs.fitting import ADRSParameters, fit_all_bins
from bdra_scheduler.analysis import checks, evaluation, feature_use, metrics
from bdra_scheduler.analysis.evaluation import Estimate, Evaluation
from bdra_scheduler.analysis.metrics import ERROR, Metric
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
from bdra_scheduler.workflows.observer import Observer, told

Kept = Mapping[str, float] | None


def evaluate(question: Question, observer: Observer, metric: str | None = None) -> Evaluation:
    chosen = metrics.find(metric) if metric else metrics.usual(has_costs=bool(question.entry.cost))
    by_shards = question.can_go_by_shards and question.table.is_large
    return (_by_shards if by_shards else _in_memory)(question, chosen, observer)


def _in_memory(question: Question, metric: Metric, observer: Observer) -> Evaluation:
    labelled, dataset = question.read()
    observer.read(Description.of(question.source, labelled))
    options, asked = (
        question.options,
        planning.as_asked(question, dataset, by_error=metric is ERROR),
    )
    plan = planning.plan(question, labelled, dataset, asked)
    [about], one_out = plan.datasets, plan.resampling.kind == "loo"
    checked = told(checks.of_table(about.name, dataset, labelled.dates), observer)
    if one_out and options.repeats:
        observer.warn("Leave-one-out has no repeats. For random hold-outs, give --holdout too.")

    found, kept = _run(question, plan, dataset, metric, observer)
    if one_out and about.tied_majority and found.error > found.majority_error:
        observer.warn(
            f"Leave-one-out's error of {found.error:.1%} is too high. With classes of equal size, "
            "a row that is left out is always in the minority, so a guess is always wrong. "
            + ("Give a larger --holdout." if options.holdout else "Hold-outs are used instead.")
        )
        if not options.holdout:
            plan = planning.plan(
                question, labelled, dataset, planning.in_proportion(options, dataset)
            )
            found, kept = _run(question, plan, dataset, metric, observer)
    described = _with_features(question, dataset.without_fixed_test(), found, kept)
    return replace(described, checks=checked)


def _run(
    question: Question, plan: Plan, dataset: Dataset, metric: Metric, observer: Observer
) -> tuple[Estimate, Kept]:
    [about], (_, seconds) = plan.datasets, blocks.estimate(plan)
    with Runner.scratch(question.options.jobs, seconds, plan) as runner:
        estimate = duration(seconds / runner.slots)
        observer.note(f"Fitting {counted(about.splits, 'time')}, in about {estimate}.")
        with (
            runner.start(runner.job_for(plan, {about.digest: dataset})) as running,
            observer.progress(lambda: "evaluate") as show,
        ):
            running.wait(show)
        stored = StoredResults(runner.db, plan, about)
        if (found := evaluation.of_sweep(stored, metric)) is None:
            raise running.failure()
        return found, evaluation.kept_shares(stored)


def _with_features(question: Question, data: Dataset, found: Estimate, kept: Kept) -> Evaluation:
    """A method that selects features is fitted on all rows, to show which it keeps."""
    recipe, shown, bins = question.recipe, None, []
    numeric = {name: dtype == "float64" for name, dtype in data.features.dtypes.items()}
    selected = [name for name in numeric if kept is None or kept.get(name, 0) >= 0.5]
    if kept is not None and not recipe.imported:
        fitted = recipe.fit(data, question.options.seed)
        shown, needed = fitted.readable, {each.name for each in fitted.inputs}
        selected = [name for name in numeric if name in needed]
    if recipe.kinds == ("none", "adrs"):
        bins = fit_all_bins(data.features, ADRSParameters(**recipe.model.params), data.cases)
    return Evaluation(
        recipe.name, found, selected, feature_use.describe(numeric, shown, bins, kept)
    )


def _by_shards(question: Question, metric: Metric, observer: Observer) -> Evaluation:
    options, made, tested = question.options, [], []
    if options.holdout == 1:
        raise InputError("Leave-one-out is not for large data. Give a larger --holdout.")
    asked = options.holdout, options.repeats, options.seed, question.entry.cost
    with sharded.start("evaluate", question, observer, *asked) as (ask, census, head, checked):
        by_class = costs.by_class(question.entry.cost, census.dataset.classes)
        for hold_out in planning.hold_outs(options, census.dataset.n_rows):
            split = replace(
                census, dataset=census.dataset.model_copy(update={"hold_out": hold_out})
            )
            made.append(fits.by_shards(ask, split, question.recipe, by_class))
            tested.append(fitting.test(ask, split, made[-1].classifier))
    observer.read(Description.of_head(question.source, head, census.class_rows, None))
    first, numeric = made[0].found, census.dataset.reading.numeric
    kept = evaluation.shares_of([fit.found.model.names for fit in made])
    return Evaluation(
        question.recipe.name,
        evaluation.of_hold_outs(census.class_rows, by_class, tested, metric),
        [name for name in numeric if name in first.model.names],
        feature_use.describe(numeric, first.model, first.bins, kept),
        checked,
    )
