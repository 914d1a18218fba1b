"""Choose columns by boosted trees, a few at a time.

Backward elimination keeps columns that matter only together. Forward selection takes only one of
several that say the same.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Floats
from bdra.data.codes import Codes
from bdra.data.dataset import Dataset, Shape
from bdra.data.resampling import for_validation, sample
from bdra.data.rules import ColumnRules
from bdra.data.target import Numbers, Target
from bdra.methods.boosting import Boosting
from bdra.methods.method import Context, Inputs, Preprocessor, Selection
from bdra.methods.selectors import Selector, required_first
from bdra.methods.trees import Trees

MOST_ROWS = 70_000
_FEWEST_DROPPED = 0.15
_USUALLY_DROPPED = 0.2
_MOST_DROPPED = 0.5
"""Of the columns that are left, at each step."""
_AS_GOOD = 0.02
_HOPELESS = 0.1
"""Losses against the best step, as shares of its gain over a guess, or less if it hardly errs."""
_MOST_SHUFFLED = 300_000
"""Validation rows times columns."""
_MOST_FORWARD_ROWS = 8000
_MOST_ADDED = 60
_ADDED_SHARE = 0.4
"""Of the columns that it has, at each step."""
_ON_RESIDUALS = Boosting(rounds=8, learning_rate=0.3, leaves=12)
_ON_CHOSEN = Boosting(rounds=15, learning_rate=0.35, leaves=12)


class _Step(NamedTuple):
    columns: list[str]
    """The most needed first."""
    losses: Floats
    """Of the validation rows, weighted, and as shares of a guess's mean."""


@dataclass(frozen=True)
class Ranked(Selection):
    ranking: list[int]
    """The places of all columns, the most needed first."""

    def measures(self, test: Inputs) -> dict[str, Any]:
        return {"ranking": self.ranking}


class Backward(Preprocessor):
    """Trees are fitted again and again, each time without the columns that they needed least."""

    kind = "backward"
    title = "backward elimination"
    keeps_directions = True
    targets = (Target,)
    one_hot = False
    warms_up = False

    columns: Annotated[int, Field(ge=1)] | Literal["auto"] = Field(
        "auto", description='a whole number from 1, or "auto" for the fewest that do as well as any'
    )

    @property
    def dependencies(self) -> list[str]:
        return [self.kind, Boosting.kind]

    @property
    def most_columns(self) -> int | None:
        return None if self.columns == "auto" else self.columns

    def seconds(self, shape: Shape) -> float:
        shape = shape._replace(rows=min(shape.rows, MOST_ROWS))
        return 3 * _quick_boosting(shape.rows, shape.classes).seconds(shape)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Ranked:
        def eliminate() -> list[_Step]:
            rows, sampled = sample(target, MOST_ROWS, context.seed)
            return _eliminate(Dataset.of(inputs.features.take(rows), sampled), context.seed)

        steps = inputs.shared(self.kind, eliminate, small=True)
        ranking = list(dict.fromkeys(name for step in steps[::-1] for name in step.columns))
        size = self.most_columns
        if size is None:
            n = min(len(step.columns) for step in steps if _shortfall(step, steps) <= _AS_GOOD)
            size = len({*inputs.columns_of(ranking[:n]), *target.rules.required})
            if isinstance(target, Numbers):
                # Shuffling credits each of several twins, which misleads a choice of even fewer.
                ranking[:n] = _in_order_of_entry(inputs.features[ranking[:n]], target, context.seed)
        names = pd.Index(inputs.columns)
        ranked = required_first(inputs.columns_of([*ranking, *names]), len(names), target)
        places = names.get_indexer(ranked)
        size = max(size, len(target.rules.required))
        return Ranked(names[np.sort(places[:size])].tolist(), places.tolist())


class Forward(Selector):
    """Each step adds the columns that best explain what those before them leave."""

    kind = "forward"
    title = "forward selection"
    targets = (Numbers,)
    one_hot = False

    @property
    def dependencies(self) -> list[str]:
        return [*super().dependencies, Boosting.kind]

    def own_seconds(self, shape: Shape) -> float:
        shape = shape._replace(rows=min(shape.rows, _MOST_FORWARD_ROWS))
        steps = min(shape.columns - 1, 3.3 * math.log(min(shape.columns, _MOST_ADDED)))
        return steps * (_ON_RESIDUALS.seconds(shape) + _ON_CHOSEN.seconds(shape.cut_to(10))) * 0.8

    def rank(self, inputs: Inputs, target: Target, context: Context) -> Floats:
        order = _in_order_of_entry(inputs.features, target.numbers, context.seed)[:_MOST_ADDED]
        scores = np.zeros(inputs.features.shape[1])
        scores[inputs.features.columns.get_indexer(order)] = np.arange(len(order), 0, -1)
        return scores


