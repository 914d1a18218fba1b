"""Whether a target is classes or a number, and what becomes of its faults."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.reading import read_labelled

AMOUNTS = [1000 + 37.25 * row for row in range(60)]


def read(cells, separator=",", **keywords):
    table = pd.DataFrame({"x": [row % 7 for row in range(len(cells))], "y": cells})
    table.to_csv("t.csv", sep=separator, index=False)
    return read_labelled(Path("t.csv"), "y", **keywords)


@pytest.mark.parametrize(
    ("cells", "keywords", "is_a_number"),
    [
        ([*range(20)] * 9, {}, False),
        ([*range(21)] * 90, {}, True),
        ([0.5, 1.5, 2.5] * 9, {}, False),
        ([row / 2 for row in range(11)] * 9, {}, True),
        ([1, 2, 3] * 9, {"task": "regression"}, True),
        ([*range(30)] * 9, {"task": "classification"}, False),
        ([*range(30)] * 9, {"categorical": ["y"]}, False),
        ([*range(400, 430), *(f"V{n}" for n in range(10))] * 9, {}, False),
    ],
)
def test_the_values_tell_the_task_unless_it_is_given(cells, keywords, is_a_number):
    assert (read(cells, **keywords).labels.dtype == np.float64) == is_a_number


@pytest.mark.parametrize(
    ("written", "separator", "unit"),
    [
        (lambda n: f"${n:,.2f}", ",", "$"),
        (lambda n: f"{n} kg", ",", "kg"),
        (lambda n: f"{n:.2f} €".replace(".", ","), ";", "€"),
        (lambda n: f" {n:e} ", "\t", ""),
    ],
)
def test_it_is_read_as_a_feature_would_be(written, separator, unit):
    found = read([*map(written, AMOUNTS), "n/a", "", "-"], separator)
    assert found.labels.tolist() == AMOUNTS
    assert found.schema.target.unit == unit
    assert "Dropped 3 rows with no 'y', the first on line 62." in found.warnings


@pytest.mark.parametrize("cell", ["<5", "about 40", "inf", "-Infinity", "1e200", "12 lb"])
@pytest.mark.parametrize("task", [None, "regression"])
def test_a_fault_is_refused_by_its_cell(cell, task):
    with pytest.raises(InputError, match=f"line 5 has '{cell}' in column 'y', where"):
        read([*AMOUNTS[:3], cell, *AMOUNTS[3:]], task=task)


@pytest.mark.parametrize(
    ("cells", "keywords", "told"),
    [
        ([5] * 30, {}, "only the value '5'"),
        ([5] * 30, {"task": "regression"}, "only the value 5"),
        (["n/a"] * 30, {"task": "regression"}, "has no numbers"),
        (["yes", "no"] * 9, {"task": "regression"}, "line 2 has 'yes'"),
        (AMOUNTS, {"task": "regression", "categorical": ["y"]}, "both categories and a number"),
    ],
)
def test_nothing_to_learn_is_refused(cells, keywords, told):
    with pytest.raises(InputError, match=told):
        read(cells, **keywords)
