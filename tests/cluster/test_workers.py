import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from bdra_db import workers
from bdra_scheduler import compare, evaluate, train
from tests.servers import PASSWORD, free_port, wait_for
from tests.tables import ADRS_AND_PCA, ANN, model, students, write_sweep


def test_tasks_that_raise_hang_or_kill_fail_alone_and_are_retried(cluster, gate, bdra):
    cluster.add_worker(
        "--allow", "troubles", "--task-seconds", 6, jobs=2
    )  # Loading an estimator takes 3.
    kinds = (model(f"troubles.{kind}", file=str(gate)) for kind in ("Raises", "Waits", "Dies"))
    sweep = write_sweep(model("majority") + "".join(kinds), resampling="repeats = 1")

    bdra("run", sweep, "--lease-seconds", 30, status=1)

    found = bdra("status", "s", "--json").json
    assert (found["results"], found["expected"], found["tasks"]["failed"]) == (1, 4, 3)
    assert [task.attempt for task in cluster.tasks("failed")] == [3, 3, 3]
    causes = bdra("failures", "s").out
    assert all(text in causes for text in ("own fault", "time limit of 6 s", "SIGKILL")), causes
    gate.unlink()
    bdra("retry", "s")
    bdra("status", "s", "--watch")
    assert len(bdra("export", "s").csv) == 4


def test_a_task_waits_for_a_worker_that_can_take_it_and_status_says_why(cluster, bdra):
    Path("mine.py").write_text("from troubles import Nearest\nclass Mine(Nearest): pass\n")
    (cluster.logs / "mine.py").write_text(Path("mine.py").read_text() + "# another version\n")
    sweep = write_sweep(model("majority") + model("mine.Mine") + model("troubles.Nearest"))
    assert "no worker is listening" in bdra("submit", sweep).err

    cluster.add_worker("--allow", "mine")
    wait_for(lambda: bdra("status", "s", "--json").json["results"] == 6)
    said = bdra("status", "s").out
    assert "of mine package, and the task needs source" in said
    assert "not started with --allow troubles" in said

    cluster.add_worker("--allow", "mine", "--allow", "troubles")
    wait_for(lambda: bdra("status", "s", "--json").json["results"] == 12)
    assert {task.attempt for task in cluster.tasks() if "Mine" in task.label} == {0}


def test_sigterm_hands_back_what_cannot_finish_and_a_small_sweep_is_not_kept_waiting(
    cluster, gate, bdra
):
    worker = cluster.add_worker("--allow", "troubles")
    bdra(
        "submit", write_sweep(model("troubles.Waits", file=str(gate)), resampling="repeats = 2000")
    )
    wait_for(lambda: list(Path().glob("waiting-*")))

    cluster.stop_worker(worker, signal.SIGTERM)

    assert (worker.returncode, cluster.live(), cluster.tasks("running")) == (0, [], [])
    assert not any(task.failures for task in cluster.tasks())

    bdra("submit", write_sweep(model("majority"), name="small", resampling="repeats = 1"))
    gate.unlink()
    cluster.add_worker("--allow", "troubles")
    wait_for(lambda: bdra("status", "small", "--json").json["results"])
    bdra("cancel", "s")
    done = sorted(cluster.tasks("done"), key=lambda task: task.deadline)
    assert (
        [task.label.startswith("small") for task in done].index(True)
        <= 4
        < len(cluster.tasks()) / 10
    )


def test_two_broken_workers_fail_no_task(cluster, gate, bdra):
    for settings in ({"BROKEN_MACHINE": "1"}, {"BROKEN_MACHINE": "1"}, {}):
        cluster.add_worker("--allow", "troubles", "--lease-seconds", 30, wait=False, **settings)
    wait_for(lambda: len(cluster.live()) == 3)
    sweep = write_sweep(model("troubles.Unportable", file=str(gate)), resampling="repeats = 16")
    bdra("run", sweep)
    assert max(task.failures for task in cluster.tasks()) in (1, 2)


def test_a_failed_task_is_not_left_to_a_worker_that_cannot_reach_the_broker(cluster, gate, bdra):
    cluster.add_worker("--allow", "troubles")
    workers.announce(cluster.db, replace(cluster.live()[0], name="cut-off"), lease=1000)
    sweep = write_sweep(model("troubles.Raises", file=str(gate)), resampling="repeats = 1")
    bdra("submit", sweep)
    wait_for(lambda: cluster.tasks("failed"), seconds=30)
    assert [task.attempt for task in cluster.tasks()] == [3]


