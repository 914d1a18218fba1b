"""train, evaluate and classify by shards, with real processes and a real S3 server."""

import os
import signal
import subprocess
from pathlib import Path

import fsspec
import pytest

from bdra.reading import source
from tests.conftest import require_program
from tests.library.large.test_fitting import in_memory, random_table, write_parts
from tests.servers import PASSWORD, free_port, listens, wait_for

TRAIN = "--target", "y", "--method", "adrs", "--out", "model.json"


def test_a_fit_survives_its_worker_and_goes_on_from_the_last_round(cluster, bdra):
    table = random_table(1, 6000)
    place = Path(write_parts(table, range(100, 6000, 100))).resolve()
    worker, model = cluster.add_worker(), Path("model.json").resolve()
    leader = cluster.start("train", place, "--target", "y", "--method", "adrs", "--out", model)

    def caught_counting():
        """Freeze the worker, and leave it so if that is in the middle of a round of the search."""
        os.killpg(worker.pid, signal.SIGSTOP)
        if any(task.round >= 3 for task in cluster.tasks("running")):
            return True
        os.killpg(worker.pid, signal.SIGCONT)
        return False

    wait_for(caught_counting)
    os.killpg(worker.pid, signal.SIGKILL)
    leader.kill()
    finished = {task.id: task.attempt for task in cluster.tasks("done")}
    assert "train-parts-0" in bdra("status").out

    cluster.add_worker(wait=False)
    bdra("train", place, *TRAIN)

    assert model.read_text() == in_memory(table).to_json()
    attempts = {task.id: task.attempt for task in cluster.tasks()}
    assert finished.items() <= attempts.items()
    assert len({task.job_id for task in cluster.tasks()}) == 1
    assert not any(task.output for task in cluster.tasks())


@pytest.mark.slow
def test_evaluate_scores_the_rows_held_out_and_a_bad_shard_stops_it(bdra, monkeypatch):
    monkeypatch.setattr(source, "LARGE_BYTES", 1000)
    table = random_table(0, 3000).dropna(subset="y")
    place = write_parts(table, [1000, 2000], "csv")
    found = bdra("evaluate", place, "--target", "y", "--holdout", 500, "--json").json
    assert (found["rows"], sum(map(sum, found["confusion"]))) == (len(table), 500)
    assert {"a", "b"} <= set(found["selected_features"])
    assert found["ci"][0] < found["error"] < found["ci"][1] < 0.25

    random_table(0, 120_000).to_csv(f"{place}/000.csv", index=False)
    Path(place, "002.csv").write_text("a,b\n1,2\n")
    assert "002.csv: its columns differ" in bdra("train", place, *TRAIN, status=2).err


@pytest.fixture
def s3(tmp_path):
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    flags = [f"-{name}.port={port}" for name, port in ports.items()]
    flags += [f"-{name}.port.grpc={free_port()}" for name in ports]
    keys = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": PASSWORD}
    os.environ |= keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3']}"}
    os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}
    command = [require_program("weed"), "server", "-s3", f"-dir={tmp_path}", *flags]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=8"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-volume.minFreeSpace=0"]
    with Path("s3.log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            wait_for(lambda: listens(ports["s3"]))
            yield fsspec.filesystem("s3", skip_instance_cache=True)
        finally:
            server.kill()


@pytest.mark.libraries
def test_training_and_classifying_read_from_s3(s3, bdra):
    table = random_table(1)
    s3.mkdir("data")
    for file in Path(write_parts(table, [200, 400])).iterdir():
        s3.put(str(file), f"data/events/{file.name}")

    bdra("train", "s3://data/events", *TRAIN)

    assert Path("model.json").read_text() == in_memory(table).to_json()
    from_s3 = bdra("classify", "model.json", "s3://data/events/*.parquet")
    assert from_s3.out == bdra("classify", "model.json", "whole.parquet").out
    assert "s3://data/nothing: " in bdra("train", "s3://data/nothing", *TRAIN, status=2).err
