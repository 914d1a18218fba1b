import os
import subprocess
import sys
from pathlib import Path

import pytest

from bdra import InputError
from bdra.data import catalogue

SHAPES = {  # Rows, features, categorical features, classes, missing cells.
    "annealing": (798, 38, 32, 5, 0),
    "balance-scale": (625, 4, 0, 3, 0),
    "credit": (690, 15, 9, 2, 67),
    "ecoli": (336, 7, 0, 8, 0),
    "diabetes": (768, 8, 0, 2, 0),
    "glass": (214, 9, 0, 6, 0),
    "hepatitis": (155, 19, 13, 2, 167),
    "ionosphere": (351, 34, 0, 2, 0),
    "iris": (150, 4, 0, 3, 0),
    "lenses": (24, 4, 4, 3, 0),
    "liver": (345, 6, 0, 2, 0),
    "lung-cancer": (32, 56, 56, 3, 5),
    "tic-tac-toe": (958, 9, 9, 2, 0),
    "wine": (178, 13, 0, 3, 0),
    "yeast": (1484, 8, 0, 10, 0),
    "breast-w": (699, 9, 0, 2, 16),
    "car": (1728, 6, 6, 4, 0),
    "cmc": (1473, 9, 7, 3, 0),
    "colic": (368, 22, 15, 2, 1927),
    "dermatology": (366, 34, 33, 6, 8),
    "eucalyptus": (736, 19, 5, 5, 448),
    "heart-c": (303, 13, 7, 2, 7),
    "hypothyroid": (3772, 29, 22, 4, 6064),
    "kr-vs-kp": (3196, 36, 36, 2, 0),
    "page-blocks": (5473, 10, 0, 5, 0),
    "segment": (2310, 19, 0, 7, 0),
    "sonar": (208, 60, 0, 2, 0),
    "spambase": (4601, 57, 0, 2, 0),
    "splice": (3190, 60, 60, 3, 0),
    "vehicle": (846, 18, 0, 4, 0),
    "waveform": (5000, 40, 0, 3, 0),
    "mnist": (60_000, 784, 0, 10, 0),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.many_cases
def test_each_set_has_its_published_shape(catalogue_data, name):
    data = catalogue.load(name)
    features = data.features
    categorical, missing = (features.dtypes == "category").sum(), features.isna().sum().sum()
    assert (*features.shape, categorical, data.labels.nunique(), missing) == SHAPES[name]


@pytest.mark.libraries
def test_an_altered_file_is_refused():
    file = Path(os.environ["BDRA_DATA"], "uci", catalogue.UCI["iris"]["file"])
    file.parent.mkdir(parents=True)
    file.write_text("5.1,3.5,1.4,0.2,Iris-setosa\n")
    with pytest.raises(InputError, match="not the published file"):
        catalogue.load("iris")


def test_a_failed_download_says_which_file_to_put_where(monkeypatch):
    def offline(*_):
        raise ConnectionError

    monkeypatch.delenv("BDRA_DATA")
    monkeypatch.setattr("pooch.retrieve", offline)
    with pytest.raises(InputError, match=r"download https.*wine\.data.*save it as .*wine\.data"):
        catalogue.load("wine")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from bdra import *", {"celery", "sqlalchemy", "torch"}),
        ("import bdra_scheduler.cli", {"numpy", "sqlalchemy", "rich"}),
        ("import bdra_scheduler.cli as c; c.build_parser(['status'])", {"numpy", "pydantic"}),
        ("import bdra_scheduler.cli.services", {"numpy"}),
        ("import bdra_scheduler.cli.jobs", {"numpy", "celery", "alembic", "pydantic"}),
        ("import bdra_scheduler.cli.sweeps", {"celery", "numba", "sklearn", "torch"}),
    ],
)
@pytest.mark.slow
def test_imports_stay_light(code, unwanted):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert unwanted.isdisjoint(loaded)
