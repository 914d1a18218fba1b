"""A cluster on this machine, in a folder that is thrown away."""

import contextlib
import os
import tempfile
from pathlib import Path

from tests.cluster.harness import Cluster
from tests.servers import Postgres


@contextlib.contextmanager
def local_cluster(lease=60):
    """Yields it with the options that make a command use it."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Postgres()) as postgres,
        contextlib.closing(Cluster(postgres, Path(folder), lease)) as cluster,
    ):
        yield cluster, {"cwd": folder, "env": os.environ | cluster.settings}
