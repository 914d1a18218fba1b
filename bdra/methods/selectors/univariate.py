"""Test each column alone against the class."""

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints, totals


def scores(features: pd.DataFrame, labels: Ints, weights: Floats) -> Floats:
    """As normal deviates, so that numbers and categories of any count can be compared.

    Numbers have the analysis of variance, and categories Pearson's test. Being missing is a
    category, and a numeric column scores by that where it tells more than the numbers do.
    """
    found = np.empty(features.shape[1])
    for place, (_, column) in enumerate(features.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            found[place] = _of_categories(column.array.codes.astype(np.int64) + 1, labels, weights)
        elif (usable := np.isfinite(numbers := column.to_numpy())).all():
            found[place] = _of_numbers(numbers, labels, weights)
        else:
            by_value = _of_numbers(numbers[usable], labels[usable], weights[usable])
            found[place] = max(by_value, _of_categories(usable.astype(np.int64), labels, weights))
    return found


def _of_numbers(numbers: Floats, labels: Ints, weights: Floats) -> float:
    if not len(numbers) or numbers.min() == numbers.max():
        return -np.inf
    centred = numbers / np.abs(numbers).max()
    centred -= centred @ weights / weights.sum()
    sizes, sums = totals(labels, weights), totals(labels, weights * centred)
    explained = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum() / (weights @ centred**2)
    return _deviate(weights.sum() * explained, np.count_nonzero(sizes) - 1)


def _of_categories(codes: Ints, labels: Ints, weights: Floats) -> float:
    n_classes = int(labels.max()) + 1
    table = totals(codes * n_classes + labels, weights, (codes.max() + 1) * n_classes)
    table = table.reshape(-1, n_classes)
    table = table[table.any(axis=1)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return _deviate(((table - expected) ** 2 / expected).sum(), (len(table) - 1) * (n_classes - 1))


def _deviate(chi_squared: float, freedom: int | np.intp) -> float:
    """Wilson and Hilferty's. Unlike a p-value it never underflows, so strong columns do not tie."""
    if not freedom:
        return -np.inf
    variance = 2 / (9 * freedom)
    return float((np.cbrt(chi_squared / freedom) - 1 + variance) / np.sqrt(variance))
