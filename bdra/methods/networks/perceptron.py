"""The network of Hoffman and Silver: ReLU layers, softmax cross-entropy, Adam and minibatches.

The trials of one configuration train as one stack of networks, so a step's launches serve them all.
The initial weights and the order of rows come from the host and each trial's own seed, so a trial
learns the same alone or in a stack, and on every device.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from bdra.devices import Device, OnProgress
from bdra.methods.networks.network import PerceptronTraining, TrainedPerceptron

_ROWS_AT_ONCE = 8192


def train(
    trainings: Sequence[PerceptronTraining], device: Device, progress: OnProgress
) -> list[TrainedPerceptron]:
    """Train together those that take the same steps, and return all in order."""
    stacks = defaultdict(list)
    for place, each in enumerate(trainings):
        stacks[each.settings, len(each.rows), each.labels.max()].append(place)
    trained: dict[int, TrainedPerceptron] = {}
    for places in stacks.values():
        stack = Stack([trainings[place] for place in places], device.for_torch)
        for share in stack.epochs():
            progress((len(trained) + share * len(places)) / len(trainings))
        trained.update(zip(places, stack.trained(), strict=True))
    return [trained[place] for place in range(len(trainings))]


class Stack:
    """Networks of one configuration, along the first axis of every tensor.

    PCA may give trials different numbers of inputs. Those that a trial lacks are 0, and so are
    their weights and their gradients.
    """

    def __init__(self, trainings: Sequence[PerceptronTraining], device: str) -> None:
        self._trainings = trainings
        self._device = device
        self._settings = trainings[0].settings
        self._randoms = [torch.Generator().manual_seed(each.seed) for each in trainings]
        self._rows = self._stacked([each.rows for each in trainings])
        self._labels = self._stacked([each.labels for each in trainings])
        ones = np.ones(len(trainings[0].rows))
        weights = [ones if each.weights is None else each.weights for each in trainings]
        self._weights = self._stacked([each.astype(np.float32) for each in weights])
        self._test_rows = self._stacked([each.test_rows for each in trainings])
        self._test_labels = self._stacked([each.test_labels for each in trainings], padding=-1)
        starts = zip(*map(self._initial_weights, trainings, self._randoms), strict=True)
        self._parameters = [self._stacked(each).requires_grad_() for each in starts]
        self._adam = torch.optim.Adam(self._parameters, self._settings.learning_rate, fused=True)
        self._history: list[NDArray[Any]] = []

    def epochs(self) -> Iterator[float]:
        """Train until all epochs are done or every network has diverged. Yield the share done."""
        order = self._shuffled()
        diverged = np.zeros(len(self._trainings), bool)
        for epoch in range(1, self._settings.epochs + 1):
            figures = torch.stack([self._train_epoch(order.to(self._device)), self._count_right()])
            order = self._shuffled()  # The device is still at work.
            self._history.append(figures.cpu().numpy())  # The epoch's one wait for it.
            diverged |= ~np.isfinite(self._history[-1]).all(axis=0)
            if diverged.all():
                return
            yield epoch / self._settings.epochs

    def trained(self) -> Iterator[TrainedPerceptron]:
        values = [each.detach().cpu().numpy() for each in self._parameters]
        history = np.array(self._history, np.float64)
        for k, training in enumerate(self._trainings):
            weights = [each[k] for each in values[::2]]
            weights[0] = weights[0][:, : training.rows.shape[1]]
            layers = [np.c_[w, b[k].T] for w, b in zip(weights, values[1::2], strict=True)]
            failed = np.flatnonzero(~np.isfinite(history[..., k]).all(axis=1))
            loss, right = history[: failed[0] + 1 if len(failed) else None, :, k].T
            accuracy = right / len(training.test_labels)
            yield TrainedPerceptron(layers, loss.tolist(), accuracy.tolist(), len(failed) > 0)

    def _train_epoch(self, order: torch.Tensor) -> torch.Tensor:
        """Make one pass over the rows, and return each network's mean loss on the way."""
        rows = self._rows.flatten(0, 1)
        labels = self._labels.flatten()[order]
        weights = self._weights.flatten()[order]
        total = torch.zeros(len(order), device=self._device)
        with _flushing_denormals():
            for start in range(0, order.shape[1], self._settings.batch_size):
                part = slice(start, start + self._settings.batch_size)
                places = order[:, part]
                batch = rows.index_select(0, places.flatten()).view(*places.shape, -1)
                outputs = self._outputs(batch).flatten(0, 1)
                losses = cross_entropy(outputs, labels[:, part].flatten(), reduction="none")
                sums = (losses.view_as(places) * weights[:, part]).sum(dim=1)
                self._adam.zero_grad()
                (sums.sum() / places.shape[1]).backward()  # type: ignore[no-untyped-call]
                self._adam.step()
                total += sums.detach()
        return total / order.shape[1]

    def _count_right(self) -> torch.Tensor:
        """Return how many test rows each network gets right, or NaN if its outputs overflow."""
        with torch.no_grad():
            parts = torch.split(self._test_rows, _ROWS_AT_ONCE, dim=1)
            outputs = torch.cat([self._outputs(part) for part in parts], dim=1)
        right = (outputs.argmax(dim=2) == self._test_labels).sum(dim=1).float()
        return right.where(outputs.isfinite().flatten(1).all(dim=1), torch.nan)

    def _outputs(self, rows: torch.Tensor) -> torch.Tensor:
        layers = zip(self._parameters[::2], self._parameters[1::2], strict=True)
        for depth, (weights, biases) in enumerate(layers):
            rows = torch.baddbmm(biases, rows.relu() if depth else rows, weights.mT)
        return rows

    def _shuffled(self) -> torch.Tensor:
        """Return a new order for each network, as places among the rows of all."""
        n = self._rows.shape[1]
        orders = [torch.randperm(n, generator=each) + k * n for k, each in enumerate(self._randoms)]
        return torch.stack(orders)

    def _initial_weights(
        self, training: PerceptronTraining, random: torch.Generator
    ) -> Iterator[NDArray[Any]]:
        """Yield each layer's weights and then its biases, drawn as torch's own layer draws them."""
        sizes = [training.rows.shape[1], *self._settings.layers, int(training.labels.max()) + 1]
        for inputs, units in pairwise(sizes):
            for shape in ((units, inputs), (1, units)):
                bound = inputs**-0.5
                yield torch.empty(shape).uniform_(-bound, bound, generator=random).numpy()

    def _stacked(self, arrays: Sequence[NDArray[Any]], padding: int = 0) -> torch.Tensor:
        """Copy arrays to the device, padded to one shape."""
        tensors = [torch.from_numpy(np.require(each, requirements=["C", "W"])) for each in arrays]
        if len(tensors) == 1:
            return tensors[0][None].to(self._device)
        shape = len(arrays), *np.max([each.shape for each in arrays], axis=0).tolist()
        stack = torch.full(shape, padding, dtype=tensors[0].dtype, device=self._device)
        for k, each in enumerate(tensors):
            stack[k][tuple(map(slice, each.shape))].copy_(each)
        return stack


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """A dead unit's Adam moments decay into denormal numbers, on which a CPU is very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)  # It would change the numbers of other methods.
