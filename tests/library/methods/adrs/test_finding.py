"""What the default search must find, and must not."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bdra import ADRSClassifier, ADRSTransformer


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("binary", [False, True])
def test_it_finds_xor_among_twenty_noise_columns(seed, binary):
    x = np.random.default_rng(seed).normal(size=(2000, 22))
    y = (x[:, 3] > 0) ^ (x[:, 17] > 0)
    x = 1.0 * (x > 0) if binary else x
    model = ADRSClassifier().fit(x[:1000], y[:1000])
    assert model.selected_features_ == ["x3", "x17"]
    assert model.score(x[1000:], y[1000:]) > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_the_rule_of_a_class_of_five_percent(seed):
    x = np.random.default_rng(seed).random((4000, 10))
    y = (x[:, 2] > 0.8) & (x[:, 6] < 0.25)
    model = ADRSClassifier().fit(x[:2000], y[:2000])
    assert model.selected_features_ == ["x2", "x6"]
    assert model.predict(x[2000:][y[2000:]]).mean() > 0.85


def test_it_finds_a_class_of_one_percent_in_a_tail_among_a_million_rows():
    x = np.random.default_rng(0).normal(size=(1_000_000, 5))
    y = x[:, 3] > 2.326
    model = ADRSClassifier().fit(x, y)
    assert model.selected_features_ == ["x3"]
    assert model.score(x, y) > 0.997  # Always saying no scores 0.99.


def test_it_keeps_no_feature_for_random_labels():
    def keeps_none(random):
        model = ADRSClassifier().fit(random.normal(size=(1000, 20)), random.integers(0, 2, 1000))
        return not model.selected_features_

    assert sum(keeps_none(np.random.default_rng(seed)) for seed in range(100)) >= 95


def test_it_finds_one_column_among_four_thousand():
    x = np.random.default_rng(0).normal(size=(200, 4000))
    assert ADRSClassifier().fit(x, x[:, 2718] > 0).selected_features_ == ["x2718"]


@pytest.mark.slow
def test_a_table_from_a_wide_search_is_no_surer_than_it_is_right():
    sure, right = [], []
    for seed in range(8):
        y = np.arange(620) % 2
        x = np.random.default_rng(seed).normal(size=(620, 1000))
        x[:, :10] += 0.9 * y[:, None]
        found = ADRSClassifier().fit(x[:120], y[:120]).predict_proba(x[120:])
        sure += [*found.max(axis=1)]
        right += [*(found.argmax(axis=1) == y[120:])]
    assert 0.6 < np.mean(right) == pytest.approx(np.mean(sure), abs=0.07)
    assert np.mean(np.array(sure) > 0.95) < 0.01


@pytest.mark.parametrize("output", ["select", "ordinal", "onehot"])
@pytest.mark.parametrize("container", ["default", "pandas"])
def test_a_pipeline_goes_on_when_no_feature_is_kept(output, container):
    x, y = np.random.default_rng(0).normal(size=(100, 3)), np.arange(100) % 4 == 0
    pipeline = make_pipeline(ADRSTransformer(output=output), StandardScaler(), LogisticRegression())
    with pytest.warns(UserWarning, match="kept no feature"):
        found = pipeline.set_output(transform=container).fit(x, y).predict_proba(x)
    np.testing.assert_allclose(found[:, 1], 0.25, atol=1e-3)
