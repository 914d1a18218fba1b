"""`bdra run` with real child processes."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.cluster.harness import is_alive
from tests.servers import wait_for
from tests.tables import ADRS_AND_PCA, ANN, model, write_sweep

OUTCOME = ["preprocessor", "model", "config", "iteration", "error", "n_features", "epochs"]


@pytest.mark.slow
def test_one_process_and_two_store_the_same_and_more_repeats_add_to_it(bdra):
    sweep = write_sweep()
    bdra("run", sweep, "--jobs", 1, "--db", "sqlite:///one.db", "--repeats", 9)
    bdra("run", sweep, "--jobs", 2)
    before = bdra("export", "s").csv
    bdra("run", sweep, "--jobs", 2, "--repeats", 9)
    after = bdra("export", "s").csv

    assert len(after) == 18
    assert after[after["iteration"] < 6].reset_index(drop=True).equals(before)  # Times too.
    assert after[OUTCOME].equals(bdra("export", "s", "--db", "sqlite:///one.db").csv[OUTCOME])
    assert bdra("export", "s", "--predictions").out == (
        bdra("export", "s", "--predictions", "--db", "sqlite:///one.db").out
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_stopped_run_leaves_no_process_and_goes_on_at_once(bdra, troubles, stop):
    os.environ["BDRA_LEASE_SECONDS"] = "100000"  # Waiting it out would hang the test.
    gate = Path("gate").resolve()
    gate.touch()
    sweep = write_sweep(ANN + model("troubles.Waits", file=str(gate)))
    command = [sys.executable, "-m", "bdra_scheduler", "run", sweep, "--jobs", "2"]
    # Under nohup, or in a script's background, SIGINT would be inherited as ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as run:
        try:
            wait_for(lambda: len(list(Path().glob("waiting-*"))) == 2)
            children = psutil.Process(run.pid).children()
            assert "already running" in bdra("run", sweep, status=2).err
            run.send_signal(stop)
            assert "Traceback" not in run.communicate()[1]
            assert run.returncode == (130 if stop == signal.SIGINT else -stop)
        finally:
            run.kill()
    wait_for(lambda: not any(map(is_alive, children)))
    before = bdra("export", "s").csv
    assert 0 < len(before) < 12
    assert bdra("report", "s", status=1).out.startswith("Incomplete")

    gate.unlink()
    bdra("run", sweep)

    after = bdra("export", "s").csv
    assert after.groupby("model")["iteration"].apply(list).tolist() == [list(range(6))] * 2
    assert len(after.merge(before)) == len(before)


@pytest.mark.parametrize(
    ("kind", "cause"), [("Raises", "the estimator's own fault"), ("Dies", "killed by signal 9")]
)
@pytest.mark.slow
def test_a_failing_task_stops_nothing_else_and_is_retried(bdra, troubles, kind, cause):
    fault = Path("fault").resolve()
    fault.touch()
    methods = model("majority") + model(f"troubles.{kind}", file=str(fault))
    sweep = write_sweep(methods, resampling="repeats = 1")

    assert len(bdra("run", sweep, "--json", status=1).json["methods"]) == 1
    assert bdra("status", "s", "--json").json["tasks"]["failed"] == 1
    assert cause in bdra("failures", "s").out
    fault.unlink()
    bdra("retry", "s")
    assert len(bdra("export", "s").csv) == 2


@pytest.mark.torch
@pytest.mark.slow
def test_the_processes_of_a_run_share_an_accelerator_and_record_its_back_end(bdra):
    sweep = write_sweep(ADRS_AND_PCA + ANN + model("majority"))
    bdra("run", sweep, "--device", "torch-cpu", "--jobs", 2)
    bdra("run", sweep, "--db", "sqlite:///kernel.db")
    by_torch, by_kernel = (
        bdra("export", "s").csv,
        bdra("export", "s", "--db", "sqlite:///kernel.db").csv,
    )

    assert by_torch.groupby("model")["backend"].unique().map(list).tolist() == [
        ["torch"],
        ["numpy"],
    ]
    assert by_torch["error"].equals(by_kernel["error"])  # After 100 epochs they have not drifted.
