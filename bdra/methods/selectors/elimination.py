"""Recursive elimination: fit a linear model, drop the columns that it needs least, and repeat."""

import numpy as np

from bdra.arrays import Floats, Ints

_DROPPED_SHARE = 0.1


def scores(encoded: Floats, owners: Ints, labels: Ints, weights: Floats) -> Floats:
    """The number of columns that were dropped before each one. Its encoded parts go together."""
    from sklearn.preprocessing import StandardScaler

    inputs = StandardScaler().fit(encoded, sample_weight=weights).transform(encoded)
    targets = np.eye(labels.max() + 1)[labels]
    left, dropped = np.unique(owners), list[int]()
    while len(left):
        parts = np.isin(owners, left)
        strengths = _strengths(inputs[:, parts], owners[parts], targets, weights)
        count = max(int(_DROPPED_SHARE * len(left)), 1)
        weakest = np.argsort(strengths, kind="stable")[:count]
        dropped += left[weakest].tolist()
        left = np.delete(left, weakest)
    found = np.zeros(owners.max() + 1)
    found[dropped] = np.arange(len(dropped))
    return found


def _strengths(inputs: Floats, owners: Ints, targets: Floats, weights: Floats) -> Floats:
    """The variance of what each column adds to a ridge regression's fit.

    For a number that is its squared coefficient. The penalty suits inputs that together explain
    half of the variance, so a table that is wider than it is long is not fitted exactly.
    """
    from sklearn.linear_model import Ridge

    ridge = Ridge(alpha=inputs.shape[1]).fit(inputs, targets, weights)
    coefficients = np.atleast_2d(ridge.coef_).T
    order = np.argsort(owners, kind="stable")
    by_column = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
    return np.array(
        [weights @ ((inputs[:, at] @ coefficients[at]) ** 2).sum(1) for at in by_column]
    )
