"""Every built-in method is saved, and then predicts what it did when it was measured."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bdra import InputError, load_model
from bdra.data.dataset import Dataset
from bdra.data.target import Classes, Target
from bdra.evaluation.trial import Trial
from bdra.methods import registry
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.reading import read_labelled
from bdra_scheduler import train
from tests.tables import customers, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore:Taken as missing")

QUICK = {
    "ann": "[epochs=50]",
    "mlp": "[epochs=3,layers=[8,8]]",
    "forest": "[trees=5,min_leaf=10]",
    "boosting": "[rounds=5]",
    "minibatch": "[layers=[8]]",
}
MODELS = [
    pytest.param(
        name + QUICK.get(name, ""), marks=[pytest.mark.torch, pytest.mark.slow] * (name == "mlp")
    )
    for name, kind in registry.MODELS.items()
    if issubclass(Classes, kind.targets)
]
PREPROCESSORS = ["none", "pca", "adrs", "adrs[output=ordinal]", "adrs[output=onehot]"]


def fit(method, classes=3, weights=None):
    """The classifier from the first 300 rows, the other rows, and a split's scores for those."""
    table = with_gaps(customers(400, classes=classes))
    table.loc[390:, "plan"], table.loc[::50, "fee"] = "new", np.inf
    read = read_labelled(table, "outcome")
    pipeline = Pipeline.parse(method)
    data = Dataset.of(read.features, replace(Target.of(read.labels), weights=weights))
    rows = np.arange(400)
    measured = Trial(data, rows >= 300, seed=7, iteration=0).run(pipeline).predictions
    fitted = making.fit(pipeline, data.take(rows[:300]), seed=7)
    return fitted.reading(read.schema, text_labels=False), table[300:], measured.scores


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("preprocessor", PREPROCESSORS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.many_cases
@pytest.mark.libraries
def test_the_file_predicts_what_the_fitted_model_did(preprocessor, model, classes):
    classifier, new, measured = fit(f"{preprocessor}+{model}", classes)
    classifier.save("model.json")
    loaded = load_model("model.json")
    found = loaded.predict_proba(new[loaded.selected_features_[::-1] or ["noise"]])
    np.testing.assert_array_equal(found, classifier.predict_proba(new))
    np.testing.assert_allclose(found, measured, atol=1e-6)
    assert loaded.to_json() == Path("model.json").read_text()
    assert (np.ptp(found, axis=0).max() > 0) == (model != "majority")
    assert "noise" not in loaded.selected_features_ or not preprocessor.startswith("adrs")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.libraries
def test_every_model_heeds_weights(model):
    weights = np.where(customers(400)["outcome"] == "left", 9.5, 1.0)
    plain, weighted = (fit(model, 2, each)[2][:, 0].mean() for each in (None, weights))
    assert weighted > plain + (0.001 if model.startswith("mlp") else 0.03)


def test_a_method_that_is_left_no_column_is_the_majority():
    classifier, new, _ = fit("adrs[max_cells=1]+forest")
    assert classifier.selected_features_ == []
    assert len(set(classifier.predict(new))) == 1


@pytest.mark.parametrize(
    ("method", "damage"),
    [
        ("forest", lambda m: m["links"].__setitem__(0, 0)),
        ("forest", lambda m: m["links"].__setitem__(-1, 10**6)),
        ("forest", lambda m: m["columns"].__setitem__(0, 99)),
        ("forest", lambda m: m["roots"].append(-1)),
        ("boosting", lambda m: m["cuts"].pop()),
        ("boosting", lambda m: [leaf.pop() for leaf in m["leaves"]]),
        ("boosting", lambda m: m["sets"].pop()),
        ("boosting", lambda m: m["sets"][0].append(255)),
        ("boosting", lambda m: m["outputs"].pop()),
        ("boosting", lambda m: m["missing_left"].append(10**6)),
        ("boosting", lambda m: m["encoding"]["categories"][0].update(categories=["?"] * 300)),
        ("logistic", lambda m: m["layers"][0][0].pop()),
        ("logistic", lambda m: m["layers"][0][0].__setitem__(0, "1")),
        ("logistic", lambda m: m["encoding"]["categories"].pop()),
        ("ann", lambda m: m["inputs"].append(99)),
        ("ann", lambda m: m.update(kind="pickle")),
        ("majority", lambda m: m.update(shares=[1, 1, 1])),
        ("scorecard", lambda m: m["rows"].pop(0)),
        ("scorecard", lambda m: m["rows"][1]["points"].pop()),
        ("scorecard", lambda m: m["rows"][1]["points"].__setitem__(0, 0.5)),
        (
            "scorecard",
            lambda m: m["rows"][1].update(
                term={"kind": "slope", "column": "plan", "low": 0, "high": 1, "per": 1, "fill": 0}
            ),
        ),
    ],
)
@pytest.mark.many_cases
def test_a_damaged_model_is_refused_when_it_is_read(method, damage):
    content = json.loads(fit(method + QUICK.get(method, ""))[0].to_json())
    damage(content["model"])
    with pytest.raises(InputError, match="is damaged"):
        making.from_json(json.dumps(content))


@pytest.mark.parametrize(
    ("text", "name", "params"),
    [
        ("Forest", "none+forest", {}),
        (" pca + logistic[ridge=1e+3]", "pca+logistic[ridge=1000.0]", {"ridge": 1000}),
        ("mlp[layers=[4, 5], epochs=2]", "none+mlp[layers=[4,5],epochs=2]", {"layers": [4, 5]}),
        (
            "pca[scale=False]+adrs[priors=equal]",
            "pca[scale=false]+adrs[priors=equal]",
            {"priors": "equal"},
        ),
    ],
)
def test_a_method_is_named_as_in_a_comparison(text, name, params):
    pipeline = Pipeline.parse(text)
    assert pipeline.name == name
    assert pipeline.learner.params | params == pipeline.learner.params


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forrest", "Did you mean 'forest'"),
        ("a+b+c", "is no method"),
        ("forest[200]", "name=value"),
        ("forest[tree=2]", "Did you mean 'trees'"),
        ("forest[trees=0]", "trees must be"),
    ],
)
def test_a_wrong_method_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        Pipeline.parse(text)


@pytest.mark.parametrize("method", ["pca+logistic", "forest[trees=5]"])
def test_numbers_whose_squares_overflow_are_learned_from(method):
    table = customers().assign(fee=lambda t: t["fee"] * 1e300)
    assert np.mean(train(table, "outcome", method=method).predict(table) == table["outcome"]) > 0.7
