"""The paper's network in a sweep."""

from collections.abc import Sequence

from bdra.devices import Device
from bdra.experiment.kind import Call, Context, Kind, Params, Predicted, Shape
from bdra.methods.inputs import Inputs
from bdra.methods.networks.network import (
    ANNParameters,
    Network,
    Problem,
    Weights,
    rotation_pays,
)
from bdra.models.layered import Tanh

_FLOPS_PER_SECOND = 4e10


def _run(params: Params, inputs: Inputs, context: Context) -> Predicted:
    from bdra.methods.networks import kernel  # It loads numba.

    return _predicted(kernel.train(*_training(params, inputs, context)), inputs, "kernel", "cpu")


def _run_block(calls: Sequence[Call], device: Device) -> list[Predicted]:
    from bdra.methods.networks import batched

    networks = batched.train(
        [batched.Training(*_training(*call)) for call in calls], device, calls[0].context.progress
    )
    return [
        _predicted(network, call.inputs, "torch", device.kind)
        for network, call in zip(networks, calls, strict=True)
    ]


def _training(
    params: Params, inputs: Inputs, context: Context
) -> tuple[Problem, Weights, ANNParameters]:
    parameters = ANNParameters(**params)
    problem = inputs.shared(
        "ann", lambda: Problem.of(inputs.encoded().train, inputs.labels, inputs.weights)
    )
    seed = context.seed if parameters.random_state is None else parameters.random_state
    key = "weights", parameters.hidden, seed
    return problem, inputs.shared(key, lambda: problem.initial_weights(*key[1:])), parameters


def _predicted(network: Network, inputs: Inputs, backend: str, device: str) -> Predicted:
    _, test, encoding = inputs.encoded()
    return Predicted(
        network.probabilities(test),
        lambda: Tanh.of(network, encoding),
        epochs=network.epochs,
        diverged=network.diverged,
        backend=backend,
        device=device,
    )


def _seconds(params: Params, shape: Shape) -> float:
    given = ANNParameters(**params)
    width = shape.rows if rotation_pays(shape.rows, shape.width) else shape.width
    per_row = 4 * (width + 1) * given.hidden + 6 * (given.hidden + 1) * shape.classes
    rotating = 16 * shape.width * shape.rows**2 * (width < shape.width)
    flops = given.epochs * (shape.rows + 32) * per_row + rotating
    return float(0.001 + flops / _FLOPS_PER_SECOND)


MODEL = Kind("ann", "1", ANNParameters.resolve, _run, _seconds, True, run_block=_run_block)
