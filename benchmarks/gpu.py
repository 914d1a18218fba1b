"""Networks per second on a GPU, beside JAX there, the eager path and one CPU core. Then the grid.

Give it torch-cpu and a small block to try it without a GPU.
"""

import os

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # It shares the GPU with torch.

import json
import statistics
import sys
import tempfile
from functools import partial

import jax
import numpy as np

from bdra.devices import Device
from bdra.methods.networks import accelerator, eager, kernel, self_check
from bdra.methods.networks.network import ANNParameters, Training, TrainingRows
from benchmarks.jax_networks import EPOCHS, HIDDEN, MOMENTUM, RATE, SHAPES, best_jax, table
from benchmarks.measuring import BDRA, fastest, print_table, run

PARAMETERS = ANNParameters(
    hidden=HIDDEN, epochs=EPOCHS, learning_rate=RATE, momentum=MOMENTUM, min_gradient=0
)


def rates(shape, device, block, random):
    """Every network has rows of its own, as JAX's have. Our times include the copies."""
    x, y = table(shape, random)
    problems = [TrainingRows.of(x.astype(float), y) for _ in range(block)]
    jobs = [Training(p, p.initial_weights(HIDDEN, k), PARAMETERS) for k, p in enumerate(problems)]
    with jax.default_matmul_precision("highest"):  # Its default on a GPU keeps only 10 bits.
        _, by_jax = best_jax(x, y, random, [block])
        calls = {
            "bdra": partial(accelerator.train, jobs, device),
            "JAX": by_jax,
            "Eager": partial(eager.train, jobs, device.for_torch, lambda _: None),
            "One CPU core": partial(kernel.train, *jobs[0]),
        }
        seconds = dict(zip(calls, fastest([*calls.values()], 2), strict=True))
    return {way: (1 if way == "One CPU core" else block) / seconds[way] for way in calls}


def main(name="cuda", block="2048", repeats="180"):
    device = Device(name)
    self_check.check(device)
    if device.kind == "cuda" and jax.default_backend() != "gpu":
        sys.exit("JAX finds no GPU. Install its CUDA build.")
    print(f"{jax.devices()[0].device_kind}. Fused kernel: {accelerator.has_fused_kernel(device)}.")
    random = np.random.default_rng(0)
    found = [rates(shape, device, int(block), random) for shape in SHAPES]
    rows = [
        [", ".join(map(str, shape)), *(f"{rate:,.1f}" for rate in each.values())]
        for shape, each in zip(SHAPES, found, strict=True)
    ]
    leads = [statistics.geometric_mean(r[way] / r["JAX"] for r in found) for way in found[0]]
    print_table(
        ["Networks per second, by rows, inputs and classes", *found[0]],
        [*rows, ["Times as fast as JAX (geometric mean)", *(f"**{x:.2f}**" for x in leads)]],
    )
    for state in ("with its compiling", "again"):
        with tempfile.TemporaryDirectory() as folder:
            flags = "--device", name, "--repeats", repeats, "--json"
            done = run([*BDRA, "run", "paper", *flags], cwd=folder)
        results = json.loads(done.output)["results"]
        print(f"The paper's grid, {state}: {results:,} results in {done.seconds:.1f} s.")


main(*sys.argv[1:])
