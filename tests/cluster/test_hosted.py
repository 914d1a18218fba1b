"""Servers as they are hosted: PostgreSQL behind a pooler, and Redis over TLS."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest
from kombu.exceptions import OperationalError

from bdra_db import UnavailableError
from bdra_worker.broker import Broker
from tests.cluster.conftest import join, new_cluster
from tests.conftest import require_program
from tests.servers import Redis, free_port, wait_for
from tests.tables import ADRS_AND_PCA, ANN, model, write_sweep

pytestmark = pytest.mark.server
REFUSED = "certificate verify failed"


@contextlib.contextmanager
def redis_over_tls(name="IP:127.0.0.1"):
    """Yields its URL, and one that also trusts its certificate."""
    file = Path("redis.pem").resolve()
    make = [require_program("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048"]
    make += ["-subj", "/CN=test", "-addext", f"subjectAltName={name}"]
    file.write_bytes(
        subprocess.run([*make, "-keyout", "-"], check=True, capture_output=True).stdout
    )
    require_program("redis-server")
    with contextlib.closing(Redis(file)) as server:
        yield server.url, f"{server.url}?ssl_ca_certs={file}"


def test_a_sweep_survives_a_killed_worker_through_a_pooler_and_tls(pooler, gate, bdra, tmp_path):
    with redis_over_tls() as (_, trusted), new_cluster(pooler, tmp_path) as cluster:
        cluster.settings["BDRA_BROKER"] = trusted
        join(cluster).add_reconciler()
        cluster.add_worker("--allow", "troubles")
        bdra("submit", write_sweep(ADRS_AND_PCA + ANN + model("troubles.Waits", file=str(gate))))
        wait_for(lambda: [*Path().glob("waiting-*")])

        cluster.kill_worker()
        gate.unlink()

        assert bdra("status", "s", "--watch", "--json").json["results"] == 24
        assert max(task.attempt for task in cluster.tasks()) > 1
        assert len(bdra("export", "s").csv) == 24
        assert "FAILED" not in bdra("doctor").out


@pytest.mark.parametrize("name", ["IP:127.0.0.1", "DNS:another.invalid"])
def test_a_certificate_of_an_unknown_signer_or_another_name_is_refused(name):
    with redis_over_tls(name) as (url, trusted):
        broker = Broker(trusted if "another" in name else url)
        for use in (broker.ping, lambda: broker.send("q", 1, "a task")):
            with pytest.raises(UnavailableError, match=REFUSED):
                use()
        with pytest.raises(OperationalError, match=REFUSED):
            broker.app.connection_for_read().ensure_connection(max_retries=0)
        with Broker(f"{url}?ssl_cert_reqs=none").app.connection_for_read() as unchecked:
            unchecked.ensure_connection(max_retries=0)


def test_the_worker_the_scheduler_and_flower_each_refuse_a_wrong_certificate(cluster, bdra):
    with redis_over_tls() as (url, _):
        cluster.settings["BDRA_BROKER"] = url
        celery = [sys.executable, "-m", "celery", "--app=bdra_worker.app"]
        join(cluster).start(
            "flower", "--address=127.0.0.1", f"--port={free_port()}", program=celery
        )
        cluster.add_worker(wait=False)
        assert REFUSED in bdra("doctor", status=1).out
        wait_for(lambda: all(REFUSED in log.read_text() for log in cluster.logs.glob("*.log")))
        assert not cluster.live()
