"""The two networks as methods: the paper's, and a deeper perceptron that needs torch."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from bdra.arrays import Floats
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Target
from bdra.methods.baselines import Shares
from bdra.methods.linear import Softmax
from bdra.methods.method import Context, Fit, Inputs, Learner, Model, Monitor, Native
from bdra.methods.networks.network import (
    ANNParameters,
    Network,
    Scaling,
    TrainingRows,
    Weights,
    outputs,
    rotation_pays,
)
from bdra.stored import Indices, Matrix, Stored, Vector

_KERNEL_FLOPS = 4e10
_TORCH_FLOPS = 6e10
"""Per second, on one core."""
_TORCH_STEP_SECONDS = 7e-4


class ANN(ANNParameters, Learner):
    kind = "ann"
    title = "a neural network"
    suits_accelerator = True
    fits_together = True

    def seconds(self, shape: Shape) -> float:
        width = shape.rows if rotation_pays(shape.rows, shape.width) else shape.width
        per_row = 4 * (width + 1) * self.hidden + 6 * (self.hidden + 1) * shape.classes
        flops = self.epochs * (shape.rows + 32) * per_row
        if width < shape.width:
            flops += 16 * shape.width * shape.rows**2
        return 0.001 + flops / _KERNEL_FLOPS

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        from bdra.methods.networks import kernel  # It loads numba.

        context.details.backend = "kernel"
        network = kernel.train(*self._start(inputs, target, context), self)
        return _as_model(network, inputs, context)

    @classmethod
    def fit_all(cls, fits: Sequence[Fit]) -> list[Model]:
        from bdra.methods.networks import batched

        trainings = []
        for learner, inputs, target, context in fits:
            assert isinstance(learner, ANN)
            trainings.append(batched.Training(*learner._start(inputs, target, context), learner))
            context.details.backend = "torch"
            context.details.device = context.device.kind
        networks = batched.train(trainings, fits[0].context.device, fits[0].context.progress)
        pairs = zip(networks, fits, strict=True)
        return [_as_model(network, fit.inputs, fit.context) for network, fit in pairs]

    def _start(
        self, inputs: Inputs, target: Target, context: Context
    ) -> tuple[TrainingRows, Weights]:
        """Return the training problem and the initial weights, which configurations share."""

        def pose() -> TrainingRows:
            encoded = inputs.encoded(inputs.encoding(as_in_papers=True))
            return TrainingRows.of(encoded, target.values, target.cases)

        problem = inputs.shared("problem", pose)
        seed = context.seed if self.random_state is None else self.random_state
        key = "weights", self.hidden, seed
        return problem, inputs.shared(key, lambda: problem.initial_weights(self.hidden, seed))


def _as_model(network: Network, inputs: Inputs, context: Context) -> Model:
    context.details.epochs = network.epochs
    context.details.diverged = network.diverged
    if network.learned_nothing:
        return Shares(shares=network.priors)
    encoding = inputs.encoding(as_in_papers=True)
    return Native(encoding, network.probabilities, lambda: Tanh.of(network, encoding))


class Tanh(Stored, Model):
    """The paper's network."""

    kind: Literal["tanh"] = "tanh"
    encoding: Encoding
    inputs: Indices
    """The encoded columns that varied in training."""
    centre: Vector
    radius: Vector
    layers: tuple[Matrix, Matrix]

    @classmethod
    def of(cls, network: Network, encoding: Encoding) -> Self:
        return cls(encoding=encoding, layers=network.weights, **vars(network.scaling))

    def predict(self, inputs: Inputs) -> Floats:
        scaling = Scaling(self.inputs, self.centre, self.radius)
        return outputs(self.layers, scaling(inputs.encoded(self.encoding)))


class MLP(Learner):
    kind = "mlp"
    title = "a multilayer perceptron"
    suits_accelerator = True
    needs_torch = True

    layers: list[Annotated[int, Field(ge=1, le=10_000)]] = Field(
        [256, 256],
        max_length=100,
        description="a list of layer sizes from 1 to 10000, such as [256, 256]",
    )
    epochs: int = Field(200, ge=1, le=100_000)
    learning_rate: float = Field(0.001, gt=0, le=1e30)
    batch_size: int = Field(256, ge=1)
    random_state: int | None = Field(None, ge=0, lt=2**32)

    def seconds(self, shape: Shape) -> float:
        sizes = [shape.width, *self.layers, shape.classes]
        flops = 6 * shape.rows * sum(inputs * units for inputs, units in pairwise(sizes))
        steps = 1 + shape.rows // self.batch_size
        return self.epochs * (flops / _TORCH_FLOPS + steps * _TORCH_STEP_SECONDS)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        from bdra.methods.networks.perceptron import Perceptron

        encoding = inputs.encoding(as_in_papers=True)
        seed = context.seed if self.random_state is None else self.random_state
        network = Perceptron(
            inputs.encoded(encoding),
            target.values,
            self.layers,
            self.learning_rate,
            seed,
            context.device,
            target.cases,
        )
        details = context.details
        details.backend = "torch"
        details.device = context.device.kind
        # With no test rows, one training row is enough to show that the outputs have overflowed.
        monitor = context.monitor or Monitor(Inputs(inputs.features[:1]), lambda _: 0.0)
        watched = network.load(monitor.inputs.encoded(encoding))
        curves: dict[str, list[float]] = {"loss": [], "accuracy": []}
        for epoch in range(1, self.epochs + 1):
            details.epochs = epoch
            loss = network.train_epoch(self.batch_size)
            scores = network.probabilities(watched)
            if not (np.isfinite(loss) and np.isfinite(scores).all()):
                details.diverged = True
                return Shares(shares=target.guess())
            curves["loss"].append(loss)
            curves["accuracy"].append(monitor.accuracy(scores))
            context.progress(epoch / self.epochs)
        details.measures |= curves
        return Native(
            encoding,
            lambda encoded: network.probabilities(network.load(encoded)),
            lambda: Softmax(
                encoding=encoding, layers=network.layers, centre=network.centre, scale=network.scale
            ),
        )
