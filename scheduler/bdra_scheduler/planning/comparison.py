"""The sweep that answers "what is the simplest thing that predicts as well as the best?".

Its size follows from the table's shape and the methods' estimated times. The clock and the real
number of cores never enter, so the same question always gets the same answer.
"""

from dataclasses import replace

import numpy as np

from bdra.experiment.dataset import Dataset
from bdra.experiment.kind import Shape
from bdra.experiment.resampling import Resampling, Use, draw, stream
from bdra.reading.labelled import Labelled
from bdra.statistics.paired import MIN_SPLITS
from bdra_scheduler.planning import blocks, datasets, field, sweep
from bdra_scheduler.planning.plan import Choice, Method, Plan
from bdra_scheduler.planning.question import Question

SPLITS = 180
"""As in the paper. Past this the corrected interval hardly narrows."""
FIXED_TEST_SPLITS = MIN_SPLITS
"""With fixed test rows, splits differ only in the models' seeds."""
BUDGET = 60.0
"""Seconds on two cores."""
OVERHEAD = 12.0
"""Those that go to starting, the checks and the report."""
FEWEST_ROWS = 300
MOST_CELLS = 30_000_000
"""After one-hot encoding. Each process holds a few copies of them."""


def plan(
    question: Question, labelled: Labelled, dataset: Dataset
) -> tuple[Plan, Dataset, str | None]:
    """The plan, the rows that it uses and, if it does less than usual, what."""
    options, adrs, shape = question.options, question.adrs.model_dump(), datasets.shape_of(dataset)
    compared = field.on_all_columns(adrs)
    cut = field.on_fewer_columns(adrs, shape.columns, options.columns)
    choice = Choice(
        target=labelled.labels.name, rows=shape.rows, cut=cut, most_columns=options.columns
    )

    usual = options.repeats or (FIXED_TEST_SPLITS if dataset.fixed_test_rows else SPLITS)
    budget = options.budget or (np.inf if options.repeats else BUDGET)
    rows, splits = _affordable(compared + cut, shape, budget, options.repeats or MIN_SPLITS, usual)
    if rows < shape.rows:
        dataset = _sample(dataset, rows, options.seed)
    resampling = Resampling.check({"repeats": splits})
    profile = question.profile(labelled, dataset, resampling)
    # A DataFrame has no name, and must not take the place of the one before it.
    name = options.name or profile.name + f"-{profile.digest[:6]}" * (not question.entry.path)
    made = sweep.plan(name, options.seed, resampling, [profile], compared, choice)

    less = [f"{splits} splits instead of {usual}"] * (splits < usual)
    less += [f"a sample of {profile.rows:,} of the {shape.rows:,} rows"] * (rows < shape.rows)
    if budget == np.inf:
        return made, dataset, f"To fit in memory, this uses {less[0]}." if less else None
    told = f"To take about {budget:g} seconds on two cores, this uses {' and '.join(less)}."
    return made, dataset, f"{told} --budget allows more." if less else None


def _affordable(
    methods: list[Method], shape: Shape, budget: float, fewest: int, most: int
) -> tuple[int, int]:
    """Rows and splits. The splits are cut first, since more rows make a better model."""
    core_seconds = 2 * max(budget - OVERHEAD, budget / 3)
    rows = min(shape.rows, max(MOST_CELLS // shape.width, FEWEST_ROWS))
    while True:
        per_split = blocks.split_seconds(methods, shape._replace(rows=rows * 9 // 10))
        if fewest * per_split <= core_seconds or rows <= FEWEST_ROWS:
            return rows, int(np.clip(core_seconds / per_split, fewest, most))
        rows = max(rows * 9 // 10, FEWEST_ROWS)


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
