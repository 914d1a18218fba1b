"""How far is a method wrong on rows that it has not seen?"""

from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.target import Classes, costs_by_class
from bdra.errors import InputError
from bdra.evaluation import metrics
from bdra.evaluation.metrics import AVERAGE_PRECISION, RMSE
from bdra.evaluation.predictions import Metric
from bdra.large import fitting, numbers
from bdra.large.dataset import Shards
from bdra.large.rounds import ShardedFit
from bdra.messages import Message, Option
from bdra.methods.adrs.fitting import fit_all_bins
from bdra.methods.adrs.method import ADRS
from bdra.models import making
from bdra.models.classifier import Classifier
from bdra.models.regressor import Regressor
from bdra.reading.schema import kind_of
from bdra_scheduler.analysis import evaluation
from bdra_scheduler.analysis.evaluation import HOLD_OUT_MORE, Estimate, Evaluation, FeatureUse, Kept
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.execution.fits import Rounds
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import blocks
from bdra_scheduler.planning import evaluation as planning
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, duration
from bdra_scheduler.workflows import sharded
from bdra_scheduler.workflows.observer import Observer, told
from bdra_scheduler.workflows.train import given_up


def evaluate(question: Question, observer: Observer) -> Evaluation:
    by_shards = question.can_go_by_shards and question.table.is_large
    head = sharded.inspect(question) if by_shards else None
    if head is None:
        return _in_memory(question, observer)
    # Shards can hold out only random rows.
    whole_for = next((each for each in head.checks if each.action in ("grouped", "timed")), None)
    if whole_for is None:
        return _by_shards(question, head, observer)
    try:
        return _in_memory(question, observer)
    except InputError as error:
        if error.message.kind != "too-large":
            raise
        raise InputError(whole_for, " That needs the table whole. ", error.message) from None


def _in_memory(question: Question, observer: Observer) -> Evaluation:
    table = question.read()
    dataset = table.dataset
    observer.read(Description.of(question.source, table.labelled))
    options = question.options
    asked = planning.as_asked(question, dataset)
    metric = metrics.find(question.metric(dataset, asked))
    plan = planning.plan(question, table, asked)
    [about] = plan.datasets
    one_out = plan.resampling.kind == "loo"
    checked = told(list(table.checks), observer)
    if about.cuts and (options.holdout or options.repeats):
        unused = Option("holdout" if options.holdout else "repeats", subject=True)
        observer.warn(Message("The latest rows are tested, so ", unused, " does not apply."))
    if one_out and options.repeats:
        advice = Message("For random hold-outs, give ", Option("holdout"), " too.")
        observer.warn(Message("Leave-one-out has no repeats. ", advice))

    found, kept = _run(question, plan, dataset, metric, observer)
    if one_out and about.tied_majority and found.error > about.guessed_error:
        fault = (
            f"Leave-one-out's error of {found.error:.1%} is too high. With classes of equal size, "
            "a row that is left out is always in the minority, so a guess is always wrong. "
        )
        if options.holdout:
            observer.warn(Message(fault, HOLD_OUT_MORE))
        else:
            observer.warn(fault + "Hold-outs are used instead.")
            plan = planning.plan(question, table, planning.in_proportion(options, dataset))
            found, kept = _run(question, plan, dataset, metric, observer)
    selected, uses = _features(question, dataset.without_fixed_test(), kept)
    return Evaluation(
        question.pipeline.name, found, selected, uses, checked, given_up(question, dataset)
    )


def _run(
    question: Question, plan: Plan, dataset: Dataset, metric: Metric, observer: Observer
) -> tuple[Estimate, Kept]:
    [about] = plan.datasets
    _, seconds = blocks.estimate(plan)
    with Runner.scratch(question.options.jobs, seconds, plan) as runner:
        estimate = duration(seconds / runner.slots)
        observer.note(f"Fitting {counted(about.splits, 'time')}, in about {estimate}.")
        with (
            runner.start(runner.job_for(plan, {about.digest: dataset})) as running,
            observer.progress(lambda: "evaluate") as show,
        ):
            running.wait(show)
        stored = StoredResults(runner.db, plan, about)
        found = evaluation.of_sweep(stored, metric)
        if found is None:
            raise running.failure()
        return found, evaluation.kept_in(stored)


