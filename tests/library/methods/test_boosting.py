"""Boosting's stored trees are scikit-learn's, and backward elimination finds what they need."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from bdra.data.dataset import Dataset
from bdra.data.target import Classes
from bdra.methods.boosting import Boosting
from bdra.methods.method import Context, Inputs
from bdra.methods.pipeline import Pipeline
from bdra.models import making


def shops(rows, classes=2, seed=0):
    """The class follows one of 300 shops, a price, and whether a note is missing."""
    random = np.random.default_rng(seed)
    shop = (random.random(rows) ** 3 * 300).astype(int)
    price = random.normal(size=rows)
    note = np.where(random.random(rows) < 0.3, np.nan, random.normal(size=rows))
    score = shop * 7 % 3 + (price > 0.5) + np.isnan(note)
    features = pd.DataFrame(
        {
            "price": np.where(price > 3, np.inf, price),
            "shop": pd.Categorical([f"s{each}" for each in shop]),
            "note": note,
            "empty": np.nan,
            "unknown": pd.Categorical([None] * rows, []),
        }
    )
    return features, Classes(score % classes, tuple("abc"[:classes]))


@pytest.mark.libraries
@pytest.mark.parametrize("classes", [2, 3])
def test_the_trees_predict_as_scikit_learn_does(classes, monkeypatch):
    boosters = []
    fit = HistGradientBoostingClassifier.fit

    def watched(self, *arguments, **keywords):
        boosters.append(self)
        return fit(self, *arguments, **keywords)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", watched)
    features, target = shops(3000, classes)
    trees = Boosting(rounds=8).fit(Inputs(features), target, Context(0))
    new, _ = shops(500, seed=1)
    new.loc[::7, "price"] = np.nan

    assert trees.sets
    assert len(trees.encoding.categories[0].categories) == 255
    theirs = boosters[0].predict_proba(trees.encoding(new))
    np.testing.assert_allclose(trees.predict(Inputs(new)), theirs, atol=1e-5)


@pytest.mark.libraries
def test_it_stops_early_on_noise_and_takes_a_class_of_one_row():
    features, _ = shops(2500)
    labels = np.random.default_rng(2).integers(0, 2, 2500)
    labels[77] = 2
    context = Context(0)
    trees = Boosting().fit(Inputs(features), Classes(labels, ("a", "b", "c")), context)
    assert context.details.epochs < 10
    assert trees.predict(Inputs(features)).shape == (2500, 3)


@pytest.mark.slow
def test_backward_elimination_keeps_columns_that_matter_only_together():
    x = np.random.default_rng(0).normal(size=(6000, 12))
    target = Classes((x[:, 3] * x[:, 8] + 0.3 * x[:, 5] > 0).astype(int), ("no", "yes"))
    data = Dataset.of(pd.DataFrame(x).add_prefix("x"), target)

    def kept(method):
        return making.fit(Pipeline.parse(f"{method}+logistic"), data).selected_features_

    assert kept("backward") == ["x3", "x5", "x8"]
    assert kept("backward[columns=2]") == ["x3", "x8"]
    assert kept("univariate[columns=2]") != ["x3", "x8"]


@pytest.mark.slow
@pytest.mark.libraries
def test_the_minibatch_network_learns_a_product_and_heeds_weights():
    x = np.random.default_rng(0).normal(size=(3000, 2))
    features = pd.DataFrame(x, columns=["a", "b"])
    labels = (x[:, 0] * x[:, 1] > 0).astype(int)

    def chances(target):
        fitted = making.fit(Pipeline.parse("minibatch"), Dataset.of(features, target))
        return fitted.scores(features)[:, 1]

    assert np.mean((chances(Classes(labels, ("no", "yes"))) > 0.5) == labels) > 0.95
    coin = np.arange(3000) % 2
    weighted = Classes(coin, ("no", "yes"), weights=1.0 + 8 * coin)
    assert chances(weighted).mean() == pytest.approx(0.9, abs=0.04)


def test_a_method_names_columns_that_are_spelled_like_its_settings():
    names = ["a]+b[", 'say "x",y=1', "größe"]
    text = r'only[columns=["a]+b[","say \"x\",y=1","größe"]]+forest[trees=2,min_leaf=3]'
    pipeline = Pipeline.parse(text)
    assert (pipeline.preprocessor.columns, pipeline.name) == (names, text)
    assert (pipeline.learner.trees, pipeline.learner.min_leaf) == (2, 3)
