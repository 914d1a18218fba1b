"""Turn a table into finite numbers, by what the training rows alone say.

scikit-learn's column transformers do this too, but take longer than the network does to train.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats


def encode(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Floats, Floats]:
    """Impute and one-hot encode both parts. Numeric columns come first."""
    if not any(isinstance(dtype, pd.CategoricalDtype) for dtype in train.dtypes.tolist()):
        return _impute(train.to_numpy(np.float64), test.to_numpy(np.float64))  # No copy is made.
    numbers, blocks = [], []
    for (_, first), (_, second) in zip(train.items(), test.items(), strict=True):
        if isinstance(first.dtype, pd.CategoricalDtype):
            blocks.append(_one_hot(first.array.codes, second.array.codes))
        else:
            numbers.append((first.to_numpy(np.float64), second.to_numpy(np.float64)))
    if numbers:
        blocks.insert(0, _impute(*(np.array(part).T for part in zip(*numbers, strict=True))))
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
