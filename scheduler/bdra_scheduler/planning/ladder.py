"""The rungs of a race, and the time for each. They follow from the table's shape and the budget."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bdra.data.dataset import Shape
from bdra.data.resampling import WHOLE_RARE_ROWS
from bdra.evaluation.statistics import MIN_SPLITS
from bdra.methods import stepwise
from bdra.models import held_out
from bdra.reading.sampling import is_rare
from bdra_scheduler.planning import blocks, lineup
from bdra_scheduler.planning.plan import Candidate, DatasetProfile, Race, Rung

BUDGET = 60.0
"""Seconds on two cores."""
OVERHEAD = 12.0
"""Those that go to starting, the checks and the report, on a small table."""
GROWTH = 4
FEWEST_ROWS = 250
ELIMINATING_FROM = 10_000
"""From so many rows, backward elimination chooses the columns."""
MOST_CELLS = 50_000_000
"""Of a table, also after one-hot encoding. Each process holds a few copies of them."""
MOST_SPLITS = 180
"""As in the paper. Past this the corrected interval hardly narrows."""
_SHORT_BUDGET = 20
"""A method that suits this budget is not left out of a shorter one."""
_USUAL_ROUNDS = 3
"""Of cross-validation, in the usual budget."""
_FIRST_ON_ALL_ROWS = 0.45
_FIRST_ON_A_SAMPLE = 0.2
"""The share of the time that the first rung may take."""
_FEWEST_TESTED = 4000
"""A rung on a sample has the splits that it takes to test so many rows."""
_READ_CELL_SECONDS = 4e-7
_TESTED_CELL_SECONDS = 2e-8


class Splits(NamedTuple):
    """How a table is split."""

    per_round: int
    """Together these test each row that is tested once."""
    can_repeat: bool
    reserves: bool
    has_few_cases: bool
    """Whether the metric hangs on so few rows that every rung needs a whole round."""


class Ladder(NamedTuple):
    race: Race
    seconds: float
    """What the whole command is estimated to need at least, on two cores."""


def core_seconds(budget: float) -> float:
    return 2 * max(budget - OVERHEAD, budget / 3)


def build(
    methods: Sequence[Candidate], data: DatasetProfile, splits: Splits, budget: float
) -> Ladder:
    """Climb to all rows, and then spend what is left of the budget on more splits.

    Boosting stands for whatever will lead, which is seldom slower. A rung on a sample needs the
    time for three such methods, and one on all rows for two.
    """
    boosting = [each for each in methods if each.kinds == ("none", "boosting")]
    one_fit = seconds(boosting, Rung(splits=1), data)
    available = core_seconds(budget)
    rungs = _up_to_all_rows(methods, data, splits, available)
    needs = [seconds(methods, rungs[0], data)]
    needs += [(3 if rung.rows else 2) * seconds(boosting, rung, data) for rung in rungs[1:]]
    # Even with no more splits, two more rungs try numbers of columns near the choice.
    # A number's tolerance is fine enough to need a third, where the first may rank the columns.
    more = 3 if splits.reserves and data.shape.is_of_a_number else 2
    rungs += [rungs[-1]] * more
    needs += [0.0] * more

    eliminating = None
    can_eliminate = boosting and len(data.features) > 1 and not data.rules.prices
    if data.rows >= ELIMINATING_FROM and can_eliminate:
        has_the_rows = [(rung.rows or math.inf) > stepwise.MOST_ROWS / 2 for rung in rungs]
        eliminating = max(has_the_rows.index(True), 1)
        scout = lineup.behind("backward", {}, *boosting)
        needs[eliminating] += seconds([scout], rungs[eliminating], data)
        if splits.reserves:
            needs[eliminating + 1] = needs[eliminating + 1] or one_fit * splits.per_round

    saved_fits = 2 if data.top else 1
    if data.shape.is_of_a_number:
        saved_fits += held_out.extra_fits(data.rows)
    saving = 2 * one_fit * saved_fits  # One core fits, and the other is idle.
    reading = 2 * _READ_CELL_SECONDS * data.rows * len(data.features)
    spare = available - sum(needs) - saving - reading
    if splits.can_repeat:
        most = min(_USUAL_ROUNDS * budget / BUDGET, MOST_SPLITS / splits.per_round)
        affordable = 1 + spare / max(3 * one_fit * splits.per_round, 1e-9)
        rounds = max(int(min(most, affordable)), 1)
        rungs[-2:] = (Rung(splits=n * splits.per_round) for n in (rounds // 2 + 1, rounds))

    share = max(spare, 0) / (len(rungs) - 1)
    allowances = [round(need + (share if place else 0), 3) for place, need in enumerate(needs)]
    race = Race(rungs=rungs, allowances=allowances, spent=allowances[0], eliminating=eliminating)
    return Ladder(race, budget - spare / 2)


def seconds(methods: Sequence[Candidate], rung: Rung, data: DatasetProfile) -> float:
    """Estimate a rung's time on one core, less the splits that the methods have had on its rows."""
    by_splits = defaultdict(list)
    for each in methods:
        had = each.rung.splits if each.rung and each.rung.rows == rung.rows else 0
        by_splits[rung.splits - had].append(each)
    total = 0.0
    for splits, some in by_splits.items():
        tested_cells = data.test_rows * sum(_width(each, data.shape) + 50 for each in some)
        training = blocks.split_seconds(some, rung.shape(data))
        total += splits * (training + _TESTED_CELL_SECONDS * tested_cells)
    return total


