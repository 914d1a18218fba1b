"""The Triton kernel: under Triton's interpreter, compiled for two kinds of GPU, and on one."""

import importlib.util
import multiprocessing
import os
import re
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from bdra.devices import Device
from bdra.methods.networks import self_check
from tests.conftest import require
from tests.library.methods.networks.reference import assert_as_by_kernel, job, rows

pytestmark = [pytest.mark.torch, pytest.mark.slow]


@pytest.fixture(scope="module", autouse=True)
def _triton():
    require(importlib.util.find_spec("triton"), "Triton, which comes with torch's CUDA build")


@pytest.fixture(scope="module", params=["interpreter", "cuda"])
def run(request):
    """Call a function with a device that has the kernel."""
    if request.param == "cuda":
        import torch

        if not torch.cuda.is_available():
            pytest.skip("there is no GPU")
        yield lambda function, *arguments: function(Device("cuda"), *arguments)
        return
    # Triton reads the setting when it is first imported.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, initializer=_interpret) as pool:
        yield lambda function, *rest: pool.submit(function, Device("torch-cpu"), *rest).result()


def _interpret():
    os.environ["TRITON_INTERPRET"] = "1"
    np.seterr(all="ignore")


def train(device, jobs, tiles_per_launch=10**6):
    """Return the networks, each launch's number of programs, and the progress that was told."""
    from bdra.methods.networks import accelerator, fused

    launches, told, kernel = [], [], fused.descend

    class Counted:
        def __getitem__(self, grid):
            launches.append(grid[0])
            return kernel[grid]

    with mock.patch.multiple(fused, descend=Counted(), _TILES_PER_LAUNCH=tiles_per_launch):
        return accelerator.train(jobs, device, told.append), launches, told


def test_one_launch_trains_ragged_networks_that_stop_early_or_diverge(run):
    shared = job(*rows(33, 4, 3), epochs=10)
    jobs = [
        shared,
        shared._replace(parameters=shared.parameters.model_copy(update={"momentum": 0.6})),
        job(*rows(5, 15, 2), learning_rate=0.9, epochs=7),
        job(*rows(48, 8, 16), hidden=15, epochs=4),
        job(*rows(16, 3, 2), hidden=3, epochs=500, min_gradient=0.1),
        job(*rows(17, 3, 2), learning_rate=1e300, epochs=4),
        job(np.ones((10, 2)), np.arange(10) % 2),
    ]
    networks, launches, _ = run(train, jobs)

    assert launches == [7]
    assert_as_by_kernel(jobs, networks)
    assert 2 < networks[4].epochs < 500
    assert [network.diverged for network in networks] == [False] * 5 + [True, False]
    assert networks[6].epochs == 0


def test_each_padded_shape_has_a_launch_and_a_large_network_has_none(run):
    jobs = [
        job(*rows(20, 16, 2), epochs=3),
        job(*rows(20, 200, 2), epochs=3),
        job(*rows(20, 4, 17), hidden=16, epochs=3),
        job(*rows(30, 31, 3), epochs=3),
    ]
    networks, launches, _ = run(train, jobs)
    assert launches == [2, 1]
    assert_as_by_kernel(jobs, networks)


def test_a_long_training_goes_on_from_launch_to_launch_and_tells_its_progress(run):
    jobs = [
        job(*rows(20, 4, 3), epochs=8, momentum=0.6),
        job(*rows(9, 2, 2), epochs=4),
        job(*rows(9, 2, 2), epochs=8, min_gradient=10),
    ]
    networks, launches, told = run(train, jobs, 6)
    assert (launches, told) == ([3, 3, 3], [3 / 8, 6 / 8, 1])
    assert_as_by_kernel(jobs, networks)


def gaps_of_the_check(device):
    from bdra.methods.networks import fused

    train = fused.train

    def too_fast(jobs, **rest):
        faster = jobs[0].parameters.model_copy(update={"learning_rate": 0.505})
        return train([each._replace(parameters=faster) for each in jobs], **rest)

    with mock.patch.object(fused, "train", too_fast):
        wrong = self_check.disagreement(device)
    return self_check.disagreement(device), wrong


def test_the_check_of_a_device_covers_the_kernel(run):
    right, wrong = run(gaps_of_the_check)
    assert right < self_check.TOLERANCE < wrong


@pytest.mark.parametrize("capability", [80, 90])
@pytest.mark.parametrize(("inputs", "most_bytes_spilled"), [(16, 0), (64, 64)])
def test_it_compiles_for_the_tensor_cores_and_fits_their_registers(
    capability, inputs, most_bytes_spilled, monkeypatch
):
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    from bdra.methods.networks import fused

    monkeypatch.setenv("TRITON_CACHE_DIR", "triton")
    padded = fused.Padded(inputs, 16, 16)
    types = {"order": "*i64", "bounds": "*i64", "limits": "*i32", "taken": "*i32", "until": "i32"}
    types |= dict.fromkeys(padded.constants, "constexpr")
    signature = {name: types.get(name, "*fp32") for name in fused.descend.arg_names}
    pointers = [place for place, kind in enumerate(signature.values()) if "*" in kind]
    aligned = {(place,): [["tt.divisibility", 16]] for place in pointers}
    source = ASTSource(fused.descend, signature, padded.constants, aligned)
    code = triton.compile(source, GPUTarget("cuda", capability, 32), padded.options).asm

    assert f".target sm_{capability}" in code["ptx"]
    assert re.search(r"mma\.\S*tf32", code["ptx"])
    Path("kernel.cubin").write_bytes(code["cubin"])
    command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", "kernel.cubin"]
    spilled = re.search(r"STACK:(\d+)", subprocess.check_output(command, text=True))[1]
    assert int(spilled) <= most_bytes_spilled
