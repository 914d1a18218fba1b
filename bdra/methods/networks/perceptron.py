"""The network of Hoffman and Silver: ReLU layers, softmax cross-entropy, Adam and minibatches."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from bdra.arrays import Floats
from bdra.devices import Device

_ROWS_AT_ONCE = 8192


class Perceptron:
    """Inputs are centred and divided by one number for all columns, which keeps PCA's ranking.

    The initial weights and the order of rows come from the host, so every device has the same.
    """

    def __init__(
        self,
        train: Floats,
        labels: NDArray[np.int64],
        layers: Sequence[int],
        learning_rate: float,
        seed: int,
        device: Device,
        weights: Floats | None = None,
    ) -> None:
        self._device = device.for_torch
        self._random = torch.Generator().manual_seed(seed)
        self.centre = train.mean(axis=0)
        self.scale = max(float(column.std()) for column in train.T) or 1.0
        self._train = self.load(train)
        self._labels = torch.tensor(labels, device=self._device)
        self._weights: torch.Tensor | None = None
        if weights is not None:
            relative = weights / weights.mean()
            self._weights = torch.tensor(relative, dtype=torch.float32, device=self._device)
        sizes = [train.shape[1], *layers, int(labels.max()) + 1]
        parts = [part for size in pairwise(sizes) for part in (self._layer(*size), torch.nn.ReLU())]
        self._network = torch.nn.Sequential(*parts[:-1]).to(self._device)
        self._adam = torch.optim.Adam(self._network.parameters(), learning_rate, fused=True)

    def load(self, rows: Floats) -> torch.Tensor:
        scaled = np.empty(rows.shape, np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            scaled[part] = (rows[part] - self.centre) / self.scale
        return torch.from_numpy(scaled).to(self._device)

    def train_epoch(self, batch_size: int) -> float:
        """Make one pass over the rows in a new order, and return their mean loss on the way."""
        order = torch.randperm(len(self._train), generator=self._random).to(self._device)
        total = torch.zeros((), device=self._device)
        # A dead unit's Adam moments decay into denormal numbers, on which a CPU is very slow.
        torch.set_flush_denormal(True)
        try:
            for batch in order.split(batch_size):  # type: ignore[no-untyped-call]
                self._adam.zero_grad()
                loss = self._loss(batch)
                loss.backward()  # type: ignore[no-untyped-call]
                self._adam.step()
                total += loss.detach() * len(batch)
        finally:
            torch.set_flush_denormal(False)  # It would change the numbers of other methods.
        return float(total) / len(order)

    def probabilities(self, rows: torch.Tensor) -> Floats:
        with torch.no_grad():
            outputs = torch.cat([self._network(part) for part in torch.split(rows, _ROWS_AT_ONCE)])
        return np.asarray(outputs.softmax(dim=1).cpu().numpy(), np.float64)

    @property
    def layers(self) -> list[Floats]:
        """Each has a row per unit, with its bias last."""
        values = [each.detach().cpu().numpy() for each in self._network.parameters()]
        return [np.c_[layer] for layer in zip(values[::2], values[1::2], strict=True)]

    def _loss(self, batch: torch.Tensor) -> torch.Tensor:
        outputs = self._network(self._train.index_select(0, batch))
        labels = self._labels[batch]
        if self._weights is None:
            return cross_entropy(outputs, labels)
        return (cross_entropy(outputs, labels, reduction="none") * self._weights[batch]).mean()

    def _layer(self, inputs: int, units: int) -> torch.nn.Linear:
        layer = torch.nn.Linear(inputs, units)
        for values in layer.parameters():
            torch.nn.init.uniform_(values, -(inputs**-0.5), inputs**-0.5, self._random)
        return layer