def test_a_worker_whose_code_was_edited_under_it_stops(cluster, gate, bdra):
    source = "from troubles import Dies\nclass Edited(Dies): pass\n"
    for folder in (Path(), cluster.logs):
        (folder / "edited.py").write_text(source)
    worker = cluster.add_worker("--allow", "edited")
    bdra("run", write_sweep(model("majority"), name="warm", resampling="repeats = 1"))
    (cluster.logs / "edited.py").write_text(source + "# edited\n")
    bdra("submit", write_sweep(model("edited.Edited", file=str(gate)), resampling="repeats = 1"))
    wait_for(lambda: worker.poll() is not None)
    assert "no worker is listening" in bdra("status", "s").out


def test_sigterm_to_all_of_a_workers_processes_costs_no_attempt(cluster, gate, bdra):
    worker = cluster.add_worker("--allow", "troubles")
    bdra("submit", write_sweep(model("troubles.Waits", file=str(gate))))
    wait_for(lambda: list(Path().glob("waiting-*")))
    os.killpg(worker.pid, signal.SIGTERM)
    worker.wait()
    assert not any(task.failures or task.state == "running" for task in cluster.tasks())


def test_networks_go_to_an_accelerator_and_nothing_waits_for_one_that_left(cluster, bdra):
    cluster.add_worker(wait=False)
    accelerator = cluster.add_worker("--device", "torch-cpu", wait=False)
    wait_for(lambda: len(cluster.live()) == 2)
    bdra("run", write_sweep(ADRS_AND_PCA + ANN + model("adrs")), "--repeats", 1)
    backends = bdra("export", "s").csv.groupby("model")["backend"].unique().map(list).to_dict()
    assert backends == {"ann": ["torch"], "adrs": ["numpy"]}

    cluster.stop_worker(accelerator)
    bdra("run", "s.toml", "--repeats", 3)
    assert set(bdra("export", "s").csv.query("iteration > 0 and model == 'ann'").backend) == {
        "kernel"
    }


@pytest.mark.libraries
def test_evaluate_and_train_give_on_workers_what_they_give_here(cluster, bdra):
    cluster.add_worker()
    students(80).to_csv("t.csv", index=False)
    Path("parts").mkdir()
    for part in range(4):
        students(80)[20 * part : 20 * part + 20].to_parquet(f"parts/{part}.parquet")

    def outputs():
        table = "--target", "result", "--json"
        found = [bdra("evaluate", "t.csv", *table).json]
        for source in ("t.csv", "parts"):
            found += [
                bdra("train", source, *table, "--out", "m.json").json,
                Path("m.json").read_text(),
            ]
        return found

    on_workers = outputs()
    kinds = {task.kind for task in cluster.tasks("done")}
    del os.environ["BDRA_BROKER"], os.environ["BDRA_DB"]
    assert on_workers == outputs()
    assert kinds == {"sweep", "train", "shards"}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_python_calls_use_the_cluster(cluster):
    cluster.add_worker()
    table = students(60)

    def outputs():
        raced = compare(table, "result", budget=10)
        assert raced.curve["splits"].nunique() > 1
        errors = raced.recommended, raced.curve.to_dict()
        return errors, evaluate(table, "result").to_dict(), train(table, "result").to_json()

    on_workers = outputs()
    assert len({task.job_id for task in cluster.tasks("done")}) == 3
    assert {task.worker.partition("/")[0] for task in cluster.tasks()} == {cluster.live()[0].name}
    del os.environ["BDRA_BROKER"], os.environ["BDRA_DB"]
    assert on_workers == outputs()


def test_doctor_names_each_fault_with_its_fix_and_no_password(cluster, bdra):
    def failed(*flags):
        done = bdra("doctor", *flags, status=1)
        assert PASSWORD not in done.out + done.err
        return "\n".join(line for line in done.out.splitlines() if line.startswith("FAILED"))

    nowhere = f"{PASSWORD}@127.0.0.1:{free_port()}"
    assert "Start one with `bdra worker`" in failed()
    assert "Run `bdra migrate`" in failed("--db", cluster.postgres.new_database())
    assert "mend BDRA_DB" in failed("--db", f"postgresql://bdra:{nowhere}/bdra")
    assert "mend BDRA_BROKER" in failed("--broker", f"redis://:{nowhere}/0")
    assert "write / as %2F" in failed("--broker", f"redis://:a/{nowhere}/0")
    assert "use --device cpu" in failed("--device", "cuda:99")
    cluster.add_worker()
    assert "1 process, cpu" in bdra("doctor").out


@pytest.mark.parametrize("command", [["worker"], ["reconcile"], ["submit", "demo"]])
def test_the_clusters_commands_ask_for_a_broker(bdra, command):
    assert "BDRA_BROKER" in bdra(*command, status=2).err
