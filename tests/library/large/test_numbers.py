"""A card for a number over shards is the card that a fit in memory gives."""

import numpy as np
import pytest

from bdra import InputError
from bdra.methods.scorecard import fitting, number_fitting
from bdra.reading import source
from bdra_scheduler import evaluate, train
from tests.library.large.test_fitting import by_shards, in_memory, workers, write_parts
from tests.tables import houses, sales


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    monkeypatch.setattr(number_fitting, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(fitting, "LEAST_SAMPLE", 100)


def labelled(make):
    table = make(3000)
    return table.rename(columns={table.columns[-1]: "y"})


@pytest.mark.parametrize(("make", "suffix"), [(houses, "csv"), (sales, "parquet")])
@pytest.mark.many_cases
def test_any_shards_and_workers_give_the_in_memory_card(make, suffix):
    table = labelled(make)
    table.loc[::100, "y"] = np.nan
    expected = in_memory(table, "scorecard")
    for cuts, tasks in (([1500], 1), ([10, 700, 2900], 3)):
        found = by_shards(write_parts(table, cuts, suffix), "scorecard", workers(tasks))
        assert found.model == expected.model
        assert found.rows == 2970
    new = make(4000, seed=1)
    said = found.predict_range(new)
    assert 0.86 < new.iloc[:, -1].between(said["low"], said["high"]).mean() < 0.94


def test_a_wild_value_outside_the_sample_is_left_out(inline):
    table = labelled(houses)
    clean = train(write_parts(table[:-1], [1500]), "y")
    table.loc[2999, "y"] = 1e12
    place = write_parts(table, [1500])
    with pytest.warns(UserWarning, match="'y' is 1,000,000,000,000 in 1 row"):
        assert train(place, "y").model == clean.model
    with pytest.warns(UserWarning, match="learns that as the nearer end"):
        kept = train(place, "y", use="y")
    assert kept.rows == 3000
    assert np.std(kept.predict(table) - clean.predict(table)) < 0.4 * 8000  # Of the noise.


def test_a_code_in_many_rows_is_counted_exactly(inline):
    table = labelled(houses)
    table.loc[::10, "y"] = 99_999_999
    with pytest.warns(UserWarning, match="'y' is 99,999,999 in 300 rows"):
        assert train(write_parts(table, [2500]), "y").rows == 2700


def test_first_rows_that_look_like_classes_do_not_decide_the_task(monkeypatch):
    monkeypatch.setattr(source, "HEAD_ROWS", 200)
    table = labelled(sales).assign(y=lambda each: each["y"] // 20).sort_values("y")
    assert by_shards(write_parts(table, [1500]), "scorecard").classes == ()


def test_a_word_in_a_later_shard_is_refused_by_its_cell(monkeypatch):
    monkeypatch.setattr(source, "HEAD_ROWS", 200)
    table = labelled(houses).astype({"y": object})
    table.loc[2000, "y"] = "<5"
    with pytest.raises(InputError, match=r"001\.csv: line 502 has '<5' in column 'y'"):
        by_shards(write_parts(table, [1500], "csv"), "scorecard")


def test_it_is_evaluated_by_shards(inline, monkeypatch):
    monkeypatch.setattr(source, "LARGE_CELLS", 1000)
    found = evaluate(write_parts(labelled(houses), [1500]), "y", holdout=600).to_dict()
    assert (found["holdout"], found["splits"], found["metric"]) == (600, 1, "rmse")
    assert found["ci"][0] < 8200 < found["ci"][1] < 10_000 < found["guess_error"]
