"""Whatever happens in the middle of a sweep, it ends with a local run's results, once each."""

import logging
import subprocess
from pathlib import Path

import pytest

from bdra_scheduler.execution.connection import connect
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import sweep
from bdra_worker.broker import Broker
from tests.cluster.conftest import join, new_cluster
from tests.cluster.harness import BDRA, FAULTS
from tests.servers import wait_for
from tests.tables import ADRS_AND_PCA, ANN, model, write_sweep


@pytest.fixture(scope="module")
def shared(postgres, tmp_path_factory):
    """One cluster meets every fault in turn, as a real one would."""
    with new_cluster(postgres, tmp_path_factory.mktemp("logs")) as cluster:
        for _ in range(2):
            cluster.add_worker("--allow", "troubles", wait=False)
        cluster.add_reconciler()
        yield cluster


@pytest.fixture
def held(shared, gate, bdra):
    """A sweep that cannot finish, and a check that opens the gate and sees it through."""
    join(shared)
    file = write_sweep(ADRS_AND_PCA + ANN + model("troubles.Waits", file=str(gate)))
    wait_for(lambda: len(shared.live()) >= 2)

    def check():
        assert bdra("status", "s", "--json").json["results"] < 24
        gate.unlink()
        wait_for(lambda: bdra("status", "s", "--json").json["results"] == 24)
        exported = bdra("export", "s", "--predictions").out
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BDRA_DB", "sqlite:///local.db")
            planned = sweep.load(file)
            runner = Runner(connect(create=True), allow=["troubles"], inline=True)
            with runner.start(runner.job_for(planned.plan, planned.datasets)) as running:
                running.wait(lambda _: None)
            assert exported == bdra("export", "s", "--predictions").out

    yield file, check
    bdra("delete", "s")


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_a_sweep_survives(shared, held, bdra, fault):
    file, check = held
    bdra("submit", file)
    wait_for(lambda: len(list(Path().glob("waiting-*"))) == 2)
    assert shared.tasks("done")
    assert shared.tasks("queued")
    fault(shared)
    check()
    if fault.__name__ in ("kill_child", "kill_worker", "freeze_worker"):
        assert max(task.attempt for task in shared.tasks()) > 1
    if fault.__name__ == "restart_postgres":
        assert not any(task.failures for task in shared.tasks())


def test_a_sweep_submitted_twice_at_once_is_computed_once(shared, held):
    file, check = held
    submits = [subprocess.Popen([*BDRA, "submit", file]) for _ in range(2)]
    assert [submit.wait() for submit in submits] == [0, 0]
    check()
    labels = [task.label for task in shared.tasks()]
    assert len(labels) == len(set(labels))


def test_a_message_acknowledged_while_redis_is_away_makes_room_for_the_next(cluster):
    broker = Broker(cluster.redis.url)
    broker.send("q", 1, "a task")
    with broker.app.connection_for_read() as connection:
        channel = connection.channel()
        channel.basic_qos(prefetch_count=1)
        message = channel.basic_get("q")
        assert not channel.qos.can_consume()
        cluster.redis.stop()
        message.ack_log_error(logging.getLogger(), connection.connection_errors)  # As Celery does.
        cluster.redis.start()
        assert channel.qos.can_consume()
