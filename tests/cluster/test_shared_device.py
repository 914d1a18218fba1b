"""The process that trains for all of a worker's tasks, with the CPU as its device."""

import contextlib
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bdra.devices import Device, Trainer
from bdra_worker import runner, shared_device
from bdra_worker.device_queue import Queue, Request
from tests.servers import wait_for


def tell_company(trainings, device, progress):
    """Stands in for training. Each network comes back with the size of its block."""
    if "bad" in trainings:
        raise ValueError("a bad network")
    if "fatal" in trainings:
        os._exit(1)
    if "slow" in trainings:
        Path("began").touch()
        while not Path("go").exists():
            progress(0.5)
            time.sleep(0.01)
    return [(each, len(trainings)) for each in trainings]


MIXING = Trainer(tell_company, mixes_tasks=True)
ALONE = Trainer(tell_company, mixes_tasks=False)


def test_a_block_has_the_networks_of_every_waiting_task_that_can_share_one():
    queue = Queue(Device("torch-cpu"))
    requests = [
        Request(MIXING, ["a", "b"]),
        Request(ALONE, ["c"]),
        Request(MIXING, ["cancelled"]),
        Request(MIXING, ["d"]),
        Request(ALONE, ["e"]),
    ]
    requests[2].closed.set()
    for request in requests:
        queue.put(request)
    for _ in range(3):
        queue.train(queue.take())
    networks = [request.reply.networks for request in requests]
    assert networks == [[("a", 3), ("b", 3)], [("c", 1)], None, [("d", 3)], [("e", 1)]]
    assert requests[0].reply.seconds == pytest.approx(2 * requests[3].reply.seconds)


def test_one_tasks_fault_does_not_fail_the_others_in_its_block():
    good, bad = Request(MIXING, ["a"]), Request(MIXING, ["bad"])
    Queue(Device("torch-cpu")).train([bad, good])
    assert good.reply.networks == [("a", 1)]
    assert "a bad network" in bad.reply.error


def test_time_behind_other_tasks_does_not_count_toward_the_limit(monkeypatch):
    ended = []
    monkeypatch.setenv("BDRA_TASK_SECONDS", "1")
    monkeypatch.setattr(runner.Lease, "_watch", lambda _: None)
    monkeypatch.setattr(runner.tasks, "renew", lambda *_: True)
    monkeypatch.setattr(runner.Lease, "_end_process", lambda it: (ended.append(it), it.__exit__()))
    queued, computing = runner.Lease(None, None), runner.Lease(None, None)
    queued.extend(600)
    with queued, computing:
        wait_for(lambda: ended)
    assert ended == [computing]


@pytest.mark.torch
@pytest.mark.slow
def test_tasks_wait_their_turn_can_stop_and_outlast_a_death_of_the_process():
    def train(*trainings, progress=lambda _: None):
        return shared_device.device().train(MIXING, trainings, progress)[0]

    def stop_when_asked(_):
        if Path("stop").exists():
            raise runner.HandBack

    os.environ["BDRA_DEVICE"] = "torch-cpu"
    with contextlib.closing(shared_device.DeviceProcess()) as process, ThreadPoolExecutor() as pool:
        os.environ.update(process.environment)
        slow = pool.submit(train, "slow", progress=stop_when_asked)
        wait_for(Path("began").exists)
        shared_device.take_seconds_queued()
        told = {"a": [], "b": []}
        behind = [pool.submit(train, name, progress=told[name].append) for name in told]
        wait_for(lambda: all(told.values()))
        assert shared_device.take_seconds_queued() > 0

        Path("stop").touch()
        assert isinstance(slow.exception(), runner.HandBack)
        assert [each.result() for each in behind] == [[("a", 2)], [("b", 2)]]

        with pytest.raises(RuntimeError, match="a bad network"):
            train("bad")
        with pytest.raises(RuntimeError, match="The process that trains on torch-cpu ended"):
            train("fatal")
        assert train("c") == [("c", 1)]
    assert not Path(process.environment["BDRA_DEVICE_SOCKET"]).parent.exists()
