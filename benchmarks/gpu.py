"""Networks per second on a device, beside torch's own vmap there and the kernel on one core.

It needs only the library. Give it torch-cpu and a small block to try it without a GPU.
"""

import sys
from functools import partial

import numpy as np
import torch

from bdra.devices import Device
from bdra.methods.networks import batched, kernel, self_check
from bdra.methods.networks.network import ANNParameters, TrainingRows
from benchmarks.measuring import fastest, print_table

SHAPES = [(135, 4, 3), (691, 8, 2), (1336, 8, 10), (316, 34, 2)]
PARAMETERS = ANNParameters(min_gradient=0)


def by_vmap(jobs, device):
    def loss(layers, activations, targets):
        for layer in layers:
            activations = torch.tanh(layer[:, :-1] @ activations + layer[:, -1:])
        return ((activations - targets) ** 2).mean()

    def stack(arrays):
        return torch.tensor(np.stack(arrays), dtype=torch.float32, device=device.for_torch)

    layers = [stack([job.start[layer] for job in jobs]) for layer in range(2)]
    inputs, targets = (
        stack([getattr(job.problem, name).T for job in jobs]) for name in ("inputs", "targets")
    )
    gradient, steps = torch.vmap(torch.func.grad(loss)), [torch.zeros_like(w) for w in layers]
    rate = (1 - PARAMETERS.momentum) * PARAMETERS.learning_rate
    for _ in range(PARAMETERS.epochs):
        for layer, step, slope in zip(
            layers, steps, gradient(layers, inputs, targets), strict=True
        ):
            layer += step.mul_(PARAMETERS.momentum).sub_(slope, alpha=rate)
    return layers[0].cpu()


def main(name="cuda", block="720"):
    device, random, rows = Device(name), np.random.default_rng(0), []
    self_check.check(device)
    for n_rows, n_inputs, n_classes in SHAPES:
        problem = TrainingRows.of(
            random.normal(size=(n_rows, n_inputs)), np.arange(n_rows) % n_classes
        )
        starts = (problem.initial_weights(PARAMETERS.hidden, seed) for seed in range(int(block)))
        jobs = [batched.Training(problem, start, PARAMETERS) for start in starts]
        calls = [partial(batched.train, jobs, device), partial(by_vmap, jobs, device)]
        ours, vmap, one = fastest([*calls, partial(kernel.train, *jobs[0])], 2)
        rates = len(jobs) / ours, len(jobs) / vmap, 1 / one
        rows.append([f"{n_rows}, {n_inputs}, {n_classes}", *(f"{rate:,.1f}" for rate in rates)])
    print_table(["Rows, inputs, classes", f"bdra on {name}", "torch.vmap", "One CPU core"], rows)


main(*sys.argv[1:])
