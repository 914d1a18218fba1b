"""Keys and stored plans outlast a release."""

from pathlib import Path

import pytest

from bdra.methods import registry
from bdra.methods.pca import PCA
from bdra_scheduler.planning import sweep
from tests.tables import ADRS_AND_PCA, model, write_sweep

pytestmark = pytest.mark.usefixtures("inline")


def with_a_new_parameter(released):
    class Later(released):
        whiten: bool = False

    return Later


@pytest.mark.parametrize("released", [*registry.PREPROCESSORS.values(), *registry.MODELS.values()])
def test_a_new_parameter_is_written_only_away_from_its_default(released):
    later = with_a_new_parameter(released)
    assert later().spec() == later(whiten=False).spec() == released().spec()
    assert later(whiten=True).spec()["params"] == {"whiten": True}


@pytest.mark.slow
def test_a_new_parameter_keeps_old_keys_and_a_new_version_does_not(bdra, monkeypatch):
    file = write_sweep(ADRS_AND_PCA + model("majority"))
    bdra("run", file)
    before = bdra("export", "s").csv
    monkeypatch.setitem(registry.PREPROCESSORS, "pca", with_a_new_parameter(PCA))
    assert "Nothing is left to do" in bdra("run", file).err
    whitened = write_sweep(
        ADRS_AND_PCA + "params = { whiten = true }\n" + model("majority"), name="w"
    )
    keys = [set(sweep.load(each).plan.all_series()) for each in (file, whitened)]
    assert len(keys[0] & keys[1]) == 1

    monkeypatch.setattr(PCA, "version", "2")
    assert "The version of pca has changed from 1 to 2" in bdra("run", file).err
    kept = bdra("export", "s").csv.merge(before)
    assert kept["preprocessor"].tolist() == ["adrs"] * 6


def test_a_parameter_that_changes_only_its_type_gets_results_of_its_own(bdra):
    """To a forest, ``max_features`` of 1 is one column, and of 1.0 all of them."""
    for value in (1, 1.0):
        file = write_sweep(model("sklearn.tree.DecisionTreeClassifier", max_features=value))
        assert "to go" in bdra("run", file).err
        assert len(bdra("export", "s").csv) == 6
        bdra("report", "s")
        assert f"max_features={value})" in Path("s-report/methods.txt").read_text()
