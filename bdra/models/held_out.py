"""More fits of a model's method, each on most of its rows, to see what it says of the rest."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling, random_state
from bdra.methods.method import Context, Inputs
from bdra.methods.pipeline import Pipeline

FOLDS = 5
ENOUGH_ROWS = 1500
MOST_ROWS = 10_000
"""Folds are predicted until they have so many rows together. One has at most that many."""


class HeldOut(NamedTuple):
    rows: Ints
    predicted: Floats


def extra_fits(rows: int) -> int:
    """Return how many more fits it takes for so many rows."""
    return min(-(-ENOUGH_ROWS * FOLDS // rows), FOLDS)


def numbers(pipeline: Pipeline, data: Dataset, seed: int) -> HeldOut:
    context = Context(random_state(seed, 0))
    rows = []
    predicted = []
    for divided, held_out in folds(data, seed):
        rows.append(np.flatnonzero(held_out))
        training = divided.take(divided.training_rows(held_out))
        inputs = Inputs.to_learn(training.features, training.target)
        transform, model = pipeline.fit(inputs, training.target, context)
        tested = transform.apply(inputs.alike(data.features.take(rows[-1])))
        predicted.append(model.predict(tested)[:, 0])
        if sum(map(len, rows)) >= ENOUGH_ROWS:
            break
    return HeldOut(np.concatenate(rows), np.concatenate(predicted))


def folds(data: Dataset, seed: int) -> Iterator[tuple[Dataset, Bools]]:
    """Keep groups together. Where later rows are tested, the latest come first."""
    if data.periods is not None:
        how = Resampling()
        periods = (how.held_out(data, seed, i) for i in reversed(range(how.n_splits(data))))
        if usable := [each for each in periods if len(data.training_rows(each))]:
            return ((data, each) for each in usable)
    groups = data.groups if data.n_groups > 1 else np.arange(len(data))
    data = replace(data, groups=groups, periods=None, fixed_test_rows=0)
    how = Resampling(kind="kfold", folds=min(max(FOLDS, len(data) // MOST_ROWS), data.n_groups))
    return ((data, how.held_out(data, seed, fold)) for fold in range(how.folds))
