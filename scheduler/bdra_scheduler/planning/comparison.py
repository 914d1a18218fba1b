"""The sweep that answers "what is the simplest thing that predicts as well as the best?".

Its size follows from the table's shape and the methods' estimated times. The clock and the real
number of cores never enter, so the same question always gets the same answer.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from bdra.data.dataset import Dataset, Shape
from bdra.data.resampling import Resampling, Use, draw, stream
from bdra.evaluation.statistics import MIN_SPLITS
from bdra.messages import Message, Option
from bdra_scheduler.planning import blocks, checks, lineup, sweep
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.plan import Candidate, Choice, Plan, digest
from bdra_scheduler.planning.question import Question
from bdra_scheduler.wording import counted, joined

SPLITS = 180
"""As in the paper. Past this the corrected interval hardly narrows."""
FIXED_TEST_SPLITS = MIN_SPLITS
"""With fixed test rows, splits differ only in the models' seeds."""
BUDGET = 60.0
"""Seconds on two cores."""
OVERHEAD = 12.0
"""Those that go to starting, the checks and the report."""
QUICK_FIT = 20.0
TESTED = 0.1
MOST_TESTED = 0.5
"""The share of rows that a split holds out: usually, and where time is short."""
FEWEST_ROWS = 300
LARGEST_SHARE = 0.25
"""Of the time, for one method, where there is not enough for all."""
MOST_CELLS = 30_000_000
"""After one-hot encoding. Each process holds a few copies of them."""


def plan(question: Question, table: Arranged) -> tuple[Plan, Dataset, str | None]:
    """Return the plan, the rows that it uses and, if it does less than usual, a note of what."""
    options = question.options
    dataset = table.dataset
    adrs = question.adrs.model_dump()
    shape = dataset.shape
    whole = lineup.on_all_columns(adrs)
    cut = lineup.on_fewer_columns(adrs, shape.columns, options.columns)
    usual = options.repeats or (FIXED_TEST_SPLITS if dataset.fixed_test_rows else SPLITS)
    fewest = options.repeats or MIN_SPLITS
    if table.cuts:
        usual = len(table.cuts)
        fewest = usual
    budget = options.budget or (np.inf if options.repeats else BUDGET)
    slow = _too_slow(whole + cut, shape, budget, fewest)
    compared = [each for each in whole if each not in slow]
    cut = [each for each in cut if each not in slow]
    choice = Choice(
        target=table.labelled.labels.name,
        rows=shape.rows,
        cut=cut,
        most_columns=options.columns,
        source=_source(question),
    )
    affordable, splits = _affordable(compared + cut, shape, budget, fewest, usual)
    rows = affordable
    tested = TESTED
    if affordable < shape.rows and not dataset.has_own_splits:
        trained = affordable * (1 - TESTED)  # Testing is cheap, so it takes the rows to spare.
        rows = min(round(trained / (1 - MOST_TESTED)), _fitting_in_memory(shape))
        tested = max(round(1 - trained / rows, 2), TESTED)
    if rows < shape.rows:
        dataset = _sample(dataset, rows, options.seed)
    resampling = Resampling.check({"repeats": splits, "test_fraction": tested})
    used = replace(table, dataset=dataset).telling(*checks.of_sample(table.dataset, dataset))
    profile = question.profile(used, resampling)
    # A DataFrame has no name, and must not take the place of the one before it.
    own_name = profile.name if question.entry.path else f"{profile.name}-{profile.digest[:6]}"
    made = sweep.plan(
        options.name or own_name, options.seed, resampling, [profile], compared, choice
    )

    shortcuts = []
    if splits < usual:
        shortcuts.append(f"{splits} splits instead of {usual}")
    if rows < shape.rows:
        shortcuts.append(f"a sample of {profile.rows:,} of the {shape.rows:,} rows")
    if tested > TESTED:
        those = "those" if rows < shape.rows else "the rows"
        shortcuts.append(f"{1 - tested:.0%} of {those} to train on")
    return made, dataset, _shortened(budget, shortcuts, slow)


def is_quick(method: Candidate, dataset: Dataset) -> bool:
    """Tell whether to fit it on all rows unasked, so as to name the very columns it needs."""
    shape = dataset.shape
    fits = shape.rows == _fitting_in_memory(shape)
    return fits and blocks.split_seconds([method], shape) < QUICK_FIT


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
    if same_data and [each.name for each in old.methods] == [each.name for each in new.methods]:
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


def _shortened(budget: float, shortcuts: list[str], slow: list[Candidate]) -> str | None:
    done = [f"uses {joined(shortcuts)}"] if shortcuts else []
    if slow:
        done.append(f"leaves out {joined([lineup.title(each).lower() for each in slow], 3)}")
    if not done:
        return None
    if budget == np.inf:
        return f"To fit in memory, this {done[0]}."
    return Message(
        f"To take about {budget:g} seconds on two cores, this {', and '.join(done)}. ",
        Option("budget", subject=True),
        " allows more.",
    )


def _core_seconds(budget: float) -> float:
    return 2 * max(budget - OVERHEAD, budget / 3)


def _too_slow(
    methods: list[Candidate], shape: Shape, budget: float, splits: int
) -> list[Candidate]:
    """Return the methods that take much of the budget, or of a minute, on the smallest sample."""
    smallest = shape._replace(rows=min(shape.rows, FEWEST_ROWS) * 9 // 10)
    allowed = _core_seconds(max(budget, 60)) / splits
    if blocks.split_seconds(methods, smallest) <= allowed:
        return []
    return [
        each
        for each in methods
        if blocks.learner_seconds(each.pipeline, smallest) > LARGEST_SHARE * allowed
    ]


def _affordable(
    methods: list[Candidate], shape: Shape, budget: float, fewest: int, most: int
) -> tuple[int, int]:
    """Return the rows and the splits. Splits are cut first, as more rows make a better model."""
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
    """Draw whole groups, with the classes and any test rows or periods in proportion."""
    is_test = np.arange(len(data), 0, -1) <= data.fixed_test_rows
    n_groups = max(round(data.n_groups * rows / len(data)), 2)
    parts = is_test if data.periods is None else data.periods
    strata = data.target.strata + parts * (data.target.strata.max() + 1)
    taken = draw(data.groups, strata, n_groups, stream(seed, 1, Use.SAMPLE))
    if is_test.any() and (taken & is_test).sum() < FEWEST_ROWS:
        taken[np.flatnonzero(is_test)[:: max(data.fixed_test_rows // FEWEST_ROWS, 1)]] = True
    if data.periods is not None:  # However few rows a period has, it is tested.
        taken[np.unique(data.periods, return_index=True)[1]] = True
    part = data.take(np.flatnonzero(taken)).narrowed()
    features = part.features.reset_index(drop=True)
    return replace(part, features=features, fixed_test_rows=int((taken & is_test).sum()))
