"""Kernels give the same as Python and as compiled code."""

import numpy as np
import pandas as pd
import pytest

from bdra.compiled import interpreted
from bdra.methods.adrs import bins, scoring
from bdra.methods.adrs.fitting import ADRSParameters, fit_table
from bdra.methods.adrs.stored import StoredTable


def awkward_table(seed):
    lots = np.random.default_rng(seed)
    n_rows, n_classes = lots.integers(40, 300), lots.integers(2, 5)
    a, b, c = lots.normal(size=(3, n_rows))
    words = lots.integers(lots.choice([3, 12]), size=n_rows)
    rule = (a > 0) ^ (b > 0) if seed % 2 else (a > 0.5) + words % 3
    labels = np.where(lots.random(n_rows) < 0.1, lots.integers(9, size=n_rows), rule) % n_classes
    scale = 10.0 ** lots.integers(-40, 40)
    table = pd.DataFrame({"a": a * scale, "b": b.round(1), "c": c, "words": words.astype(str)})
    return table.mask(lots.random(table.shape) < 0.05), np.unique(labels, return_inverse=True)[1]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.many_cases
def test_the_table_is_the_same(seed):
    table, labels = awkward_table(seed)
    with interpreted(600):
        slowly = fit_table(table, labels, ADRSParameters())
    assert StoredTable.of(slowly) == StoredTable.of(fit_table(table, labels, ADRSParameters()))
    assert scoring.is_compiled()


def test_cuts_are_the_same_at_any_scale():
    lots = np.random.default_rng(0)
    values = np.sort(lots.normal(size=1000) * 10.0 ** lots.integers(-300, 300, 1000))
    asked = "x", values, np.ones(1000, np.intp), 1000
    with interpreted(600):
        slowly = bins.of_numbers(*asked)
    assert slowly == bins.of_numbers(*asked)


def test_few_rows_and_many_get_the_same_slots():
    values = pd.Series([-np.inf, -1, 0, 0.5, 2, np.inf, np.nan])
    for cuts, slots in [((0, 2), [0, 0, 1, 1, 2, 2, 3]), ((), [0, 0, 0, 0, 0, 0, 1])]:
        for times in (1, 10_000):
            found = bins.Bins("x", cuts).slots(values.repeat(times))
            assert found[::times].tolist() == slots
