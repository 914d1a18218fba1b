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
def inline(monkeypatch):
    """Run tasks in the test's own process, where starting the pool is not the point."""
    from bdra_scheduler.running import Runner

    monkeypatch.setattr(Runner, "start", lambda self, new, **_: self.in_this_process(new))
