import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif

from bdra.experiment.dataset import Dataset
from bdra.experiment.recipe import Recipe
from bdra.reading import read_labelled
from bdra.selectors import univariate
from tests.tables import customers, with_gaps

every_selector = pytest.mark.parametrize("selector", ["univariate", "lasso", "importance"])


def kept(table, selector, columns):
    read = read_labelled(table, table.columns[-1])
    labels = read.labels.cat.codes.to_numpy(np.int64)
    data = Dataset(read.features, (*read.labels.cat.categories,), labels, np.arange(len(labels)))
    fitted = Recipe.parse(f"{selector}[columns={columns}]+logistic").fit(data, seed=0)
    return [each.name for each in fitted.inputs]


@every_selector
@pytest.mark.parametrize("classes", [2, 4])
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


def test_numbers_are_in_the_order_of_the_f_test():
    random = np.random.default_rng(0)
    y = random.integers(3, size=200)
    x = random.normal(size=(200, 30)) + np.outer(y, random.exponential(2, 30))
    found = univariate.scores(pd.DataFrame(x), y, np.ones(200))
    assert found.argsort().tolist() == f_classif(x, y)[0].argsort().tolist()
