"""Cancelling, deleting and interrupting, where others share the cluster."""

import os
import pty
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.cluster.harness import BDRA
from tests.servers import wait_for
from tests.tables import model, write_sweep


def test_a_cancelled_task_frees_its_worker_though_it_never_ends(cluster, gate, bdra):
    cluster.add_worker("--allow", "troubles")
    bdra("submit", write_sweep(model("troubles.Waits", file=str(gate))))
    wait_for(lambda: list(Path().glob("waiting-*")))
    bdra("cancel", "s")
    bdra("run", write_sweep(model("majority"), name="next"))
    assert not any(task.failures for task in cluster.tasks())


@pytest.mark.parametrize("command", [["run", "s.toml"], ["status", "s", "--watch"]])
@pytest.mark.parametrize("event", ["delete", "interrupt"])
def test_a_waiting_client_says_what_became_of_the_work(cluster, bdra, command, event):
    bdra("submit", write_sweep(model("majority")))
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": heed}
    with subprocess.Popen([*BDRA, *command], **options) as client:
        next(line for line in client.stderr if "no worker is listening" in line)
        if event == "delete":
            bdra("delete", "s")
        else:
            client.send_signal(signal.SIGINT)
        said = client.stderr.read()
    going_on = "To stop it: bdra cancel s" if command[0] == "run" else "and not the work"
    status, text = (1, "'s' was deleted while it ran") if event == "delete" else (130, going_on)
    assert (client.returncode, text in said) == (status, True), said


@pytest.mark.parametrize("verb", ["cancel", "delete"])
def test_someone_elses_sweep_is_asked_about_and_a_script_is_warned(cluster, bdra, verb):
    def waiting():
        return bool(cluster.tasks("waiting"))

    def on_terminal(answer):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        subprocess.run([*BDRA, verb, "s"], stdin=theirs, stderr=theirs, check=False)
        shown = os.read(ours, 1000).decode()
        for end in (ours, theirs):
            os.close(end)
        return shown

    def submit():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("BDRA_OWNER", "finance")
            bdra("submit", write_sweep(model("majority")))

    submit()
    assert "belongs to finance" in on_terminal(b"\n")
    assert waiting()
    on_terminal(b"y\n")
    assert not waiting()
    submit()
    assert "Warning: 's' belongs to finance" in bdra(verb, "s").err
    assert not waiting()
