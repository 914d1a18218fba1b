"""A range around each predicted number, by conformal calibration on rows that a fit did not see.

Each such row's error is divided by the size of error that is usual for a row like it. The 5th and
the 95th percentile of those ratios then scale that size for any new row (Papadopoulos, Gammerman
and Vovk's normalised nonconformity).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.resampling import Resampling, random_state
from bdra.data.rules import ColumnRules
from bdra.data.target import Numbers
from bdra.data.weights import effective_rows
from bdra.methods.method import Context, Inputs
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.fitting import ScorecardParameters
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.number_fitting import fit_card
from bdra.methods.scorecard.rows import Demands
from bdra.methods.scorecard.terms import Case
from bdra.methods.selectors import Univariate
from bdra.stored import Stored

COVERAGE = 0.9
FEWEST_ROWS = 19
"""With fewer, even the extremes hold less than that share."""
FOLDS = 5
ENOUGH_ROWS = 1500
MOST_ROWS = 10_000
"""Folds are predicted until they have so many rows together. One has at most that many."""
_ONE_SIDED = 0.8
_SIZING = ScorecardParameters(max_rows=8, form="multiply")
_SIZING_COLUMNS = Univariate(columns=20)


class Ranges(Stored):
    size: NumberCard
    """Gives the usual size of a row's error, from the model's columns and its prediction."""
    prediction: str
    """What that card calls the prediction."""
    below: float = Field(ge=0)
    above: float = Field(ge=0)
    """How far the range reaches, in those sizes."""
    is_never_negative: bool
    lags: bool = False
    """Whether later rows' values were mostly on one side of their predictions."""
    rows: int = Field(ge=1)
    """Those that it was calibrated on."""

    @classmethod
    def of(cls, pipeline: Pipeline, data: Dataset, columns: Sequence[str], seed: int) -> Self:
        """``columns`` are those that the final model needs. Only plain ones tell the size."""
        rows, predicted = _held_out_predictions(pipeline, data, seed)
        tested = data.take(rows)
        name = "prediction"
        while name in columns:
            name += "_"
        features = tested.features.filter(columns)
        features = features.drop(columns=Sources.of(features).names).copy()
        if columns:  # A constant differs between folds only by chance.
            features[name] = predicted
        errors = tested.target.values - predicted
        size = _usual_sizes(
            features, replace(tested.target.numbers, values=np.abs(errors), rules=ColumnRules())
        )
        sizes = size.predict(Inputs(features))[:, 0]
        ratios = errors / np.where(sizes > 0, sizes, 1)
        weights = tested.target.all_cases
        return cls(
            size=size,
            prediction=name,
            below=_reach(-ratios, weights),
            above=_reach(ratios, weights),
            is_never_negative=data.target.values.min() >= 0,
            lags=data.periods is not None
            and max(np.mean(errors > 0), np.mean(errors < 0)) > _ONE_SIDED,
            rows=len(rows),
        )

    def around(self, predicted: Floats, features: pd.DataFrame) -> tuple[Floats, Floats]:
        needed = features[[name for name in self.size.names if name != self.prediction]].copy()
        needed[self.prediction] = predicted
        return self._ends(predicted, self.size.predict(Inputs(needed))[:, 0])

    def around_one(self, predicted: float, case: Case) -> tuple[float, float]:
        size = self.size.predict_one({**case, self.prediction: predicted})
        low, high = self._ends(np.array(predicted), np.array(size))
        return float(low), float(high)

    def _ends(self, predicted: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        low = predicted - self.below * sizes
        if self.is_never_negative:
            low = np.maximum(low, np.minimum(predicted, 0))
        return low, predicted + self.above * sizes


def extra_fits(rows: int) -> int:
    """Return how many more fits the ranges of so many rows take."""
    return min(-(-ENOUGH_ROWS * FOLDS // rows), FOLDS)


def _held_out_predictions(pipeline: Pipeline, data: Dataset, seed: int) -> tuple[Ints, Floats]:
    context = Context(random_state(seed, 0))
    rows = []
    predicted = []
    for divided, held_out in _folds(data, seed):
        rows.append(np.flatnonzero(held_out))
        training = divided.take(divided.training_rows(held_out))
        inputs = Inputs.to_learn(training.features, training.target)
        transform, model = pipeline.fit(inputs, training.target, context)
        tested = transform.apply(inputs.alike(data.features.take(rows[-1])))
        predicted.append(model.predict(tested)[:, 0])
        if sum(map(len, rows)) >= ENOUGH_ROWS:
            break
    return np.concatenate(rows), np.concatenate(predicted)


def _folds(data: Dataset, seed: int) -> Iterator[tuple[Dataset, Bools]]:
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


def _usual_sizes(features: pd.DataFrame, sizes: Numbers) -> NumberCard:
    sizes = sizes.tamed()
    chosen = _SIZING_COLUMNS.fit(Inputs(features), sizes, Context(0)).kept
    return fit_card(features[chosen], sizes, _SIZING, Demands())


def _reach(ratios: Floats, weights: Floats) -> float:
    """Return the ratio that a new row passes in at most one tail's share of cases."""
    order = np.argsort(ratios)
    shares = weights[order].cumsum() / weights.sum()
    wanted = (1 + COVERAGE) / 2 * (1 + 1 / effective_rows(weights))
    place = min(int(shares.searchsorted(wanted - 1e-12)), len(order) - 1)
    return max(float(ratios[order[place]]), 0.0)
