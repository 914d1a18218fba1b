"""The multilayer perceptron in a sweep."""

from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from bdra.experiment import baselines
from bdra.experiment.kind import Context, Kind, Params, Predicted, Shape
from bdra.methods.inputs import Inputs
from bdra.models.layered import Softmax
from bdra.parameters import Parameters

_FLOPS_PER_SECOND = 6e10
_STEP_SECONDS = 7e-4


class MLPParameters(Parameters):
    layers: list[Annotated[int, Field(ge=1, le=10_000)]] = Field(
        default_factory=lambda: [256, 256],
        max_length=100,
        description="a list of layer sizes from 1 to 10000, such as [256, 256]",
    )
    epochs: int = Field(200, ge=1, le=100_000)
    learning_rate: float = Field(0.001, gt=0, le=1e30)
    batch_size: int = Field(256, ge=1)
    random_state: int | None = Field(None, ge=0, lt=2**32)

    always_written = ("layers", "epochs", "learning_rate", "batch_size", "random_state")


def _run(params: Params, inputs: Inputs, context: Context) -> Predicted:
    from bdra.methods.networks.perceptron import Perceptron

    given, (train, test, encoding) = MLPParameters(**params), inputs.encoded()
    seed = context.seed if given.random_state is None else given.random_state
    device = context.device
    network = Perceptron(
        train, inputs.labels, given.layers, given.learning_rate, seed, device, inputs.weights
    )

    def model() -> Softmax:
        return Softmax(
            encoding=encoding, layers=network.layers, centre=network.centre, scale=network.scale
        )

    test_rows, losses, accuracies = network.load(test), [], []
    for epoch in range(1, given.epochs + 1):
        losses.append(network.train_epoch(given.batch_size))
        scores = network.probabilities(test_rows)
        if not (np.isfinite(losses[-1]) and np.isfinite(scores).all()):
            predicted = replace(baselines.majority(inputs), diverged=True)
            break
        accuracies.append(context.accuracy(scores.argmax(axis=1)))
        context.progress(epoch / given.epochs)
    else:
        predicted = Predicted(scores, model, measures={"loss": losses, "accuracy": accuracies})
    return replace(predicted, epochs=len(losses), backend="torch", device=device.kind)


def _seconds(params: Params, shape: Shape) -> float:
    given = MLPParameters(**params)
    sizes = [shape.width, *given.layers, shape.classes]
    flops = 6 * shape.rows * sum(inputs * units for inputs, units in pairwise(sizes))
    steps = 1 + shape.rows // given.batch_size
    return float(given.epochs * (flops / _FLOPS_PER_SECOND + steps * _STEP_SECONDS))


MODEL = Kind("mlp", "1", MLPParameters.resolve, _run, _seconds, compiles=True)
