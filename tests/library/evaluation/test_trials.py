import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.data.target import Target
from bdra.devices import Device
from bdra.evaluation.trial import Trial, outcomes
from bdra.methods.pca import Decomposition
from bdra.methods.pipeline import Pipeline
from tests.tables import students

HELD_OUT = np.arange(200) >= 160


def as_data(table):
    target = Target.of(table.pop("result").astype("category"))
    return Dataset.of(table.astype({"activity": "category"}), target)


PREPROCESSORS = [
    ("none", {}),
    ("pca", {}),
    ("adrs[output=onehot,missing=mean-field]", {}),
    ("adrs", {"preprocessor.bins": [2, 8]}),
    ("sklearn.preprocessing.StandardScaler", {}),
]
ANN = "ann[epochs=50]"
MODELS = [ANN, "adrs", pytest.param("mlp[epochs=3,layers=[8]]", marks=pytest.mark.torch)]


@pytest.mark.parametrize(("preprocessor", "search"), PREPROCESSORS)
@pytest.mark.parametrize("model", MODELS)
def test_nothing_of_the_test_rows_reaches_training(preprocessor, search, model):
    """Ten test rows score the same whatever the other thirty, and all the labels, are."""
    table = students()
    table.loc[::7, ["hours", "activity"]] = np.nan
    spoiled = table.copy()
    spoiled.loc[170:, ["hours", "height", "activity"]] = [1e6, -1e6, "Aardvark"]
    spoiled.loc[160:, "result"] = "fail"

    pipeline = Pipeline.parse(f"{preprocessor}+{model}").model_copy(update={"search": search})
    clean, dirty = (Trial(as_data(each), HELD_OUT, 0, 0).run(pipeline) for each in (table, spoiled))

    assert len(np.unique(clean.predictions.scores[:10], axis=0)) > 1
    np.testing.assert_array_equal(clean.predictions.scores[:10], dirty.predictions.scores[:10])
    assert (clean.kept, clean.n_features) == (dirty.kept, dirty.n_features)


def test_with_no_feature_kept_the_model_predicts_the_majority():
    data = as_data(students().assign(result=["a", "b", "b", "b"] * 50))
    outcome = Trial(data, HELD_OUT, 0, 0).run(Pipeline.parse(f"adrs+{ANN}"))
    assert (outcome.n_features, outcome.error) == (0, 0.25)


def test_a_split_is_decomposed_once_for_all_energies(monkeypatch):
    calls, decompose = [], Decomposition.of
    monkeypatch.setattr(Decomposition, "of", lambda *a, **k: calls.append(a) or decompose(*a, **k))
    trial = Trial(as_data(students()), HELD_OUT, 0, 0)
    levels = [Pipeline.parse(f"pca[energy={energy}]+{ANN}") for energy in (0.3, 0.9, 1)]
    outcomes = [trial.run(level) for level in levels]
    assert ([each.n_features for each in outcomes], len(calls)) == ([2, 5, 6], 1)
    divergences = [each.details.measures["divergence"] for each in outcomes]
    assert divergences[0] > 1e-3 > divergences[2]


@pytest.mark.torch
def test_the_perceptron_records_every_epoch_and_tells_its_progress():
    told = []
    mlp = Pipeline.parse("pca+mlp[epochs=30,layers=[16],learning_rate=0.05]")
    outcome = Trial(as_data(students()), HELD_OUT, 0, 0).run(mlp, told.append)
    loss, accuracy = outcome.details.measures["loss"], outcome.details.measures["accuracy"]
    assert (len(loss), len(accuracy), len(told), told[-1]) == (30, 30, 30, 1)
    assert loss[-1] < loss[0] / 2
    assert accuracy[-1] == pytest.approx(1 - outcome.error)


@pytest.mark.torch
@pytest.mark.parametrize(
    ("model", "search"),
    [
        ("ann[epochs=30]", {"model.hidden": [1, 4], "preprocessor.energy": [0.3, 1]}),
        ("mlp[epochs=3,layers=[8]]", {"model.learning_rate": [1e-6, 0.05]}),
    ],
)
def test_an_accelerator_trains_all_splits_in_one_call_and_their_searches_in_another(model, search):
    calls = []

    class Counting(Device):
        def train(self, trainer, trainings, progress):
            calls.append(len(trainings))
            return super().train(trainer, trainings, progress)

    data = as_data(students())
    plain = Pipeline.parse(f"pca+{model}")
    pipelines = [plain, plain.model_copy(update={"search": search})]
    told = []

    def run(device):
        trials = [Trial(data, np.arange(200) % 4 == k, 0, k) for k in range(3)]
        return list(outcomes(trials, pipelines, device, told.append))

    on_cpu = run(Device())
    told.clear()
    together = run(Counting("torch-cpu"))
    assert calls == [3 * 5 * np.prod([len(values) for values in search.values()]), 6]
    assert told == sorted(told)
    assert told[-1] <= 6
    for ours, expected in zip(together, on_cpu, strict=True):
        assert ours.details.backend == "torch"
        assert ours.details.measures.get("chosen") == expected.details.measures.get("chosen")
        np.testing.assert_allclose(ours.predictions.scores, expected.predictions.scores, atol=1e-3)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.libraries
def test_pca_is_scikit_learns(scale):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 8)) @ random.normal(size=(8, 8)) + 100
    ours = Decomposition.of(x, scale=scale)
    expected = PCA(0.9, svd_solver="full").fit_transform(
        StandardScaler(with_std=scale).fit_transform(x)
    )
    np.testing.assert_allclose(ours.project(x, ours.size_for(0.9)), expected, atol=1e-8)


@pytest.mark.parametrize("stratify", [False, True])
def test_a_hold_out_has_its_size_and_if_stratified_each_classs_share(stratify):
    data = as_data(students().assign(result=["a", "b", "b", "b", "b"] * 40))
    splits = [Resampling(stratify=stratify).held_out(data, 0, i) for i in range(200)]
    assert {int(split.sum()) for split in splits} == {20}
    assert ({int((data.target.values[split] == 0).sum()) for split in splits} == {4}) == stratify
    assert np.any(splits, axis=0).all()


@pytest.mark.libraries
def test_splits_never_change_between_releases():
    split = Resampling(test_fraction=0.025).held_out(as_data(students()), 7, 3)
    assert np.flatnonzero(split).tolist() == [4, 149, 176, 177, 190]


@pytest.mark.libraries
def test_data_comes_back_from_the_store_with_the_same_digest():
    data = as_data(students().mask(lambda table: table == "Club"))
    assert Dataset.from_parquet(data.to_parquet()).digest() == data.digest()
    assert as_data(students()).digest() != data.digest()
