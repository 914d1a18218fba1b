"""Number an estimator's labels, and give them back as they came."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_consistent_length, column_or_1d

from bdra.errors import InputError


def encode(y: Any, rows: Any) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The sorted classes that occur, and each row's place among them: -1 if it has no label."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    labels = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(_keep_types(y), warn=True))
    check_consistent_length(rows, labels)
    codes, values = pd.factorize(labels, sort=True)
    classes = np.asarray(pd.Series(values.tolist()))
    if classes.dtype.kind == "f" and not all(value.is_integer() for value in classes):
        raise InputError(
            "Unknown label type: the target is continuous, and this is a classifier. "
            "Cut it into ranges first, for example with pandas.qcut."
        )
    check_classes(classes)
    return classes, codes.astype(np.int64)


def check_classes(classes: NDArray[Any]) -> None:
    if len(classes) < 2:
        raise InputError(
            f"The target has {'only one class' if len(classes) else 'no label'}, so there is "
            "nothing to tell apart. Check the target column, or add rows of another class."
        )


def _keep_types(y: Any) -> Any:
    """NumPy would turn a list of words and NaN into words alone."""
    return np.array(y, object) if isinstance(y, list | tuple) else y
