"""A sample keeps a rare class whole, and still gives the table's rates."""

import numpy as np
import pandas as pd
import pytest

from bdra.data.resampling import sample
from bdra.data.target import Classes
from bdra.reading import read_labelled, source
from bdra.reading.sampling import Limit


def test_a_rare_class_is_whole_and_a_guess_is_still_its_rate():
    target = Classes((np.arange(50_000) % 500 == 3).astype(int), ("no", "yes"))
    rows, taken = sample(target, 1000, seed=0)
    assert taken.rows == {"no": 900, "yes": 100}
    np.testing.assert_allclose(taken.guess(), target.guess())
    assert {*rows} < {*sample(target, 4000, seed=0)[0]}


def test_a_stray_class_does_not_multiply_what_the_others_count_for():
    labels = np.where(np.arange(10_000) == 5, 2, np.arange(10_000) % 2)
    _, taken = sample(Classes(labels, ("a", "b", "stray")), 1000, seed=0)
    assert (taken.rows["stray"], np.median(taken.cases)) == (1, 1)


def test_common_classes_are_in_proportion_with_no_weights():
    target = Classes((np.arange(10_000) % 4 == 0).astype(int), ("no", "yes"))
    _, taken = sample(target, 1000, seed=0)
    assert (taken.rows, taken.weights) == ({"no": 750, "yes": 250}, None)


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_table_past_memory_gives_such_a_sample(suffix, is_sorted, monkeypatch, tmp_path):
    monkeypatch.setattr(source, "LARGE_CELLS", 1000)
    monkeypatch.setattr(source, "LARGE_BYTES", 1000)
    x = np.random.default_rng(0).random(20_000).round(5)
    table = pd.DataFrame({"x": x, "y": np.where(x > 0.99, "yes", "no")})
    table = table.sort_values("y") if is_sorted else table
    (tmp_path / "parts").mkdir()
    for part in range(10):
        write = getattr(table[2000 * part :][:2000], f"to_{suffix}")
        write(f"parts/{part}.{suffix}", index=False)

    read = read_labelled("parts", "y", limit=Limit(cells=4000, keeps_rare_rows=True))

    is_rare = (read.labels == "yes").to_numpy()
    assert (read.sampled_from, is_rare.sum()) == (20_000, (x > 0.99).sum())
    assert 1500 < len(is_rare) < 2100
    assert ((read.features["x"] > 0.99) == is_rare).all()
    assert np.average(is_rare, weights=read.weights) == pytest.approx(0.01, rel=0.15)


@pytest.mark.parametrize(
    ("chances", "top", "marked"),
    [
        (np.linspace(0, 0.2, 100), 0.1, 10),
        (np.repeat([0.01, 0.02, 0.3], [80, 12, 8]), 0.1, 8),
        (np.full(100, 0.05), 0.1, 0),
    ],
)
def test_a_cut_off_marks_the_top_share_and_never_parts_a_tie(chances, top, marked):
    target = Classes(np.arange(100) % 2, ("no", "yes"), named_positive="yes", top=top)
    scores = np.c_[1 - chances, chances]
    decided = target.with_cut_off(scores, None).decide(scores)
    assert decided.tolist() == [0] * (100 - marked) + [1] * marked
