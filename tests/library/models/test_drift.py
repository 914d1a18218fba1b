import warnings

import numpy as np
import pytest

from bdra.models.inputs import DriftMonitor, inputs_of
from bdra_scheduler import train
from tests.tables import customers

INPUTS = inputs_of(customers(), ["fee", "calls", "plan", "paperless"])


@pytest.mark.parametrize("rows", [1, 3, 10, 100, 3000])
def test_rows_like_trainings_raise_nothing(rows):
    population = customers(20_000, seed=1)
    samples = (population.sample(rows, random_state=seed) for seed in range(50))
    assert not any(DriftMonitor(INPUTS).add(sample).warnings for sample in samples)


@pytest.mark.parametrize(
    ("column", "change", "told"),
    [
        ("fee", lambda fee: fee + 30, "above"),
        ("fee", lambda fee: fee * 100, "of these rows are"),
        ("fee", lambda fee: fee / 100, "of these rows are"),
        (
            "fee",
            lambda fee: fee.mask(fee.index % 2 == 0),
            "50% of these rows are missing, against 0%",
        ),
        ("calls", lambda calls: calls * 0, "100% of these rows are below 1"),
        ("plan", lambda plan: plan.replace(["basic", "7"], "pro"), "are 'pro'"),
        ("plan", lambda plan: plan + " 2027", "new categories"),
    ],
)
@pytest.mark.libraries
def test_a_plain_move_is_named(column, change, told):
    new = customers(300, seed=1)
    new[column] = change(new[column])
    [warning] = DriftMonitor(INPUTS).add(new[:100]).add(new[100:]).warnings
    assert f"{column!r} have moved" in warning
    assert told in warning


@pytest.mark.filterwarnings("ignore:Column")
def test_only_a_kept_column_is_watched(bdra):
    model = train(customers(), "outcome", method="scorecard", out="model.json")
    new = customers(seed=1).assign(noise=np.arange(600.0))
    with warnings.catch_warnings(action="error"):
        model.predict(new)
    new.assign(fee=new["fee"] + 100).to_csv("new.csv", index=False)
    assert bdra("classify", "model.json", "new.csv").err.count("have moved") == 1
    with pytest.warns(UserWarning, match="'fee' have moved"):
        model.predict("new.csv")
