"""The sweep that answers "what is the simplest thing that predicts as well as the best?".

Its size follows from the table's shape and the methods' estimated times. The clock and the real
number of cores never enter, so the same question always gets the same answer.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling, sample
from bdra.data.target import Classes
from bdra.evaluation.statistics import MIN_SPLITS
from bdra.messages import Message, Option
from bdra.reading.labelled import Labelled
from bdra_scheduler.options import declared
from bdra_scheduler.planning import blocks, ladder, lineup, sweep
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.ladder import Ladder, Splits
from bdra_scheduler.planning.plan import Asked, Candidate, Choice, DatasetProfile, Plan, digest
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, duration, joined

TESTED = 0.2
MOST_TESTED = 40_000
"""Of a large table: the share that is tested, and the most rows. Half of them are reserved."""
FEWEST_TESTED = 2000
FEWEST_TESTED_CASES = 400
"""A table is large if one split tests so many groups, and so many rows of a rare class."""
MOST_CROSS_VALIDATED = 300_000
"""Rows, where a class is too rare for one split. The common class is thinned to keep to it."""
TEN_FOLDS_UP_TO = 2000
QUICK_FIT = 20.0


class Planned(NamedTuple):
    plan: Plan
    dataset: Dataset
    """The rows that it uses."""
    announcement: str | None
    """How long it will take, unless it has no budget."""
    shortened: str | None
    """What it leaves out, if anything."""


class _Size(NamedTuple):
    """A comparison on some number of rows."""

    dataset: Dataset
    resampling: Resampling
    splits: Splits
    profile: DatasetProfile
    climb: Ladder | None

    @property
    def seconds(self) -> float:
        return self.climb.seconds if self.climb else math.inf


def plan(question: Question, table: Arranged) -> Planned:
    options = question.options
    whole = table.dataset
    adrs = question.adrs.model_dump()
    shape = whole.shape
    is_race = options.is_race
    budget = options.budget or ladder.BUDGET
    compared, cut = lineup.of(adrs, shape, whole.target.rules, options.columns)
    if is_race and shape.rows >= ladder.ELIMINATING_FROM:  # That leaves these little to add.
        cut = [each for each in cut if each.kinds[0] in ("univariate", "cheapest")]
    smallest = shape._replace(rows=min(shape.rows, ladder.fewest_rows(whole.target.rows)))
    slow = ladder.too_slow(compared + cut, smallest, budget) if is_race else []
    compared = [each for each in compared if each not in slow]
    cut = [each for each in cut if each not in slow]

    most_rows = ladder.rows_in_memory(shape.columns if is_race else shape.width)
    reason = "fit in memory"
    if is_race and _has_few_cases(whole) and most_rows > MOST_CROSS_VALIDATED:
        most_rows = MOST_CROSS_VALIDATED
        reason = "save time, with a rare class whole"
    sizes = _sizes(question, table, compared + cut, min(most_rows, len(whole)), budget)
    largest = next(sizes)
    size = _affordable(chain([largest], sizes), budget) if options.budget else largest
    if size is not largest:
        reason = "keep to the budget"
    dataset, resampling, splits, profile, climb = size

    choice = Choice(
        target=table.labelled.labels.name,
        rows=table.labelled.sampled_from or shape.rows,
        cut=cut,
        most_columns=options.columns,
        source=_source(question),
        asked=_asked(question, table.labelled),
    )
    if climb:
        race = climb.race.model_copy(update={"tolerance": options.tolerated_share})
        compared = [each.on(race.rung) for each in compared]
        entered = {"cut": [each.on(race.rung) for each in cut], "reserves": splits.reserves}
        choice = choice.model_copy(update=entered | {"race": race})
        resampling, profile = _repeated(resampling, profile, race.rungs[-1].splits)
    # A DataFrame has no name, and must not take the place of the one before it.
    own_name = profile.name if question.entry.path else f"{profile.name}-{profile.digest[:6]}"
    made = sweep.plan(
        options.name or own_name, options.seed, resampling, [profile], compared, choice
    )
    metric = question.metric(dataset, resampling)
    if metric != dataset.target.default_metric:
        made = made.model_copy(update={"metric": metric})
    tested = whole.fixed_test_rows
    shortened = _shortened(choice.rows - tested, len(dataset) - tested, reason, slow)
    return Planned(made, dataset, climb and _announcement(climb, budget, profile), shortened)


def _asked(question: Question, labelled: Labelled) -> Asked:
    assert labelled.schema
    shaping = {option.name for option in declared("compare") if not option.flag.local}
    options = question.options.model_dump(
        mode="json", include=shaping - {"target", "name"}, exclude_defaults=True
    )
    schema = labelled.schema.knowing({each.name: () for each in labelled.schema.features})
    return Asked(
        file=Path(question.entry.path.partition("?")[0]).name
        if question.entry.path
        else "A DataFrame",
        options=options,
        notes=labelled.notes,
        reading=schema.model_dump(mode="json", exclude_defaults=True),
        text_labels=labelled.text_labels,
    )


def _sizes(
    question: Question, table: Arranged, methods: list[Candidate], rows: int, budget: float
) -> Iterator[_Size]:
    """Yield the comparison on so many rows, and then on ever fewer."""
    options = question.options
    fewest = ladder.GROWTH * ladder.FEWEST_ROWS
    while True:
        dataset = _sample(table.dataset, rows, options.seed)
        resampling, splits = _splits(dataset, options.repeats)
        profile = question.profile(replace(table, dataset=dataset), resampling)
        climb = ladder.build(methods, profile, splits, budget) if options.is_race else None
        yield _Size(dataset, resampling, splits, profile, climb)
        if rows <= fewest:
            return
        rows = max(int(0.6 * rows), fewest)


def _affordable(sizes: Iterable[_Size], budget: float) -> _Size:
    """Return the largest that keeps to the budget, or else the largest near the quickest."""
    seen = []
    for size in sizes:
        if size.seconds <= budget:
            return size
        seen.append(size)
    quickest = min(size.seconds for size in seen)
    return next(size for size in seen if size.seconds <= 1.2 * quickest)


def is_quick(method: Candidate, dataset: Dataset, budget: float | None) -> bool:
    """Tell whether a method that raced on a sample can be fitted on all rows."""
    shape = dataset.shape
    seconds = min(budget / 4, QUICK_FIT) if budget else QUICK_FIT
    return ladder.fits(method, shape) and blocks.split_seconds([method], shape) < seconds


def free_name(plan: Plan, stored: Callable[[str], Plan | None]) -> str:
    """Return the plan's name or, if another table's comparison has that, one with a number."""
    assert plan.choice
    name = plan.name
    for number in count(2):
        old = stored(name)
        if old is None or (old.choice and _is_of_the_same(old, plan)):
            break
        name = f"{plan.name}-{number}"
    return name


def _is_of_the_same(old: Plan, new: Plan) -> bool:
    """Tell whether two comparisons are about one column of one file, or about the same data."""
    assert old.choice
    assert new.choice
    same_file = old.choice.source == new.choice.source != ""
    same_data = old.datasets[0].digest == new.datasets[0].digest
    return same_data or (same_file and old.choice.target == new.choice.target)


def _source(question: Question) -> str:
    path = question.entry.path
    if path is None or question.options.name:
        return ""
    return digest(path if "://" in path else str(Path(path).expanduser().resolve()))[:16]


def replacement_warning(old: Plan, new: Plan) -> str | None:
    """Return a warning if a comparison takes the name of a sweep that was about something else."""
    same_data = [data.digest for data in old.datasets] == [data.digest for data in new.datasets]
    if same_data and old.choice:
        return None
    datasets = [
        f"{data.name} ({counted(data.rows, 'row')}, {counted(len(data.features), 'feature')})"
        for data in old.datasets
    ]
    return Message(
        f"This replaces the sweep {old.name!r} and its report, which had "
        f"{'other methods' if same_data else 'other data'}: "
        f"{counted(len(old.methods), 'method')} on {joined(datasets)}. Its results stay stored. "
        "To keep both sweeps, give each a name of its own with ",
        Option("name"),
        ".",
    )


def _splits(data: Dataset, repeats: int | None) -> tuple[Resampling, Splits]:
    """A large table has one split, and any other is cross-validated, unless it has its own."""
    is_rare = _has_few_cases(data)
    is_large = not (repeats or is_rare) and _tested_share(data) * data.n_groups >= FEWEST_TESTED
    can_repeat = False
    if repeats:
        resampling = Resampling(repeats=repeats)
    elif data.has_own_splits:  # On fixed test rows, splits differ only in the models' seeds.
        resampling = Resampling(repeats=1 if is_large else MIN_SPLITS)
    elif is_large:
        resampling = Resampling(repeats=1, test_fraction=min(TESTED, MOST_TESTED / len(data)))
    else:
        folds = min(10 if len(data) <= TEN_FOLDS_UP_TO else 5, max(data.n_groups, 2))
        resampling = Resampling(kind="kfold", folds=folds, repeats=1)
        can_repeat = True
    return resampling, Splits(resampling.n_splits(data), can_repeat, is_large, is_rare)


def _tested_share(data: Dataset) -> float:
    if data.periods is not None:
        return float(np.mean(data.periods > 0))
    return data.fixed_test_rows / len(data) or TESTED


def _has_few_cases(data: Dataset) -> bool:
    """Tell whether a rare class matters, and one split would test too few of its rows."""
    target = data.target
    if not isinstance(target, Classes):
        return False
    matters = target.is_to_be_ranked or (target.costs and target.rare.any())
    share = _tested_share(data) if data.has_own_splits else min(TESTED, MOST_TESTED / len(data))
    return bool(matters) and share * min(target.rows.values()) < FEWEST_TESTED_CASES


def _repeated(
    resampling: Resampling, profile: DatasetProfile, splits: int
) -> tuple[Resampling, DatasetProfile]:
    repeats = resampling.repeats * splits // profile.splits
    return (
        resampling.model_copy(update={"repeats": repeats}),
        profile.model_copy(update={"splits": splits}),
    )


def _announcement(climb: Ladder, budget: float, data: DatasetProfile) -> str:
    first = climb.race.rungs[0]
    rows = data.rows - (data.test_rows if data.fixed_test else 0)
    start = f"from about {first.rows:,} rows up to {rows:,}" if first.rows else f"on {rows:,} rows"
    seconds = duration(math.ceil(climb.seconds / 10) * 10 if climb.seconds > budget else budget)
    return f"The methods race {start}. That is planned to take up to {seconds} on two cores."


def _shortened(rows: int, used: int, reason: str, slow: list[Candidate]) -> str | None:
    sentences = []
    if used < rows:
        sentences.append(f"To {reason}, this uses a sample of {used:,} of the {rows:,} rows.")
    if slow:
        titles = joined([lineup.in_a_sentence(each) for each in slow], 3)
        sentences.append(f"To save time, it leaves out {titles}.")
    if slow or "budget" in reason:
        return Message(
            *(f"{each} " for each in sentences), Option("budget", subject=True), " allows more."
        )
    return " ".join(sentences) or None


def _sample(data: Dataset, rows: int, seed: int) -> Dataset:
    """Draw rows as a rung does. Every period stays, and all of a test file."""
    n_own = len(data) - data.fixed_test_rows
    if n_own <= rows:
        return data
    own = data.target.take(np.arange(n_own))
    taken, target = sample(own, rows, seed)
    if data.periods is not None and len(np.unique(data.periods[taken])) <= data.periods.max():
        return _sample(data, 2 * rows, seed)
    part = data.take(np.r_[taken, n_own : len(data)])
    if target.weights is not None:
        given = np.ones(len(part)) if part.target.weights is None else part.target.weights
        weights = np.r_[target.weights, given[len(taken) :]]
        part = replace(part, target=replace(target, values=part.target.values, weights=weights))
    features = part.features.reset_index(drop=True)
    return replace(part, features=features, fixed_test_rows=data.fixed_test_rows)