def fits(method: Candidate, shape: Shape) -> bool:
    """Tell whether so many rows fit in memory, as this method encodes them."""
    return shape.rows <= rows_in_memory(_width(method, shape))


def _width(method: Candidate, shape: Shape) -> int:
    """Return the most numbers that a method holds for a row."""
    pipeline = method.pipeline
    if pipeline.preprocessor.one_hot:
        return shape.width
    shape = shape.cut_to(pipeline.preprocessor.most_columns)
    return shape.width if pipeline.learner.one_hot else shape.columns


def rows_in_memory(columns: int) -> int:
    return max(MOST_CELLS // columns, GROWTH * FEWEST_ROWS)


def fewest_rows(class_rows: Mapping[str, int]) -> int:
    """Return the size of the smallest sample. Half of it may go to a rare class."""
    sizes = np.array(list(class_rows.values()))
    return max(FEWEST_ROWS, 2 * min(int(sizes[is_rare(sizes)].sum()), WHOLE_RARE_ROWS))


def too_slow(methods: Sequence[Candidate], smallest: Shape, budget: float) -> list[Candidate]:
    """Return the methods that take much of the budget even on the smallest sample."""
    allowed = core_seconds(max(budget, _SHORT_BUDGET)) / MIN_SPLITS
    if blocks.split_seconds(methods, smallest) <= allowed:
        return []
    return [
        each
        for each in methods
        if blocks.learner_seconds(each.pipeline, smallest) > allowed / 4
        or each.pipeline.preprocessor.seconds(smallest) > allowed / 4
    ]


def _up_to_all_rows(
    methods: Sequence[Candidate], data: DatasetProfile, splits: Splits, available: float
) -> list[Rung]:
    """Start from the most rows on which there is time for every method."""
    few = splits.per_round
    if not (splits.has_few_cases or data.cuts):  # Periods differ, so one cannot stand for all.
        few = min(math.ceil(_FEWEST_TESTED / data.test_rows), splits.per_round)
    rungs = [Rung(splits=splits.per_round)]
    share = _FIRST_ON_ALL_ROWS
    rows = data.shape.rows
    fewest = fewest_rows(data.classes)
    while rows >= GROWTH * fewest:
        rows //= GROWTH
        lower = Rung(rows=rows, splits=few)
        needed = seconds(methods, rungs[0], data)
        is_worth_it = needed > max(share * available, 1.5 * seconds(methods, lower, data))
        if not is_worth_it and all(fits(each, rungs[0].shape(data)) for each in methods):
            break
        rungs.insert(0, lower)
        share = _FIRST_ON_A_SAMPLE
    can_be_fewer = len(rungs) == 1 and splits.can_repeat and not splits.has_few_cases
    if can_be_fewer and seconds(methods, rungs[0], data) > available:
        rungs.insert(0, Rung(splits=math.ceil(splits.per_round / 3)))
    return rungs
