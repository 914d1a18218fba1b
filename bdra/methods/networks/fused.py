"""Train a block of networks in one launch of a Triton kernel, with one program per network.

A program keeps its weights and their momentum in registers through all epochs, and reads only its
rows. Inputs, hidden units and classes are padded with zeros to powers of two. Padding has no
weights and gets no gradient, and a padded row has no share in the loss. The last input and the last
hidden unit are held at 1, so their weights are the biases.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import triton
import triton.language as tl
from numpy.typing import NDArray

from bdra.devices import OnProgress
from bdra.methods.networks.network import Network, Training, TrainingRows, Weights

_NARROWEST = 16
"""The least size of a matrix that the tensor cores multiply."""
_TILE = 16
"""The rows that go forward and backward together."""
_MOST_WEIGHTS = 2048
"""Of both padded layers. Each has a gradient and a step, and more would leave the registers."""
_MOST_ROWS = 16_384
"""One program goes through them in turn, so more are quicker spread over the whole GPU."""
_TILES_PER_LAUNCH = 500_000
"""For one program. A longer training takes several launches, with progress between them."""


class Padded(NamedTuple):
    """The sizes that the kernel is compiled for."""

    inputs: int
    hidden: int
    classes: int

    @classmethod
    def of(cls, training: Training) -> "Padded | None":
        """Return None for a network that is too large for the kernel."""
        hidden, output = training.start
        sizes = hidden.shape[1], output.shape[1], len(output)
        padded = cls(*(max(_NARROWEST, triton.next_power_of_2(size)) for size in sizes))
        fits = padded.weights <= _MOST_WEIGHTS and len(training.problem.inputs) <= _MOST_ROWS
        return padded if fits else None

    @property
    def weights(self) -> int:
        return self.hidden * (self.inputs + self.classes)

    @property
    def constants(self) -> dict[str, int]:
        return {
            "INPUTS": self.inputs,
            "HIDDEN": self.hidden,
            "CLASSES": self.classes,
            "TILE": _TILE,
        }

    @property
    def options(self) -> dict[str, int]:
        """One warp needs no barriers. It has the registers for the smaller shapes only."""
        return {"num_warps": 1 if self.weights <= 768 else 4, "num_stages": 1}


def train(trainings: Sequence[Training], device: str, progress: OnProgress) -> list[Network]:
    """Train networks that have one padded shape. Each has its own rows and parameters."""
    padded = Padded.of(trainings[0])
    assert padded

    def upload(array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(device)

    spans = _spans([each.problem for each in trainings])
    inputs, targets, shares = map(upload, _rows(spans, padded))
    weights = upload(np.stack([_flattened(each.start, padded) for each in trainings]))
    steps = torch.zeros_like(weights)
    bounds = np.array([spans[each.problem] for each in trainings], np.int64)
    limits = np.array([each.epochs for each in trainings], np.int32)
    parameters = [each.parameters for each in trainings]
    exact = np.array([(p.learning_rate, p.momentum, p.min_gradient) for p in parameters])
    with np.errstate(over="ignore"):  # Such a rate diverges on every back end.
        settings = exact.astype(np.float32)
    taken = upload(np.zeros_like(limits))
    # Programs start in this order, so that no long one is left running alone at the end.
    work = limits * (bounds[:, 1] - bounds[:, 0])
    given = [upload(each) for each in (np.argsort(-work), bounds, settings, limits)]

    tiles = int(np.ptp(bounds, axis=1).max()) // _TILE
    per_launch = max(_TILES_PER_LAUNCH // tiles, 1)
    longest = int(limits.max())
    for done in range(0, longest, per_launch):
        until = min(done + per_launch, longest)
        descend[(len(trainings),)](
            inputs,
            targets,
            shares,
            *given,
            weights,
            steps,
            taken,
            until,
            **padded.constants,
            **padded.options,
        )
        if int(taken.max()) < until:
            break
        progress(until / longest)
    trained = zip(trainings, weights.cpu().numpy(), taken.tolist(), strict=True)
    return [
        each.problem.trained(_unflattened(flat, each.start, padded), epochs)
        for each, flat, epochs in trained
    ]


def _spans(problems: Sequence[TrainingRows]) -> dict[TrainingRows, tuple[int, int]]:
    """Lay the distinct problems end to end in whole tiles, and return each one's start and stop."""
    spans = {}
    start = 0
    for problem in dict.fromkeys(problems):
        stop = start + _TILE * math.ceil(len(problem.inputs) / _TILE)
        spans[problem] = start, stop
        start = stop
    return spans


def _rows(spans: dict[TrainingRows, tuple[int, int]], padded: Padded) -> list[NDArray[np.float32]]:
    """Return the inputs, the targets and the shares of all rows."""
    total = max(stop for _, stop in spans.values())
    inputs = np.zeros((total, padded.inputs), np.float32)
    targets = np.zeros((total, padded.classes), np.float32)
    shares = np.zeros(total, np.float32)
    inputs[:, -1] = 1
    for problem, (start, _) in spans.items():
        rows = slice(start, start + len(problem.inputs))
        inputs[rows, : problem.inputs.shape[1]] = problem.inputs
        targets[rows, : problem.class_counts.shape[1]] = problem.targets
        shares[rows] = problem.shares
    return [inputs, targets, shares]


