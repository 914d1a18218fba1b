import contextlib
import os
import sys
from pathlib import Path

import pytest

from tests.cluster.harness import ESTIMATORS, Cluster
from tests.conftest import require_program
from tests.servers import PASSWORD


@contextlib.contextmanager
def new_cluster(postgres, logs):
    require_program("redis-server")
    with contextlib.closing(Cluster(postgres, logs)) as cluster:
        yield cluster
    assert not [log.name for log in logs.glob("*.log") if PASSWORD in log.read_text()]


def join(cluster):
    """Point this process's commands at the cluster."""
    os.environ.update(cluster.settings)
    sys.path.append(ESTIMATORS)
    return cluster


@pytest.fixture
def cluster(postgres, tmp_path):
    """Servers, with no worker yet."""
    (tmp_path / "logs").mkdir()
    with new_cluster(postgres, tmp_path / "logs") as made:
        yield join(made)


@pytest.fixture
def gate():
    """While this file exists, `troubles.Waits` holds its task."""
    file = Path("gate").resolve()
    file.touch()
    yield file
    file.unlink(missing_ok=True)
