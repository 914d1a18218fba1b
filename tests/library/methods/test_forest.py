import numpy as np
import pytest
import sklearn
from packaging.version import Version
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

from bdra.data.target import Classes
from bdra.methods.forest import Forest, importances, votes

X, Y = load_wine(return_X_y=True)
DRAWS_BY_WEIGHT = Version(sklearn.__version__) >= Version("1.9")


@pytest.mark.parametrize("weights", [None, np.ones(len(Y)), np.linspace(0.1, 5, len(Y))])
@pytest.mark.parametrize("min_leaf", [1, 3])
@pytest.mark.libraries
def test_it_is_scikit_learns_forest(weights, min_leaf):
    if weights is not None and not DRAWS_BY_WEIGHT:
        pytest.skip("this scikit-learn draws rows evenly, and weighs them afterwards")
    ours = Forest(trees=20, min_leaf=min_leaf).grow(X, Classes(Y, ("a", "b", "c")), weights, seed=7)
    theirs = RandomForestClassifier(20, min_samples_leaf=min_leaf, random_state=7)
    theirs.fit(X, Y, weights)
    moved = X * np.random.default_rng(0).uniform(0.7, 1.3, X.shape)
    assert np.array_equal(votes(ours, moved), theirs.predict_proba(moved))
    assert importances(ours) == pytest.approx(theirs.feature_importances_, abs=1e-15)


def test_with_nothing_to_cut_no_input_is_important():
    forest = Forest(trees=3).grow(
        np.zeros((4, 2)), Classes(np.arange(4) % 2, ("a", "b")), None, seed=0
    )
    assert importances(forest).tolist() == [0, 0]
