import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import scale

from bdra.data.dataset import Dataset
from bdra.data.target import Classes, Target
from bdra.methods.method import Context, Inputs
from bdra.methods.pca import PCA
from bdra.methods.pipeline import Pipeline
from bdra.methods.selectors import Elimination, Univariate
from bdra.models import making
from bdra.reading import read_labelled
from tests.tables import customers, with_gaps

every_selector = pytest.mark.parametrize(
    "selector", ["univariate", "lasso", "importance", "elimination"]
)


def kept(table, selector, columns):
    read = read_labelled(table, table.columns[-1])
    pipeline = Pipeline.parse(f"{selector}[columns={columns}]+logistic")
    data = Dataset.of(read.features, Target.of(read.labels))
    return making.fit(pipeline, data).selected_features_


def ranked(selector, x, y):
    inputs = Inputs(pd.DataFrame(x).add_prefix("x"))
    return selector.rank(inputs, Classes(y, ("a", "b", "c")), Context(0))


@every_selector
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.libraries
def test_it_keeps_the_users_own_columns(selector, classes):
    table = with_gaps(customers(classes=classes), share=0.03).assign(calls=7.0)
    assert kept(table, selector, 3) == ["fee", "plan", "paperless"]
    assert len(kept(table, selector, 99)) == 5


@every_selector
def test_being_missing_can_be_what_tells(selector):
    table = customers()
    table["noise"] = table["noise"].where(table["outcome"] == "left")
    assert kept(table, selector, 1) == ["noise"]


@every_selector
def test_it_finds_a_few_shifted_columns_among_many(selector):
    y = np.arange(150) % 2
    x = np.random.default_rng(0).normal(size=(150, 300))
    x[:, :8] += y[:, None]
    found = kept(pd.DataFrame(x).add_prefix("x").assign(y=y), selector, 10)
    assert len({*found} & {f"x{i}" for i in range(8)}) >= 7


def test_elimination_keeps_a_column_that_tells_only_beside_another():
    random = np.random.default_rng(0)
    y, offset = np.arange(400) % 2, random.normal(0, 2, 400)
    table = pd.DataFrame(
        {"reading": y + offset, "offset": offset, "weak": y + random.normal(0, 2, 400), "y": y}
    )
    assert kept(table, "elimination", 2) == ["reading", "offset"]
    assert kept(table, "univariate", 2) == ["reading", "weak"]


def test_numbers_are_eliminated_in_the_order_of_scikit_learn():
    class Ridge(RidgeClassifier):
        def fit(self, x, y):
            return RidgeClassifier.fit(self.set_params(alpha=x.shape[1]), x, y)

    random = np.random.default_rng(0)
    x = scale(random.normal(size=(200, 12)) @ random.normal(size=(12, 12)))
    y = np.digitize(x @ random.normal(size=12), [-1, 1])
    found = ranked(Elimination(), x, y)
    assert (12 - found).tolist() == RFE(Ridge(), n_features_to_select=1).fit(x, y).ranking_.tolist()


def test_pca_keeps_a_number_of_components_or_all_that_there_are():
    table = customers()[["fee", "calls", "noise"]].astype(float)
    inputs = Inputs(table)
    target = Classes(np.arange(len(table)) % 2, ("a", "b"))
    fitted = (PCA(components=n).fit(inputs, target, Context(0)) for n in (2, 9))
    assert [each.apply(inputs).features.shape[1] for each in fitted] == [2, 3]


@pytest.mark.libraries
def test_numbers_are_in_the_order_of_the_f_test():
    random = np.random.default_rng(0)
    y = random.integers(3, size=200)
    x = random.normal(size=(200, 30)) + np.outer(y, random.exponential(2, 30))
    found = ranked(Univariate(), x, y)
    assert found.argsort().tolist() == f_classif(x, y)[0].argsort().tolist()
