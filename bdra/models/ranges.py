"""A range around each predicted number, by conformal calibration on rows that a fit did not see.

Each such row's error is divided by the size of error that is usual for a row like it. The 5th and
the 95th percentile of those ratios then scale that size for any new row (Papadopoulos, Gammerman
and Vovk's normalised nonconformity).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.rules import ColumnRules
from bdra.data.target import Numbers
from bdra.data.weights import effective_rows
from bdra.methods.method import Context, Inputs
from bdra.methods.scorecard.fitting import ScorecardParameters
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.number_fitting import fit_card
from bdra.methods.scorecard.rows import Demands
from bdra.methods.scorecard.terms import Case
from bdra.methods.selectors import Univariate
from bdra.models.held_out import HeldOut
from bdra.stored import Stored

COVERAGE = 0.9
FEWEST_ROWS = 19
"""With fewer, even the extremes hold less than that share."""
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
    def of(cls, held_out: HeldOut, data: Dataset, columns: Sequence[str]) -> Self:
        """``columns`` are those that the final model needs. Only plain ones tell the size."""
        rows, predicted = held_out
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

    def recalibrated(self, truth: Floats, predicted: Floats, features: pd.DataFrame) -> Self:
        """Return them with the reach that these rows need."""
        sizes = self._sizes(predicted, features)
        ratios = (truth - predicted) / np.where(sizes > 0, sizes, 1)
        ones = np.ones(len(truth))
        reach = {"below": _reach(-ratios, ones), "above": _reach(ratios, ones)}
        return self.model_copy(update=reach | {"rows": len(truth), "lags": False})

    def around(self, predicted: Floats, features: pd.DataFrame) -> tuple[Floats, Floats]:
        return self._ends(predicted, self._sizes(predicted, features))

    def around_one(self, predicted: float, case: Case) -> tuple[float, float]:
        size = self.size.predict_one({**case, self.prediction: predicted})
        low, high = self._ends(np.array(predicted), np.array(size))
        return float(low), float(high)

    def _sizes(self, predicted: Floats, features: pd.DataFrame) -> Floats:
        needed = features[[name for name in self.size.names if name != self.prediction]].copy()
        needed[self.prediction] = predicted
        return self.size.predict(Inputs(needed))[:, 0]

    def _ends(self, predicted: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        low = predicted - self.below * sizes
        if self.is_never_negative:
            low = np.maximum(low, np.minimum(predicted, 0))
        return low, predicted + self.above * sizes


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
