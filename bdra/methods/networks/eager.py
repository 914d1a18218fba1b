"""Train a block of networks with torch's own operations, some 25 launches for each epoch.

It takes the networks that the fused kernel cannot. They are padded with zeros to one shape. A
padded row has no share in the loss, and a padded input or output has no weights and gets no
gradient, so padding changes no result.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from bdra.devices import OnProgress
from bdra.methods.networks.network import Network, Training, Weights

_EPOCHS_PER_CHECK = 500
"""Checking whether every network has stopped makes the host wait for the device."""


def train(trainings: Sequence[Training], device: str, progress: OnProgress) -> list[Network]:
    """Train networks that have one number of hidden units."""

    def stack(arrays: Sequence[NDArray[Any]]) -> torch.Tensor:
        block = np.zeros((len(arrays), *np.max([array.shape for array in arrays], 0)), np.float32)
        for padded, array in zip(block, arrays, strict=True):
            padded[: array.shape[0], : array.shape[1]] = array
        return torch.from_numpy(block).to(device)

    problems, starts, _ = zip(*trainings, strict=True)
    # The first layer's bias goes first, so that padding the inputs does not move it.
    first = stack([np.roll(start.hidden, 1, axis=1) for start in starts])
    second = stack([start.output for start in starts])
    epochs = _descend(
        stack([np.c_[np.ones(len(each.inputs)), each.inputs].T for each in problems]),
        stack([each.targets.T for each in problems]),
        stack([each.shares[None] for each in problems]),
        (first, second),
        trainings,
        progress,
    )
    trained = zip(problems, starts, first.cpu().numpy(), second.cpu().numpy(), epochs, strict=True)
    networks = []
    for problem, start, hidden, output, taken in trained:
        bias_last = np.roll(hidden[:, : start.hidden.shape[1]], -1, 1)
        networks.append(problem.trained(Weights(bias_last, output[: len(start.output)]), taken))
    return networks


def _descend(
    inputs: torch.Tensor,
    targets: torch.Tensor,
    shares: torch.Tensor,
    layers: tuple[torch.Tensor, torch.Tensor],
    trainings: Sequence[Training],
    progress: OnProgress,
) -> list[int]:
    """Change ``layers`` in place, and return each network's steps. Rows lie along the last axis."""

    def per_network(name: str, dtype: torch.dtype) -> torch.Tensor:
        values = torch.tensor(list(map(attrgetter(name), trainings)), dtype=torch.float64)
        return values.to(inputs.device, dtype).view(-1, 1, 1)

    rate = per_network("parameters.learning_rate", torch.float32)
    momentum = per_network("parameters.momentum", torch.float32)
    flat = per_network("parameters.min_gradient", torch.float64)
    limit = per_network("epochs", torch.int64)
    later_rate = (1 - momentum) * rate
    taken = torch.zeros_like(limit)
    going = limit > 0
    steps = [torch.zeros_like(layer) for layer in layers]
    longest = max(each.epochs for each in trainings)
    for epoch in range(longest):
        descent = _descent(inputs, targets, shares, *layers)
        norm = torch.cat([part.flatten(1) for part in descent], 1).double().norm(dim=1)
        going &= ~(norm.view(-1, 1, 1) < flat) & (taken < limit)
        taken += going
        for layer, step, part in zip(layers, steps, descent, strict=True):
            step.mul_(momentum).addcmul_(later_rate if epoch else rate, part)
            layer += step.where(going, 0.0)
        if (epoch + 1) % _EPOCHS_PER_CHECK == 0:
            if not going.any():
                break
            progress(epoch / longest)
    return taken.flatten().tolist()


def _descent(
    inputs: torch.Tensor,
    targets: torch.Tensor,
    shares: torch.Tensor,
    first: torch.Tensor,
    second: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return minus the loss's gradient by each layer."""
    weights = second[..., :-1]
    biases = second[..., -1:]
    tanh_backward = torch.ops.aten.tanh_backward  # error * (1 - output^2), in one pass
    hidden = torch.bmm(first, inputs).tanh_()
    outputs = torch.baddbmm(biases, weights, hidden).tanh_()
    output_errors = tanh_backward((targets - outputs).mul_(shares), outputs)
    hidden_errors = tanh_backward(torch.bmm(weights.mT, output_errors), hidden)
    by_weight = torch.bmm(output_errors, hidden.mT)
    by_bias = output_errors.sum(2, keepdim=True)
    return torch.bmm(hidden_errors, inputs.mT), torch.cat([by_weight, by_bias], 2)
