"""The sweep that answers "what is the simplest thing that predicts as well as the best?".

Its size follows from the table's shape and the methods' estimated times. The clock and the real
number of cores never enter, so the same question always gets the same answer.
"""

from dataclasses import replace

import numpy as np

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling, Use, draw, stream
from bdra.evaluation.statistics.paired import MIN_SPLITS
from bdra.experiment.kind import Shape
from bdra.reading.labelled import Labelled
from bdra_scheduler.planning import blocks, datasets, field, sweep
from bdra_scheduler.planning.plan import Choice, Method, Plan
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import joined

SPLITS = 180
"""As in the paper. Past this the corrected interval hardly narrows."""
FIXED_TEST_SPLITS = MIN_SPLITS
"""With fixed test rows, splits differ only in the models' seeds."""
BUDGET = 60.0
"""Seconds on two cores."""
OVERHEAD = 12.0
"""Those that go to starting, the checks and the report."""
QUICK_FIT = 20.0
TESTED, MOST_TESTED = 0.1, 0.5
"""The share of rows that a split holds out: usually, and where time is short."""
FEWEST_ROWS = 300
LARGEST_SHARE = 0.25
"""Of the time, for one rival, where there is not enough for all."""
MOST_CELLS = 30_000_000
"""After one-hot encoding. Each process holds a few copies of them."""


def plan(
    question: Question, labelled: Labelled, dataset: Dataset
) -> tuple[Plan, Dataset, str | None]:
    """The plan, the rows that it uses and, if it does less than usual, what."""
    options, adrs, shape = question.options, question.adrs.model_dump(), datasets.shape_of(dataset)
    whole = field.on_all_columns(adrs)
    cut = field.on_fewer_columns(adrs, shape.columns, options.columns)
    usual = options.repeats or (FIXED_TEST_SPLITS if dataset.fixed_test_rows else SPLITS)
    fewest = options.repeats or MIN_SPLITS
    budget = options.budget or (np.inf if options.repeats else BUDGET)
    slow = _too_slow(whole + cut, shape, budget, fewest)
    compared, cut = ([each for each in some if each not in slow] for some in (whole, cut))
    choice = Choice(
        target=labelled.labels.name, rows=shape.rows, cut=cut, most_columns=options.columns
    )
    affordable, splits = _affordable(compared + cut, shape, budget, fewest, usual)
    rows, tested = affordable, TESTED
    if affordable < shape.rows and not dataset.fixed_test_rows:
        trained = affordable * (1 - TESTED)  # Testing is cheap, so it takes the rows to spare.
        rows = min(round(trained / (1 - MOST_TESTED)), _fitting_in_memory(shape))
        tested = max(round(1 - trained / rows, 2), TESTED)
    if rows < shape.rows:
        dataset = _sample(dataset, rows, options.seed)
    resampling = Resampling.check({"repeats": splits, "test_fraction": tested})
    profile = question.profile(labelled, dataset, resampling)
    # A DataFrame has no name, and must not take the place of the one before it.
    name = options.name or profile.name + f"-{profile.digest[:6]}" * (not question.entry.path)
    made = sweep.plan(name, options.seed, resampling, [profile], compared, choice)

    used = [f"{splits} splits instead of {usual}"] * (splits < usual)
    used += [f"a sample of {profile.rows:,} of the {shape.rows:,} rows"] * (rows < shape.rows)
    used += [f"{1 - tested:.0%} of {'those' if rows < shape.rows else 'the rows'} to train on"] * (
        tested > TESTED
    )
    return made, dataset, _shortened(budget, used, slow)


def is_quick(method: Method, dataset: Dataset) -> bool:
    """Whether to fit it on all rows unasked, so as to name the very columns that it needs."""
    shape = datasets.shape_of(dataset)
    fits = shape.rows == _fitting_in_memory(shape)
    return fits and blocks.split_seconds([method], shape) < QUICK_FIT


def _shortened(budget: float, used: list[str], slow: list[Method]) -> str | None:
    done = [f"uses {joined(used)}"] * bool(used)
    if slow:
        done.append(f"leaves out {joined([field.title(each).lower() for each in slow], 3)}")
    if not done:
        return None
    if budget == np.inf:
        return f"To fit in memory, this {done[0]}."
    return (
        f"To take about {budget:g} seconds on two cores, this {', and '.join(done)}. "
        "--budget allows more."
    )


def _core_seconds(budget: float) -> float:
    return 2 * max(budget - OVERHEAD, budget / 3)


def _too_slow(methods: list[Method], shape: Shape, budget: float, splits: int) -> list[Method]:
    """The rivals that take much of a minute, or of a larger budget, on the smallest sample."""
    smallest = shape._replace(rows=min(shape.rows, FEWEST_ROWS) * 9 // 10)
    allowed = _core_seconds(max(budget, 60)) / splits
    if blocks.split_seconds(methods, smallest) <= allowed:
        return []
    return [
        each
        for each in methods
        if each.kinds[1] in field.RIVALS
        and blocks.model_seconds(smallest, each, each.model.steps[0]) > LARGEST_SHARE * allowed
    ]


def _affordable(
    methods: list[Method], shape: Shape, budget: float, fewest: int, most: int
) -> tuple[int, int]:
    """Rows and splits. The splits are cut first, since more rows make a better model."""
    core_seconds = _core_seconds(budget)
    rows = _fitting_in_memory(shape)
    while True:
        per_split = blocks.split_seconds(methods, shape._replace(rows=rows * 9 // 10))
        if fewest * per_split <= core_seconds or rows <= FEWEST_ROWS:
            return rows, int(np.clip(core_seconds / per_split, fewest, most))
        rows = max(rows * 9 // 10, FEWEST_ROWS)


def _fitting_in_memory(shape: Shape) -> int:
    return min(shape.rows, max(MOST_CELLS // shape.width, FEWEST_ROWS))


def _sample(data: Dataset, rows: int, seed: int) -> Dataset:
    """Of whole groups, with the classes and any fixed test rows in proportion."""
    is_test = np.arange(len(data.labels), 0, -1) <= data.fixed_test_rows
    n_groups = max(round((data.groups.max() + 1) * rows / len(data.labels)), 2)
    taken = draw(
        data.groups,
        data.labels + is_test * len(data.classes),
        n_groups,
        stream(seed, 1, Use.SAMPLE),
    )
    if is_test.any() and (taken & is_test).sum() < FEWEST_ROWS:
        taken[np.flatnonzero(is_test)[:: max(data.fixed_test_rows // FEWEST_ROWS, 1)]] = True
    part = data.take(np.flatnonzero(taken)).with_own_classes()
    features = part.features.reset_index(drop=True)
    return replace(part, features=features, fixed_test_rows=int((taken & is_test).sum()))
