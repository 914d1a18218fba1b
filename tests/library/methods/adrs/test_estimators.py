import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from bdra import ADRSClassifier, ADRSTransformer, InputError
from bdra.methods.adrs.bins import fit_bins

IRIS = load_iris(as_frame=True)


def cuts(values, n_bins):
    return fit_bins(pd.Series(values, dtype=float), n_bins, np.ones(len(values), bool)).cuts


def threshold(n=200):
    """The class is whether x reaches 10."""
    x = pd.DataFrame({"x": np.arange(n) % 20.0})
    return x, np.where(x["x"] < 10, "low", "high")


@parametrize_with_checks(
    [
        ADRSClassifier(),
        ADRSClassifier(criterion="error", missing="mean-field"),
        *(ADRSTransformer(output=output) for output in ("select", "ordinal", "onehot")),
    ]
)
@pytest.mark.many_cases
@pytest.mark.libraries
@pytest.mark.filterwarnings("ignore:ADRS kept no feature")  # One check has random labels.
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.libraries
def test_it_works_in_a_pipeline_under_a_grid_search():
    pipeline = make_pipeline(ADRSTransformer(), LogisticRegression()).set_output(transform="pandas")
    grid = {"adrstransformer__output": ["select", "ordinal", "onehot"]}
    search = GridSearchCV(pipeline, grid, error_score="raise").fit(IRIS.data, IRIS.target)
    assert min(search.cv_results_["mean_test_score"]) > 0.9
    assert "petal" in search.best_estimator_[-1].feature_names_in_[0]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("select", {"x": [3.0, 12.0]}),
        ("ordinal", {"x": [0.0, 1.0]}),
        ("onehot", {"x < 10": [1.0, 0.0], "x >= 10": [0.0, 1.0]}),
    ],
)
def test_the_three_outputs(output, expected):
    x, y = threshold()
    reducer = ADRSTransformer(output=output).fit(x.assign(noise=1.0), y)
    reduced = reducer.transform(pd.DataFrame({"x": [3.0, 12.0], "noise": 1.0}))
    assert reduced.to_dict("list") == expected
    assert reducer.get_feature_names_out().tolist() == list(expected)


def test_ties_do_not_collapse_bins():
    assert cuts([0] * 8 + [1, 2], 3) == (1, 2)
    assert cuts([0] * 9999 + [1], 32) == (1,)
    assert cuts([0] * 1000 + [1, 2, 3, 4, 5], 3) == (1,)


def test_a_value_too_rare_for_the_sample_keeps_its_bin():
    sample = np.arange(1000) < 999
    assert fit_bins(pd.Series(1.0 * ~sample), 32, sample).cuts == (1,)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(4.71, 5.23, 5), (0.123, 0.129, 0.126), (-3, 8, 0), (1234, 5678, 3000), (0.1, 0.3, 0.2)],
)
def test_a_cut_is_the_shortest_number_between_two_values(low, high, cut):
    assert cuts([low, high], 2) == (cut,)


@pytest.mark.parametrize("missing", ["pseudo-bin", "mean-field"])
@pytest.mark.parametrize("criterion", ["evidence", "error"])
def test_empty_constant_and_infinite_columns_do_no_harm(missing, criterion):
    x, y = threshold()
    x = x.replace({0.0: -np.inf, 19.0: np.inf}).assign(
        gappy=np.where(np.arange(200) // 20 == 0, 1.0, np.nan), empty=np.nan, none=None, same="a"
    )
    model = ADRSClassifier(missing=missing, criterion=criterion).fit(x, y)
    assert model.selected_features_ == ["x"]
    assert model.score(x, y) == 1


def test_being_missing_can_be_the_signal():
    x = pd.DataFrame({"x": np.where(np.arange(200) % 10, np.nan, np.arange(200))})
    table = ADRSClassifier().fit(x, x["x"].isna()).table_
    assert table[["x", "class"]].to_numpy().tolist() == [
        ["x is present", False],
        ["x is missing", True],
    ]


@pytest.mark.parametrize(("values", "new"), [([0.0, 1.0], np.nan), (["a", "b"], "never seen")])
def test_a_value_that_first_appears_at_prediction_is_not_put_in_the_first_bin(values, new):
    x = pd.DataFrame({"x": [values[0]] * 20 + [values[1]] * 80})
    model = ADRSClassifier().fit(x, ["rare"] * 20 + ["common"] * 80)
    np.testing.assert_allclose(
        model.predict_proba(pd.DataFrame({"x": [new]})), [[0.8, 0.2]], atol=0.01
    )


@pytest.mark.parametrize(
    "column",
    [
        pd.array([1, 2, None], "Int64"),
        pd.array([True, False, None], "boolean"),
        pd.Categorical(["u", "v", None]),
        pd.Categorical([10, 20, None]),
        pd.array(["u", "v", None], "string"),
        pd.array([1.5, 2.5, None], "double[pyarrow]"),
        np.array([1, "v", None], object),
    ],
    ids=lambda column: str(column.dtype),
)
def test_every_type_of_column_is_taken_as_it_is(column):
    x, y = pd.DataFrame({"x": column.take([0, 1, 2] * 30)}), [0, 1, 2] * 30
    assert ADRSClassifier().fit(x, y).predict(x).tolist() == y


@pytest.mark.parametrize("labels", [[False, True], [1.0, 2.0], ["None", "NA"], ["01", "1"]])
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_labels_come_back_as_they_went_in(labels, container):
    predicted = ADRSClassifier().fit([[0], [1]] * 20, container(labels * 20)).predict([[0], [1]])
    assert list(map(repr, predicted.tolist())) == list(map(repr, labels))


@pytest.mark.parametrize(
    ("y", "advice"), [(np.linspace(0, 1, 20), "cut it into ranges"), (["a"] * 20, "one class")]
)
def test_a_target_that_is_not_classes_is_refused_with_advice(y, advice):
    with pytest.raises(InputError, match=advice):
        ADRSClassifier().fit(threshold(20)[0], y)


def test_rows_with_no_label_are_dropped_and_counted():
    x, y = threshold()
    with pytest.warns(UserWarning, match="no label were left out: 3"):
        model = ADRSClassifier().fit(x, [None] * 3 + y.tolist()[3:])
    assert model.table_["rows"].sum() == 197


def test_input_past_the_limits_is_refused():
    rows = np.arange(10_001)
    with pytest.raises(InputError, match="1,001 classes"):
        ADRSClassifier().fit(rows[:, None], rows % 1001)


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("criterion", ["evidence", "error"])
def test_max_cells_bounds_the_table(direction, criterion):
    model = ADRSClassifier(8, direction=direction, criterion=criterion, max_cells=2)
    assert len(model.fit(IRIS.data, IRIS.target).table_) <= 2


def test_a_bad_parameter_is_named_with_what_is_allowed():
    with pytest.raises(InputError, match="direction must be 'forward' or 'backward', not 'up'"):
        ADRSClassifier(direction="up").fit(*threshold())


def test_a_memorised_column_is_warned_of():
    labels = np.random.default_rng(0).integers(0, 2, 200)
    with pytest.warns(UserWarning, match="category of their own in 'day'"):
        ADRSClassifier().fit(pd.DataFrame({"day": [f"d{i}" for i in range(200)]}), labels)
