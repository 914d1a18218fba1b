"""Train on any form of a table and classify any other: the predictions are the same."""

import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from bdra.models import making
from bdra.reading import read_labelled, source
from bdra.reading.cells import Hints
from bdra.reading.formats import text as text_format
from bdra.reading.schema import stacked
from tests.library.large.test_fitting import by_shards, fit_labelled
from tests.library.reading.forms import FORMS

pytestmark = pytest.mark.filterwarnings("ignore:No cell shows")


def random_table(seed, n=240):
    """The class depends on every column, so that a misreading of any one shows."""
    random = np.random.default_rng(seed)
    sizes = random.uniform(0.5, 9, 2).round(random.integers(1, 4))
    sizes = [sizes[0], round(sizes[0] + 0.001, 3)] if seed % 2 else sizes
    values = {
        "size": np.array(sizes),
        "count": pd.array(random.choice(5000, 2, replace=False), "Int64"),
        "code": pd.array(random.choice(30, 2, replace=False), "Int64"),
        "flag": pd.array([False, True], "boolean"),
        "word": random.choice(["Köln", "None", "a, b", "x;y", "3+"], 2, replace=False).astype(
            object
        ),
    }
    high = random.integers(0, 2, (n, len(values)))
    table = pd.DataFrame({name: values[name][high[:, at]] for at, name in enumerate(values)})
    table = table.mask(random.random(table.shape) < 0.02)
    return table.assign(y=np.where(high.sum(axis=1) > 2, "much", "little"))


def whole(form, **chosen):
    data = read_labelled(form, "y" if chosen else 1, **chosen)
    return fit_labelled(data)


def cut_small(monkeypatch):
    for module, name, value in [
        (source, "LARGE_BYTES", 1),
        (source, "LARGE_CELLS", 1),
        (source, "HEAD_ROWS", 100),
        (source, "SHARD_BYTES", 2000),
        (source, "SHARD_CELLS", 500),
        (text_format, "PIECE_BYTES", 1000),
    ]:
        monkeypatch.setattr(module, name, value)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "sharded"), [(1, False), (0, True)], ids=["whole", "by shards"])
@pytest.mark.usefixtures("no_promise")
def test_every_form_trains_and_classifies_alike(monkeypatch, seed, sharded):
    table = random_table(2 * seed + sharded)
    forms = {name: write(table) for name, write in FORMS.items()}
    chosen = {"categorical": ["code", "flag"]}
    reference = whole(table, **chosen)
    assert len(reference.selected_features_) == 5
    expected = reference.predict_proba(table)
    if sharded:
        cut_small(monkeypatch)
        assert len(source.Source(forms["csv"]).shards) > 2

    # A schema's hints do not change these files' cells, so each is split only once.
    pieces = {name: read_pieces(form, reference) for name, form in forms.items()}
    for trained_on, form in forms.items():
        model = (by_shards if sharded and isinstance(form, str) else whole)(form, **chosen)
        model = making.from_json(model.to_json())
        np.testing.assert_allclose(model.predict_proba(form), expected, err_msg=trained_on)
        for name, cells in pieces.items():
            rows = [model.schema.read(copy.deepcopy(each)).features for each in cells]
            found = model.scores(stacked(rows))
            np.testing.assert_allclose(found, expected, err_msg=f"{trained_on}, then {name}")


def read_pieces(form, model):
    table, hints = source.Source(form), model.schema.hints(Hints())
    return table.whole(hints) if table.is_frame else [shard.read(hints) for shard in table.shards]


def test_libsvm_is_one_more_form_of_a_numeric_table():
    random = np.random.default_rng(0)
    x = random.integers(0, 3, (200, 4)) / 4
    y = (x[:, 0] + x[:, 3] > 0.5).astype(int)
    x[100:, 3] = 0  # So the later file does not mention that feature.
    for name, rows in {"training": slice(100), "later": slice(100, None)}.items():
        dump_svmlight_file(x[rows], y[rows], name, zero_based=False)
    frame = pd.DataFrame(np.c_[y, x], columns=["label", *(f"feature{i}" for i in range(1, 5))])
    expected = whole(frame[:100]).predict_proba(frame[100:])
    assert whole("training").selected_features_ == ["feature1", "feature4"]
    for training, later in [
        ("training", frame[100:]),
        (frame[:100], "later"),
        ("training", "later"),
    ]:
        np.testing.assert_array_equal(whole(training).predict_proba(later), expected)
