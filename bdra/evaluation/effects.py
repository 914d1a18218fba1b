"""How a prediction follows each column, with the others as they are: partial dependence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data import columns
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.methods.method import Context, Inputs
from bdra.methods.selectors import Univariate
from bdra.models.making import AnyTrained

ROWS = 200
"""The predictions are averaged over so many."""
_STEPS = 30
_CATEGORIES = 12
_NEAR_THE_TOP = 0.02
"""Of the distance from an effect's lowest prediction to its highest."""
_TRIED = Univariate(columns=40)


@dataclass(frozen=True)
class Effect:
    column: str
    values: list[float] | list[str]
    """Quantiles, or the commonest categories."""
    predictions: Floats
    """The mean number, or chance of the positive class, if every row had that value."""
    size: float
    """Their standard deviation, with each value as common as it is."""

    @property
    def at_the_top(self) -> list[int]:
        """The places of the values with the highest prediction. Empty if all are alike."""
        least = self.predictions.max() - _NEAR_THE_TOP * np.ptp(self.predictions)
        return [*map(int, np.flatnonzero(self.predictions > least))]


def of(trained: AnyTrained, sample: Dataset) -> list[Effect]:
    """Return the effects, the largest first. Of very many columns, the likeliest are tried."""
    features = trained.with_derived(sample.features[trained.selected_features_])
    rows = features[:: -(-len(features) // ROWS)]
    features = features.drop(columns=Sources.of(features).names)
    names = _TRIED.fit(Inputs(features), sample.target, Context(0)).kept
    found = (_effect(trained, rows, features[name]) for name in names)
    return sorted((each for each in found if each), key=lambda each: -each.size)


def _effect(trained: AnyTrained, rows: pd.DataFrame, column: pd.Series) -> Effect | None:
    if columns.is_numeric(column):
        finite = column[np.isfinite(column)]
        counts = finite.quantile(np.linspace(0.01, 0.99, _STEPS), "nearest").value_counts()
        counts = counts.sort_index()
    else:
        counts = column.value_counts()[:_CATEGORIES]
        counts = counts[counts > 0]
    if len(counts) < 2:
        return None
    changed = rows.take(np.tile(np.arange(len(rows)), len(counts))).reset_index(drop=True)
    changed[column.name] = pd.Series(counts.index.repeat(len(rows)), dtype=column.dtype)
    predictions = trained.outputs(changed).reshape(len(counts), -1).mean(axis=1)
    mean = np.average(predictions, weights=counts)
    size = float(np.sqrt(np.average((predictions - mean) ** 2, weights=counts)))
    return Effect(str(column.name), counts.index.tolist(), predictions, size)
