import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from bdra import ADRSClassifier, InputError, ScorecardClassifier, load_model
from bdra.methods.scorecard import fitting
from tests.tables import customers, monk, rare, with_gaps

both = pytest.mark.parametrize("estimator", [ScorecardClassifier, ADRSClassifier])


def split(table):
    return table.iloc[:, :-1], table.iloc[:, -1]


@parametrize_with_checks([ScorecardClassifier()])
@pytest.mark.many_cases
@pytest.mark.libraries
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@both
@pytest.mark.parametrize("kind", [int, str])
def test_it_learns_monks_first_problem(estimator, kind):
    x, y = monk()
    x, samples = (
        x.astype(kind),
        [np.random.default_rng(s).choice(432, 124, False) for s in range(10)],
    )
    assert np.mean([estimator().fit(x.iloc[rows], y[rows]).score(x, y) for rows in samples]) >= 0.95


def test_it_finds_an_xor_among_noise():
    x = np.random.default_rng(0).normal(size=(3000, 22))
    y = (x[:, 3] > 0) ^ (x[:, 11] > 0)
    model = ScorecardClassifier().fit(x[:600], y[:600])
    assert model.score(x[600:], y[600:]) >= 0.98
    assert set(model.selected_features_) == {"x3", "x11"}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.slow
def test_random_labels_give_the_base_row_alone(classes):
    def rows(seed):
        labels = np.random.default_rng(seed + 1000).integers(classes, size=200)
        return len(ScorecardClassifier().fit(split(customers(200, seed))[0], labels).card_)

    assert [rows(seed) for seed in range(100)].count(1) >= 95


@pytest.mark.parametrize("most", [1, 2, 5])
def test_the_bound_counts_the_base_row(most):
    card = ScorecardClassifier(max_rows=most).fit(*split(customers())).card_
    assert (len(card), card["rule"][0]) == (most, "base")


def test_points_are_small_whole_numbers_and_most_of_many_classes_are_zero():
    x, y = load_digits(return_X_y=True)
    model = ScorecardClassifier().fit(x[::2], y[::2])
    points = model.card_.filter(like="points_").to_numpy()
    assert (points.dtype.kind, points.shape[1]) == ("i", 10)
    assert np.abs(points).max() < 200
    assert (points[1:] == 0).mean() > 0.5
    assert model.score(x[1::2], y[1::2]) > 0.9


def test_a_plain_threshold_is_one_row_with_a_short_cut():
    x = pd.DataFrame({"x": np.random.default_rng(0).normal(1000, 100, 400)})
    [_, rule] = ScorecardClassifier().fit(x, x["x"] > 1100).card_["rule"]
    assert rule == "x >= 1100"


def test_a_rare_class_is_ranked_and_its_probability_is_a_rate():
    (x, y), (new, truth) = split(rare()), split(rare(40_000, seed=1))
    found = ScorecardClassifier().fit(x, y).predict_proba(new)[:, 1]
    peer = LogisticRegression().fit(pd.get_dummies(x), y).predict_proba(pd.get_dummies(new))[:, 1]
    assert roc_auc_score(truth, found) > roc_auc_score(truth, peer) - 0.01
    top = found.argsort()[-2000:]
    assert found[top].mean() == pytest.approx(truth[top].mean(), rel=0.15)


def test_rows_chosen_on_a_sample_get_their_points_from_all(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(fitting, "LEAST_SAMPLE", 100)
    x, y = split(rare(30_000))
    found = ScorecardClassifier().fit(x, y).predict_proba(x)[:, 1]
    assert found.mean() == pytest.approx(y.mean(), rel=0.05)
    assert roc_auc_score(y, found) > 0.8


@both
def test_a_whole_weight_is_so_many_copies(estimator):
    x, y = split(with_gaps(customers(classes=3)))
    counts = np.random.default_rng(0).integers(4, size=len(y))
    copied = estimator().fit(x.loc[x.index.repeat(counts)], y.repeat(counts))
    weighted = estimator().fit(x, y, sample_weight=counts)
    np.testing.assert_allclose(weighted.predict_proba(x), copied.predict_proba(x))


@both
def test_other_weights_count_only_relatively(estimator):
    x, y = split(customers())
    weights = np.where(y == "left", 3.3, 1.1)
    small, large = (estimator().fit(x, y, weights * unit).predict_proba(x) for unit in (1e-9, 1e9))
    np.testing.assert_allclose(small, large, atol=1e-5)
    assert small[:, 0].mean() > estimator().fit(x, y).predict_proba(x)[:, 0].mean() + 0.03


@both
@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, "much"])
def test_a_bad_weight_is_refused(estimator, weight):
    with pytest.raises(InputError, match="sample_weight must be"):
        estimator().fit([[0], [1]], [0, 1], [1, weight])


def test_extreme_and_degenerate_columns_do_no_harm():
    x, y = split(customers())
    odd = x.assign(huge=x["fee"] * 1e300, tiny=x["calls"] * 1e-300, empty=np.nan, same="a")
    odd.loc[:5, "fee"] = [np.inf, -np.inf] * 3
    model = ScorecardClassifier().fit(odd, y)
    model.save("card.json")
    assert model.score(odd, y) > 0.85
    np.testing.assert_array_equal(
        load_model("card.json").predict_proba(odd), model.predict_proba(odd)
    )


def test_the_reasons_add_up_to_the_probability():
    x, y = split(with_gaps(customers()))
    explained = ScorecardClassifier().fit(x, y).explain(x)
    totals = [
        sum(float(part.rpartition(": ")[2]) for part in rule.split("; "))
        for rule in explained["rule"]
    ]
    np.testing.assert_allclose(
        1 / (1 + 2 ** (-np.array(totals) / 10)), explained["p_stayed"], atol=0.005
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.many_cases
def test_weights_of_very_different_sizes_give_a_card(seed):
    x, y = split(customers(seed=seed))
    weights = np.ceil(np.exp(4 * np.random.default_rng(seed).normal(size=len(y))))
    weights[0] = 1e8
    assert ScorecardClassifier().fit(x, y, weights).score(x, y, weights) > 0.99


def test_an_infinite_number_leaves_the_card_readable():
    x = pd.DataFrame({"x": [-np.inf, 1, 2, 3, np.inf] * 30})
    model = ScorecardClassifier().fit(x, np.isinf(x["x"]))
    assert model.score(x, np.isinf(x["x"])) == 1
    assert not model.card_["rule"].str.contains(r"e\+|\d{4}").any()


@both
def test_a_category_that_could_be_misread_is_quoted(estimator):
    x = pd.DataFrame({"c": ["a, b", "a", "b", "c", "d"] * 30})
    rules = estimator().fit(x, x["c"].isin(["a, b", "c"])).explain(x)["rule"]
    assert 'c in {"a, b", c}' in rules[0]
