"""What every estimator checks of its columns, beside scikit-learn's own checks."""

from typing import Any

import pandas as pd

from bdra.errors import InputError
from bdra.reading.formats import frames


def in_training_order(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Any DataFrame as one of pandas, whose names scikit-learn compares with those of training.

    It compares only names that are text, so the order of others is checked here.
    """
    X = frames.to_pandas(X)
    names = X.columns.tolist() if isinstance(X, pd.DataFrame) else []
    if reset:
        estimator._column_labels = [] if all(isinstance(name, str) for name in names) else names
    trained = getattr(estimator, "_column_labels", [])
    if names != trained and set(names) == set(trained):
        raise InputError("The columns must be in the same order as they were in fit.")
    return X
