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
