"""The two networks as methods: the paper's, and a deeper perceptron that needs torch."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from bdra.arrays import Floats, Floats32
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Target
from bdra.devices import Device, OnProgress, Trainer
from bdra.methods.baselines import Shares
from bdra.methods.linear import Softmax
from bdra.methods.method import Context, Details, Inputs, Learner, Model, Monitor, Native, Started
from bdra.methods.networks.network import (
    ANNParameters,
    Network,
    PerceptronSettings,
    PerceptronTraining,
    Scaling,
    TrainedPerceptron,
    Training,
    TrainingRows,
    outputs,
    rotation_pays,
)
from bdra.stored import Indices, Matrix, Stored, Vector

_KERNEL_FLOPS = 4e10
_TORCH_FLOPS = 6e10
"""Per second, on one core."""
_TORCH_STEP_SECONDS = 7e-4
_ROWS_AT_ONCE = 8192


def _train_networks(
    trainings: Sequence[Training], device: Device, progress: OnProgress
) -> list[Network]:
    from bdra.methods.networks import accelerator  # It loads torch.

    return accelerator.train(trainings, device, progress)


def _train_perceptrons(
    trainings: Sequence[PerceptronTraining], device: Device, progress: OnProgress
) -> list[TrainedPerceptron]:
    from bdra.methods.networks import perceptron

    return perceptron.train(trainings, device, progress)


class ANN(ANNParameters, Learner):
    kind = "ann"
    title = "a neural network"
    trainer = Trainer(_train_networks, mixes_tasks=True)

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
        training, finish = self._start(inputs, target, context)
        return finish(kernel.train(*training))

    def start(self, inputs: Inputs, target: Target, context: Context) -> Started:
        context.details.backend = "torch"
        context.details.device = context.device.kind
        return self._start(inputs, target, context)

    def _start(self, inputs: Inputs, target: Target, context: Context) -> Started:
        """Configurations share the training rows and the initial weights."""
        encoding = inputs.encoding(as_in_papers=True)
        problem = inputs.shared(
            "problem",
            lambda: TrainingRows.of(inputs.encoded(encoding), target.values, target.cases),
        )
        seed = context.seed if self.random_state is None else self.random_state
        key = "weights", self.hidden, seed
        weights = inputs.shared(key, lambda: problem.initial_weights(self.hidden, seed))
        finish = partial(_as_model, encoding=encoding, details=context.details)
        return Started(Training(problem, weights, self), finish)


def _as_model(network: Network, encoding: Encoding, details: Details) -> Model:
    details.epochs = network.epochs
    details.diverged = network.diverged
    if network.learned_nothing:
        return Shares(shares=network.priors)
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
    trainer: ClassVar[Trainer] = Trainer(_train_perceptrons, mixes_tasks=False)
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
        training, finish = self.start(inputs, target, context)
        [trained], _ = context.device.train(self.trainer, [training], context.progress)
        return finish(trained)

    def start(self, inputs: Inputs, target: Target, context: Context) -> Started:
        """Inputs are centred, and divided by one number for all, which keeps PCA's ranking."""
        encoding = inputs.encoding(as_in_papers=True)
        encoded = inputs.encoded(encoding)
        centre = encoded.mean(axis=0)
        scale = max(float(column.std()) for column in encoded.T) or 1.0
        # With no test rows, one training row is enough to show that the outputs have overflowed.
        monitor = context.monitor or Monitor(Inputs(inputs.features[:1]), np.array([-1]))
        training = PerceptronTraining(
            PerceptronSettings(
                tuple(self.layers), self.epochs, self.learning_rate, self.batch_size
            ),
            seed=context.seed if self.random_state is None else self.random_state,
            rows=_standardised(encoded, centre, scale),
            labels=target.values,
            weights=None if target.cases is None else target.cases / target.cases.mean(),
            test_rows=_standardised(monitor.inputs.encoded(encoding), centre, scale),
            test_labels=monitor.labels,
        )
        details = context.details
        details.backend = "torch"
        details.device = context.device.kind
        guess = target.guess()

        def finish(trained: TrainedPerceptron) -> Model:
            details.epochs = len(trained.loss)
            details.diverged = trained.diverged
            if trained.diverged:
                return Shares(shares=guess)
            details.measures |= {"loss": trained.loss, "accuracy": trained.accuracy}
            return Softmax(encoding=encoding, layers=trained.layers, centre=centre, scale=scale)

        return Started(training, finish)


def _standardised(rows: Floats, centre: Floats, scale: float) -> Floats32:
    """Go through the rows in parts, since a copy of all in float64 may not fit."""
    scaled = np.empty(rows.shape, np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        scaled[part] = (rows[part] - centre) / scale
    return scaled