def _features(question: Question, data: Dataset, kept: Kept) -> tuple[list[str], list[FeatureUse]]:
    """Return the selected features, and each one's use. To show them it may fit on all rows."""
    pipeline = question.pipeline
    kinds = {name: kind_of(column) for name, column in data.features.items()}
    selected = [name for name in kinds if kept is None or kept.get(name, 0) >= 0.5]
    conditions = {}
    if kept is not None and not pipeline.imported:
        trained = making.fit(pipeline, data, seed=question.options.seed)
        conditions = trained.conditions()
        needed = set(trained.selected_features_)
        selected = [name for name in kinds if name in needed]
    bins = []
    if isinstance(pipeline.learner, ADRS) and pipeline.preprocessor.kind == "none":
        bins = fit_all_bins(
            data.without(Sources.of(data.features).names).features,
            pipeline.learner,
            data.target.cases,
        )
    return selected, evaluation.feature_uses(kinds, conditions, bins, kept)


def _by_shards(question: Question, head: sharded.Head, observer: Observer) -> Evaluation:
    options = question.options
    costs = question.entry.cost
    if options.holdout == 1:
        raise InputError("Leave-one-out is not for large data. ", HOLD_OUT_MORE)
    asked = options.holdout, options.repeats, options.seed, costs
    with sharded.start("evaluate", question, head, observer, *asked) as (rounds, shards, checked):
        splits = [shards.holding_out(h) for h in planning.hold_outs(options, shards.dataset.n_rows)]
        test = _test_numbers if shards.dataset.kept else _test_classes
        made, estimate = test(question, rounds, splits)
    observer.read(Description.of_shards(question.source, head.labelled, shards, None))
    first = made[0]
    reading = shards.dataset.reading
    derivation = reading.derivation
    kinds = {column.name: column.kind for column in reading.columns.features}
    needed = [derivation.columns_of(each.model.kept or ()) for each in made]
    kept = evaluation.shares_kept(needed)
    conditions = derivation.by_column(first.model.conditions())
    return Evaluation(
        question.pipeline.name,
        estimate,
        [name for name in kinds if name in needed[0]],
        evaluation.feature_uses(kinds, conditions, first.bins, kept),
        checked,
        given_up(question, head.dataset),
    )


def _test_classes(
    question: Question, rounds: Rounds, splits: list[Shards]
) -> tuple[list[ShardedFit], Estimate]:
    class_rows = splits[0].class_rows
    costs = question.entry.cost
    target = Classes.of_sizes(class_rows, costs_by_class(costs, list(class_rows)))
    usual = AVERAGE_PRECISION.name if target.is_to_be_ranked else target.default_metric
    metric = metrics.find(question.options.metric or usual)
    made = []
    tested = []
    for split in splits:
        classifier, found = rounds.fit(split, question.pipeline, costs)
        assert isinstance(classifier, Classifier)
        made.append(found)
        tested.append(fitting.test(rounds, split, classifier, target))
    return made, evaluation.of_hold_outs(class_rows, tested, metric)


def _test_numbers(
    question: Question, rounds: Rounds, splits: list[Shards]
) -> tuple[list[ShardedFit], Estimate]:
    metric = metrics.find(question.options.metric or RMSE.name)
    made = []
    tested = []
    for split in splits:
        regressor, found = rounds.fit(split, question.pipeline, {})
        assert isinstance(regressor, Regressor)
        made.append(found)
        tested.append(numbers.test(rounds, split, regressor))
    dataset = splits[0].dataset
    return made, evaluation.of_held_out_numbers(
        dataset.n_rows, dataset.hold_out.size, tested, metric
    )
