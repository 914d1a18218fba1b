"""Turn a table into finite numbers, by what the training rows alone say.

scikit-learn's column transformers do this too, but take longer than the network does to train.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def encode(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Floats, Floats]:
    """Impute and one-hot encode both parts. Numeric columns come first."""
    categorical = np.array([isinstance(t, pd.CategoricalDtype) for t in train.dtypes], np.bool_)
    # Choosing columns would copy a table that is all numbers already.
    numbers = (part.iloc[:, ~categorical] if categorical.any() else part for part in (train, test))
    blocks = [_impute(*(part.to_numpy(np.float64) for part in numbers))]
    blocks += [
        _one_hot(train[name].array.codes, test[name].array.codes)
        for name in train.columns[categorical]
    ]
    if len(blocks) == 1:
        return blocks[0]
    return np.hstack([block[0] for block in blocks]), np.hstack([block[1] for block in blocks])


def _impute(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """A missing number becomes the mean, and an infinite one the nearer end of the range."""
    flawed = np.flatnonzero(~(np.isfinite(train).all(axis=0) & np.isfinite(test).all(axis=0)))
    if len(flawed):
        train, test = train.copy(), test.copy()
    for column in flawed:
        finite = train[np.isfinite(train[:, column]), column]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
        mean = np.clip(finite.sum() / max(len(finite), 1), low, high)
        for part in (train, test):
            part[:, column] = np.nan_to_num(part[:, column], nan=mean, neginf=low, posinf=high)
    return train, test


def _one_hot(train: NDArray[np.int16], test: NDArray[np.int16]) -> tuple[Floats, Floats]:
    """A missing category becomes the commonest, and a new one sets no indicator."""
    rows = np.bincount(train[train >= 0], minlength=1)
    seen, commonest = np.flatnonzero(rows), rows.argmax()
    first, second = (np.where(codes < 0, commonest, codes)[:, None] for codes in (train, test))
    return (first == seen).astype(float), (second == seen).astype(float)
