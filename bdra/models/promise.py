"""What a model was expected to do on new rows when it was made."""

from typing import Literal

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.models.inputs import Spread
from bdra.stored import Stored

Promised = Literal["error", "cost", "auc", "average-precision", "log-loss", "rmse", "mae", "r2"]


class Promise(Stored):
    metric: Promised
    value: float
    ci: tuple[float, float]
    scores: Spread | None = None
    """Of the positive class's probability, or of the predicted number."""


def as_stored(outputs: Floats) -> pd.Series:
    """Round them, so that a score that many rows share is one value on any machine."""
    return pd.Series(outputs.clip(-1e38, 1e38).astype(np.float32).astype(float))