def _in_order_of_entry(features: pd.DataFrame, target: Numbers, seed: int) -> list[str]:
    """Return all columns. Past the first `_MOST_ADDED`, they keep the order that they had."""
    rows, sampled = sample(target, _MOST_FORWARD_ROWS, seed)
    target = replace(sampled.numbers, rules=ColumnRules())  # Residuals have no direction.
    features = features.take(rows)
    no_rows = np.zeros(len(rows), bool)
    codes = Codes.of(features, ~no_rows)
    coded = codes(features)
    chosen = np.zeros(coded.shape[1], bool)
    order: list[str] = []
    residuals: Target = target
    while len(order) < min(len(chosen) - 1, _MOST_ADDED):
        if order:
            trees, _ = _ON_CHOSEN.grow(codes.only(chosen), coded[:, chosen], target, no_rows, seed)
            residuals = replace(target, values=target.values - trees.scores(coded[:, chosen])[:, 0])
        trees, _ = _ON_RESIDUALS.grow(codes, coded, residuals, no_rows, seed)
        needs, _ = _needs(trees, coded, residuals, residuals.losses(trees.scores(coded)), seed)
        best = [place for place in np.argsort(-needs, kind="stable") if not chosen[place]]
        added = best[: max(int(_ADDED_SHARE * len(order)), 1)]
        chosen[added] = True
        order += [codes.sources[place] for place in added]
    return list(dict.fromkeys([*order, *features]))


def _quick_boosting(rows: int, classes: int) -> Boosting:
    if classes > 2:
        return Boosting(rounds=max(400 // classes, 10), learning_rate=0.3, leaves=15)
    return Boosting(rounds=150, learning_rate=0.25, leaves=min(max(rows // 1000, 8), 63))


def _eliminate(data: Dataset, seed: int) -> list[_Step]:
    """Return the steps from all columns down."""
    target = data.target
    validation = for_validation(target.strata, seed)
    if not (validation.any() and target.varies):
        return [_Step(data.features.columns.tolist(), np.ones(1))]
    boosting = _quick_boosting(len(data), data.shape.classes)
    codes = Codes.of(data.features, ~validation)
    coded = codes(data.features)
    judged = target.take(np.flatnonzero(validation))
    guessed = np.tile(target.guess(), (len(judged), 1))
    weights = judged.all_cases
    guess_loss = np.mean(weights * judged.losses(guessed)) or 1
    steps: list[_Step] = []
    while True:
        trees, _ = boosting.grow(codes, coded, target, validation, seed)
        losses = judged.losses(trees.scores(coded[validation]))
        needs, noise = _needs(trees, coded[validation], judged, losses, seed)
        order = np.argsort(-needs, kind="stable")
        names = [codes.sources[place] for place in order]
        steps.append(_Step(names, weights * losses / guess_loss))
        size = len(order)
        if size == 1 or _shortfall(steps[-1], steps) > _HOPELESS:
            return steps
        unneeded = int((needs <= 2 * noise).sum())
        dropped = min(unneeded or math.ceil(_USUALLY_DROPPED * size), int(_MOST_DROPPED * size))
        dropped = max(dropped, int(_FEWEST_DROPPED * size))
        kept = np.isin(np.arange(size), order[: size - dropped])
        codes = codes.only(kept)
        coded = coded[:, kept]


def _shortfall(step: _Step, steps: list[_Step]) -> float:
    """Return its loss against the best step, less a standard error, as a share of the stakes."""
    best = min((each.losses for each in steps), key=np.mean)
    rises = step.losses - best
    stakes = max(min(1 - best.mean(), 3 * best.mean()), 1e-3)
    return float((rises.mean() - rises.std() / math.sqrt(len(rises))) / stakes)


def _needs(
    trees: Trees, coded: Floats, target: Target, losses: Floats, seed: int
) -> tuple[Floats, Floats]:
    """Return how far shuffling each column raises the loss, and the standard error of that."""
    random = np.random.RandomState(seed)
    n_rows = max(_MOST_SHUFFLED // coded.shape[1], 1000)
    rows = random.permutation(len(coded))[:n_rows]
    weights = target.all_cases[rows]
    drawn = target.take(rows)
    shuffled = coded[rows]
    needs = np.zeros(coded.shape[1])
    noise = np.zeros(coded.shape[1])
    for column in np.unique(trees.columns[trees.columns >= 0]):
        shuffled[:, column] = np.roll(coded[rows, column], 1)
        rises = drawn.losses(trees.scores(shuffled)) - losses[rows]
        rises *= weights / weights.mean()
        needs[column] = rises.mean()
        noise[column] = rises.std() / math.sqrt(len(rows))
        shuffled[:, column] = coded[rows, column]
    return needs, noise
