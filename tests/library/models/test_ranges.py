"""The ranges hold 90% of new values, and are wide where the errors are."""

import json

import numpy as np
import pandas as pd
import pytest

from bdra import InputError, load_model
from bdra_scheduler import train
from tests.tables import houses, sales


def inside(model, new):
    said = model.predict_range(new)
    assert (said["low"] <= said["prediction"]).all()
    assert (said["prediction"] <= said["high"]).all()
    return new[model.target].between(said["low"], said["high"]), said["high"] - said["low"]


@pytest.mark.parametrize("method", ["scorecard", "linear", "forest[trees=20]", "boosting", "mean"])
@pytest.mark.filterwarnings("ignore:The values of")
@pytest.mark.many_cases
def test_they_hold_nine_in_ten_also_for_a_model_that_memorises(method):
    held, _ = inside(train(sales(1500), "sold", method=method), sales(5000, seed=1))
    assert 0.87 < held.mean() < 0.93


def test_they_follow_the_size_of_the_errors():
    def uneven(n, seed):
        table = houses(n, seed, noise=0)
        is_unsure = table["district"] == "harbour"
        errors = np.random.default_rng(seed).normal(size=n) * np.where(is_unsure, 20_000, 4000)
        return table.assign(price=table["price"] + errors), is_unsure

    new, is_unsure = uneven(5000, 1)
    held, widths = inside(train(uneven(8000, 0)[0], "price"), new)
    assert widths[is_unsure].mean() > 3 * widths[~is_unsure].mean()
    assert held.groupby(is_unsure).mean().between(0.84, 0.96).all()


@pytest.mark.filterwarnings("ignore")
def test_they_hold_for_new_groups_where_rows_repeat():
    def visits(seed):
        once = houses(250, seed, noise=20_000).rename_axis("owner").reset_index()
        return pd.concat([once] * 4, ignore_index=True)

    model = train(visits(0), "price", method="forest[trees=20]", group="owner")
    assert inside(model, houses(3000, 1, noise=20_000))[0].mean() > 0.85


def test_a_count_has_no_negative_end_and_few_rows_are_warned_of():
    table = sales(300).assign(sold=lambda each: (each["sold"] / 100).round())
    assert train(table, "sold", task="regression").predict_range(table)["low"].min() == 0
    with pytest.warns(UserWarning, match="ranges rest on only 12 rows"):
        train(houses(12), "price", task="regression")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.pop("ranges"),
        lambda file: file["ranges"].update(below=-1),
        lambda file: file["ranges"].update(prediction="gone", size=file["model"] | {"least": "x"}),
        lambda file: file["model"].update(multiplies=True),
        lambda file: file.update(model={"kind": "shares", "shares": [0.5, 0.5]}),
        lambda file: file.update(inputs=[]),
    ],
)
@pytest.mark.many_cases
def test_a_damaged_file_is_refused(damage, tmp_path):
    content = json.loads(train(houses(300).assign(price=lambda t: -t["price"]), "price").to_json())
    damage(content)
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        load_model("m.json")
