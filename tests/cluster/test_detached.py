"""A fit that needs no client is steered as a sweep is."""

import os
import signal
from pathlib import Path

import pytest

from bdra_db import pieces
from tests.library.large.test_fitting import random_table, write_parts
from tests.servers import wait_for
from tests.tables import houses, students


def test_fetch_writes_what_a_local_train_would(cluster, bdra, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 500)
    students().to_csv("t.csv", sep=";", decimal=",", index=False)
    place = Path(write_parts(random_table(1, 900), [300, 600])).resolve()
    fits = [
        ("t.csv", "--target", "result", "--method", "logistic"),
        (place, "--target", "y", "--method", "adrs"),
        (place, "--target", "y", "--method", "scorecard"),
        (Path(write_parts(houses(), [300])).resolve(), "--target", "price"),
    ]
    names = [bdra("train", *fit, "--detach", "--json").json["name"] for fit in fits]
    assert bdra("train", *fits[1], "--detach").out == f"{names[1]}\n"
    assert "not done yet" in bdra("fetch", names[1], "--out", "m.json", status=1).err
    assert not Path("m.json").exists()

    cluster.add_worker()  # With no reconciler, and one process for a fit's lead and its shards.
    fetched = []
    for name in names:
        assert bdra("status", name, "--watch", "--json").json["results"] == 1
        fetched.append((bdra("fetch", name, "--out", "m.json").out, Path("m.json").read_text()))

    caches = Path(".cache/bdra/shards")
    assert any(caches.iterdir())
    for name in names:
        bdra("delete", name)
    wait_for(lambda: not any(caches.iterdir()))
    del os.environ["BDRA_BROKER"], os.environ["BDRA_DB"]
    for fit, found in zip(fits, fetched, strict=True):
        assert (bdra("train", *fit, "--out", "m.json").out, Path("m.json").read_text()) == found


def test_it_is_cancelled_and_retried_and_says_when_a_shard_is_bad(cluster, bdra):
    place = Path(write_parts(random_table(1, 900), [300, 600])).resolve()
    name = bdra("train", place, "--target", "y", "--method=adrs", "--detach").out.strip()
    bdra("cancel", name)
    assert "bdra retry" in bdra("fetch", name, "--out", "m.json", status=1).err
    shard = max(place.iterdir())
    shard.rename("away")
    cluster.add_worker()

    bdra("retry", name)

    assert "failed" in bdra("status", name, "--watch", status=1).out
    assert "bdra failures" in bdra("fetch", name, "--out", "m.json", status=1).err
    assert shard.name in bdra("failures", name).out
    Path("away").rename(shard)
    bdra("retry", name)
    assert " done " in bdra("status", name, "--watch").out
    bdra("fetch", name, "--out", "m.json")


def test_cancel_stops_a_fit_whose_client_is_between_two_rounds(cluster, bdra):
    place = Path(write_parts(random_table(1, 900), [300, 600])).resolve()
    client = cluster.start("train", place, "--target", "y", "--method=adrs", "--out", "m.json")
    wait_for(
        lambda: (
            cluster.tasks("waiting") and "no worker" in (cluster.logs / "0-train.log").read_text()
        )
    )
    client.send_signal(signal.SIGSTOP)
    cluster.add_worker()
    wait_for(lambda: {task.state for task in cluster.tasks()} == {"done"})

    bdra("cancel", bdra("status", "--json").json["sweeps"][0]["name"])
    client.send_signal(signal.SIGCONT)

    assert client.wait() == 1
    assert {task.round for task in cluster.tasks()} == {0}


@pytest.mark.parametrize(
    ("flags", "message"), [(["--detach"], "needs a cluster"), ([], "with --out MODEL")]
)
def test_train_needs_a_file_or_a_cluster(bdra, flags, message):
    students().to_csv("t.csv", index=False)
    assert message in bdra("train", "t.csv", "--target", "result", *flags, status=2).err
