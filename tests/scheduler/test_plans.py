"""Keys and stored plans outlast a release."""

import json
import sqlite3
from dataclasses import replace

import pytest

from bdra.data.resampling import Resampling
from bdra.experiment import pca
from bdra.experiment.mlp import MLPParameters
from bdra.methods import registry
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.adrs.outputs import TransformerParameters
from bdra.methods.networks.network import ANNParameters
from bdra_scheduler.planning import sweep
from tests.tables import ADRS_AND_PCA, model, write_sweep

pytestmark = pytest.mark.usefixtures("inline")


def with_a_new_parameter(released):
    class Later(released):
        whiten: bool = False

    return Later


@pytest.mark.parametrize(
    "released",
    [
        ADRSParameters,
        TransformerParameters,
        ANNParameters,
        MLPParameters,
        pca.PCAParameters,
        Resampling,
    ],
)
def test_a_new_parameter_is_written_only_away_from_its_default(released):
    later = with_a_new_parameter(released)
    assert later.resolve({}) == later.resolve({"whiten": False}) == released.resolve({})
    assert later.resolve({"whiten": True}) == released.resolve({}) | {"whiten": True}


@pytest.mark.slow
def test_a_new_parameter_keeps_old_keys_and_a_new_version_does_not(bdra, monkeypatch):
    def change(**fields):
        monkeypatch.setitem(registry.PREPROCESSORS, "pca", replace(pca.PREPROCESSOR, **fields))

    file = write_sweep(ADRS_AND_PCA + model("majority"))
    bdra("run", file)
    before = bdra("export", "s").csv

    change(resolve=with_a_new_parameter(pca.PCAParameters).resolve)
    assert "Nothing is left to do" in bdra("run", file).err
    whitened = write_sweep(
        ADRS_AND_PCA + "params = { whiten = true }\n" + model("majority"), name="w"
    )
    keys = [set(sweep.load(each).plan.all_series()) for each in (file, whitened)]
    assert len(keys[0] & keys[1]) == 1

    change(version="2")
    assert "The version of pca has changed from 1 to 2" in bdra("run", file).err
    kept = bdra("export", "s").csv.merge(before)
    assert kept["preprocessor"].tolist() == ["adrs"] * 6


def test_the_plan_of_a_newer_release_is_refused_untouched(bdra):
    bdra("run", write_sweep(model("majority")))
    with sqlite3.connect("bdra.db") as database:
        database.execute("UPDATE jobs SET spec = json_set(spec, '$.version', 99)")
        for command in (["run", "s.toml"], ["report", "s"], ["retry", "s"]):
            database.commit()
            assert "planned by a newer bdra" in bdra(*command, status=2).err
        assert json.loads(database.execute("SELECT spec FROM jobs").fetchone()[0])["version"] == 99
