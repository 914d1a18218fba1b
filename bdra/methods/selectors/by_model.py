"""Rank encoded columns by what a model makes of them. A column scores for all of its parts."""

import warnings

import numpy as np

from bdra.arrays import Floats, Ints, totals
from bdra.methods.forest import Forest

_STRENGTHS = 40


def lasso(encoded: Floats, owners: Ints, labels: Ints, weights: Floats) -> Floats:
    """How early each column enters the path of a least-squares lasso on the classes' indicators.

    One path serves every number of columns, and all classes share its choice.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lasso_path

    shares = weights / weights.sum()
    inputs, targets = (
        _standard(each, shares) for each in (encoded, np.eye(labels.max() + 1)[labels])
    )
    strongest = np.linalg.norm(inputs.T @ targets, axis=1).max() / len(inputs)
    if not strongest:
        return np.zeros(owners.max() + 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        alphas = strongest * np.geomspace(1, 0.01, _STRENGTHS)
        path = lasso_path(inputs, targets, alphas=alphas, max_iter=100, tol=1e-3)[1]
    sizes = np.linalg.norm(path, axis=0)
    entry = (sizes > 0).argmax(axis=1)
    first = sizes[np.arange(len(sizes)), entry]
    found = np.zeros(owners.max() + 1)
    np.maximum.at(found, owners, (_STRENGTHS - entry + first / (1 + first)) * (first > 0))
    return found


def importance(encoded: Floats, owners: Ints, labels: Ints, weights: Floats, seed: int) -> Floats:
    """A forest's loss of impurity. Leaves of three rows keep it from crediting pure chance."""
    forest = Forest.grown(encoded, labels, weights, min_leaf=3, seed=seed)
    return totals(owners, forest.importances())


def _standard(values: Floats, shares: Floats) -> Floats:
    """Centred and scaled, with each row multiplied so that plain least squares weighs it."""
    centred = (values - shares @ values) * np.sqrt(shares * len(shares))[:, None]
    spreads = np.sqrt((centred**2).mean(axis=0))
    return np.asarray(centred / np.where(spreads > 1e-9, spreads, np.inf))