def _layers(flat: NDArray[np.float32], padded: Padded) -> list[NDArray[np.float32]]:
    """Return views of the two layers, with a row per unit as in `Weights`."""
    border = padded.inputs * padded.hidden
    return [flat[:border].reshape(padded.inputs, -1).T, flat[border:].reshape(padded.hidden, -1).T]


def _flattened(start: Weights, padded: Padded) -> NDArray[np.float32]:
    flat = np.zeros(padded.weights, np.float32)
    for layer, given in zip(_layers(flat, padded), start, strict=True):
        units, size = given.shape
        layer[:units, : size - 1] = given[:, :-1]
        layer[:units, -1] = given[:, -1]
    return flat


def _unflattened(flat: NDArray[np.float32], start: Weights, padded: Padded) -> Weights:
    layers = []
    for layer, given in zip(_layers(flat, padded), start, strict=True):
        units, size = given.shape
        layers.append(np.hstack([layer[:units, : size - 1], layer[:units, -1:]]))
    return Weights(*layers)


@triton.jit  # type: ignore[untyped-decorator]
def _tanh(x: tl.tensor) -> tl.tensor:
    return 1 - 2 / (1 + tl.exp(2 * x))


@triton.jit  # type: ignore[untyped-decorator]
def _product(left: tl.tensor, right: tl.tensor) -> tl.tensor:
    """Three passes of the tensor cores keep float32's accuracy, where one keeps only 10 bits."""
    return tl.dot(left, right, input_precision="tf32x3")


@triton.jit(do_not_specialize=["until"])  # type: ignore[untyped-decorator]
def descend(
    inputs: tl.tensor,
    targets: tl.tensor,
    shares: tl.tensor,
    order: tl.tensor,
    bounds: tl.tensor,
    settings: tl.tensor,
    limits: tl.tensor,
    weights: tl.tensor,
    steps: tl.tensor,
    taken: tl.tensor,
    until: tl.tensor,
    INPUTS: tl.constexpr,
    HIDDEN: tl.constexpr,
    CLASSES: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    """Take a network from the epochs that it has ``taken`` to ``until``, or to its own stop."""
    network = tl.load(order + tl.program_id(0))
    start = tl.load(bounds + 2 * network)
    n_rows = (tl.load(bounds + 2 * network + 1) - start).to(tl.int32)
    inputs += start * INPUTS
    targets += start * CLASSES
    shares += start
    learning_rate = tl.load(settings + 3 * network)
    momentum = tl.load(settings + 3 * network + 1)
    min_gradient = tl.load(settings + 3 * network + 2)
    epoch = tl.load(taken + network)
    last = tl.minimum(tl.load(limits + network), until)

    each_input = tl.arange(0, INPUTS)
    each_unit = tl.arange(0, HIDDEN)
    each_class = tl.arange(0, CLASSES)
    own = network * (HIDDEN * (INPUTS + CLASSES))
    first_at = own + each_input[:, None] * HIDDEN + each_unit[None, :]
    second_at = own + INPUTS * HIDDEN + each_unit[:, None] * CLASSES + each_class[None, :]
    first = tl.load(weights + first_at)
    second = tl.load(weights + second_at)
    first_step = tl.load(steps + first_at)
    second_step = tl.load(steps + second_at)

    while epoch < last:
        first_descent = tl.zeros_like(first)
        second_descent = tl.zeros_like(second)
        top = 0
        while top < n_rows:
            rows = (top + tl.arange(0, TILE))[:, None]
            given = tl.load(inputs + rows * INPUTS + each_input[None, :])
            wanted = tl.load(targets + rows * CLASSES + each_class[None, :])
            hidden = _tanh(_product(given, first))
            hidden = tl.where(each_unit[None, :] == HIDDEN - 1, 1.0, hidden)
            outputs = _tanh(_product(hidden, second))
            output_errors = (wanted - outputs) * tl.load(shares + rows) * (1 - outputs * outputs)
            hidden_errors = _product(output_errors, tl.trans(second)) * (1 - hidden * hidden)
            first_descent += _product(tl.trans(given), hidden_errors)
            second_descent += _product(tl.trans(hidden), output_errors)
            top += TILE

        squares = tl.sum(first_descent * first_descent) + tl.sum(second_descent * second_descent)
        if tl.sqrt(squares) < min_gradient:
            last = epoch
        else:
            rate = tl.where(epoch == 0, learning_rate, (1 - momentum) * learning_rate)
            first_step = momentum * first_step + rate * first_descent
            second_step = momentum * second_step + rate * second_descent
            first += first_step
            second += second_step
            epoch += 1

    tl.store(weights + first_at, first)
    tl.store(weights + second_at, second)
    tl.store(steps + first_at, first_step)
    tl.store(steps + second_at, second_step)
    tl.store(taken + network, epoch)
