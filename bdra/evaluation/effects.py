"""How a predicted number follows each column, with the others as they are: partial dependence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data import columns
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.methods.method import Context, Inputs
from bdra.methods.selectors import Univariate
from bdra.models.regressor import Regressor

ROWS = 200
"""The predictions are averaged over so many."""
_STEPS = 30
_CATEGORIES = 12
_TRIED = Univariate(columns=40)


@dataclass(frozen=True)
class Effect:
    column: str
    values: list[float] | list[str]
    """Quantiles, or the commonest categories."""
    predictions: Floats
    """The mean prediction if every row had that value."""
    size: float
    """Their standard deviation, with each value as common as it is."""


def of(regressor: Regressor, sample: Dataset) -> list[Effect]:
    """Return the effects, the largest first. Of very many columns, the likeliest are tried."""
    features = regressor.with_derived(sample.features[regressor.selected_features_])
    rows = features[:: -(-len(features) // ROWS)]
    features = features.drop(columns=Sources.of(features).names)
    names = _TRIED.fit(Inputs(features), sample.target, Context(0)).kept
    found = (_effect(regressor, rows, features[name]) for name in names)
    return sorted((each for each in found if each), key=lambda each: -each.size)


def _effect(regressor: Regressor, rows: pd.DataFrame, column: pd.Series) -> Effect | None:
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
    predictions = regressor.scores(changed).reshape(len(counts), -1).mean(axis=1)
    mean = np.average(predictions, weights=counts)
    size = float(np.sqrt(np.average((predictions - mean) ** 2, weights=counts)))
    return Effect(str(column.name), counts.index.tolist(), predictions, size)
