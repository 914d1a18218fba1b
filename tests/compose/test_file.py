"""What can be told from docker-compose.yml with no engine."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.conftest import require_program
from tests.servers import ROOT


def resolve(*profiles):
    """The file as Compose itself reads it."""
    flags = [flag for profile in profiles for flag in ("--profile", profile)]
    command = [require_program("docker-compose"), *flags, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT))["services"]


def test_the_file_is_valid_scales_and_opens_no_port_to_the_network():
    services = resolve("gpu", "cli")
    assert set(resolve()) == set(services) - {"gpu-check", "gpu-worker", "cli"}
    for service in services.values():
        assert service["command"]
        assert "container_name" not in service
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
        if build := service.get("build"):
            assert Path(build["context"], build["dockerfile"]) == ROOT / "worker/Dockerfile"
    assert services["gpu-worker"]["deploy"]["resources"]["reservations"]["devices"]


def test_the_images_have_the_cpu_build_of_torch_and_the_gpus_that_is_chosen():
    os.environ["BDRA_GPU_TORCH_INDEX"] = "chosen"
    services = resolve("gpu")
    assert services["worker"]["build"]["args"]["TORCH_INDEX"].endswith("/cpu")
    assert services["gpu-worker"]["build"]["args"]["TORCH_INDEX"] == "chosen"


def test_a_gpu_worker_starts_only_after_a_check_that_runs_once_and_can_fail():
    services = resolve("gpu")
    check, worker = services["gpu-check"], services["gpu-worker"]
    assert worker["depends_on"]["gpu-check"]["condition"] == "service_completed_successfully"
    assert "restart" not in check
    assert (check["build"], check["deploy"]) == (worker["build"], worker["deploy"])
    command = [sys.executable, *check["command"][1:-1]]
    assert subprocess.run([*command, "cpu"]).returncode == 0
    assert "must be cpu" in subprocess.run([*command, "x"], capture_output=True, text=True).stderr


def test_flower_takes_the_workers_settings():
    assert "--app=bdra_worker.app" in resolve()["flower"]["command"]
