import os
import sys
from pathlib import Path

import pytest

ESTIMATORS = str(Path(__file__).parents[1] / "estimators")


@pytest.fixture
def troubles():
    """Make the module `troubles` importable, here and in child processes."""
    sys.path.append(ESTIMATORS)
    os.environ["PYTHONPATH"] = ESTIMATORS


@pytest.fixture
def train(bdra):
    """It trains ADRS, unless the flags name another method."""

    def run(table, *flags):
        table.to_csv("train.csv", index=False)
        arguments = "train.csv", "--target", table.columns[-1], "--out", "model.json", "--json"
        return bdra("train", *arguments, "--method", "adrs", *flags).json

    return run
