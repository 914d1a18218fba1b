"""The models that are layers of weights, and the one that has only the classes' shares."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Floats, softmax
from bdra.data.encoding import Encoding
from bdra.methods.networks.network import Network, Scaling, outputs
from bdra.stored import Indices, Matrix, Stored, Vector


class Shares(Stored):
    """The same probabilities for every row."""

    kind: Literal["shares"] = "shares"
    shares: Vector

    def probabilities(self, rows: pd.DataFrame) -> Floats:
        return np.tile(self.shares, (len(rows), 1))


class Softmax(Stored):
    """ReLU layers and then a softmax. With that alone, it is logistic regression."""

    kind: Literal["softmax"] = "softmax"
    encoding: Encoding
    layers: tuple[Matrix, ...] = Field(min_length=1)
    """Each has a row per unit, with its bias last."""
    centre: Vector = np.zeros(1)
    scale: float = Field(1.0, gt=0)

    def probabilities(self, rows: pd.DataFrame) -> Floats:
        values = (self.encoding(rows) - self.centre) / self.scale
        for depth, layer in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ layer[:, :-1].T + layer[:, -1]
        return softmax(values)


class Tanh(Stored):
    """The paper's network."""

    kind: Literal["tanh"] = "tanh"
    encoding: Encoding
    inputs: Indices
    """The encoded columns that varied in training."""
    centre: Vector
    radius: Vector
    layers: tuple[Matrix, Matrix]

    @classmethod
    def of(cls, network: Network, encoding: Encoding) -> Self | Shares:
        if network.learned_nothing:
            return Shares(shares=network.priors)
        return cls(encoding=encoding, layers=network.weights, **vars(network.scaling))

    def probabilities(self, rows: pd.DataFrame) -> Floats:
        scaling = Scaling(self.inputs, self.centre, self.radius)
        return outputs(self.layers, scaling(self.encoding(rows)))
