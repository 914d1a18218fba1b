import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import scale

from bdra.data.dataset import Dataset
from bdra.experiment.kind import Context
from bdra.experiment.recipe import Recipe
from bdra.methods import registry
from bdra.methods.inputs import Inputs
from bdra.methods.selectors import elimination, univariate
from bdra.reading import read_labelled
from tests.tables import customers, with_gaps

every_selector = pytest.mark.parametrize(
    "selector", ["univariate", "lasso", "importance", "elimination"]
)


def kept(table, selector, columns):
    read = read_labelled(table, table.columns[-1])
    labels = read.labels.cat.codes.to_numpy(np.int64)
    data = Dataset(read.features, (*read.labels.cat.categories,), labels, np.arange(len(labels)))
    fitted = Recipe.parse(f"{selector}[columns={columns}]+logistic").fit(data, seed=0)
    return [each.name for each in fitted.inputs]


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
    found = elimination.scores(x, np.arange(12), y, np.ones(200))
    assert (12 - found).tolist() == RFE(Ridge(), n_features_to_select=1).fit(x, y).ranking_.tolist()


def test_pca_keeps_a_number_of_components_or_all_that_there_are():
    table = customers()[["fee", "calls", "noise"]].astype(float)
    inputs, pca = Inputs(table, table, np.arange(len(table)) % 2), registry.preprocessor("pca")
    reduced = (pca.run(pca.resolve({"components": n}), inputs, Context(0)) for n in (2, 9))
    assert [each.inputs.test.shape[1] for each in reduced] == [2, 3]


@pytest.mark.libraries
def test_numbers_are_in_the_order_of_the_f_test():
    random = np.random.default_rng(0)
    y = random.integers(3, size=200)
    x = random.normal(size=(200, 30)) + np.outer(y, random.exponential(2, 30))
    found = univariate.scores(pd.DataFrame(x), y, np.ones(200))
    assert found.argsort().tolist() == f_classif(x, y)[0].argsort().tolist()
