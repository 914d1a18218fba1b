"""A process does other work while another compiles."""

from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import filelock
import pytest

from bdra import compiled
from bdra.devices import CPU
from bdra.methods import warming


@pytest.fixture
def fitted(monkeypatch, tmp_path):
    """The kinds that were warmed up, in a process with an empty cache of kernels."""
    kinds = []
    cache = SimpleNamespace(stats=SimpleNamespace(cache_path=tmp_path))
    monkeypatch.setattr(compiled, "_jit", lambda *_, **__: cache)
    monkeypatch.setattr(warming, "_warm", set())
    monkeypatch.setattr(warming, "_fit_once", lambda kind: kinds.append(kind.kind))
    return kinds


def test_it_compiles_what_no_other_process_is_compiling_and_only_once(fitted):
    with filelock.FileLock("ann.compiled.lock"):
        assert warming.warm_up(["ann", "scorecard", "majority"], CPU, wait=False) == ["ann"]
    assert warming.warm_up(["ann", "scorecard"], CPU, wait=False) == []
    assert fitted == ["scorecard", "ann"]


def test_a_local_process_takes_a_task_that_it_need_not_wait_for(fitted):
    from bdra_db import jobs, migrate, status
    from bdra_db.database import Database
    from bdra_db.tasks import NewTask
    from bdra_worker import runner

    needs = [{"ann": "1"}, {"pca": "1", "ann": "1"}, {"logistic": "1"}]
    with closing(Database(f"sqlite:///{Path('t.db').resolve()}")) as db:
        migrate.upgrade(db)
        new = [NewTask("sweep", "", {}, each) for each in needs]
        job = jobs.submit(db, jobs.NewJob("a", "sweep", "ada", {}, lambda _: new))
        with filelock.FileLock("ann.compiled.lock"):
            assert runner.take_next(db, job.id, "a").needs == needs[2]
            assert status.progress(db, job.id).tasks["waiting"] == 2
            assert runner.take_next(db, job.id, "b").needs == needs[0]
