"""The paper's network in a sweep."""

from collections.abc import Sequence

from bdra.ann import kernel
from bdra.ann.network import ANNParameters, Network, Problem, Weights
from bdra.devices import Device
from bdra.experiment.inputs import Inputs
from bdra.experiment.method import Call, Context, Method, Params, Predicted, Shape

_FLOPS_PER_SECOND = 4e10


def _run(params: Params, inputs: Inputs, context: Context) -> Predicted:
    return _predicted(kernel.train(*_job(params, inputs, context)), inputs, "kernel", "cpu")


def _run_block(calls: Sequence[Call], device: Device) -> list[Predicted]:
    from bdra.ann import batched

    networks = batched.train(
        [batched.Job(*_job(*call)) for call in calls], device, calls[0].context.progress
    )
    return [
        _predicted(network, call.inputs, "torch", device.kind)
        for network, call in zip(networks, calls, strict=True)
    ]


def _job(
    params: Params, inputs: Inputs, context: Context
) -> tuple[Problem, Weights, ANNParameters]:
    parameters = ANNParameters(**params)
    problem = inputs.shared("ann", lambda: Problem.of(inputs.encoded()[0], inputs.labels))
    seed = context.seed if parameters.random_state is None else parameters.random_state
    key = "weights", parameters.hidden, seed
    return problem, inputs.shared(key, lambda: problem.initial_weights(*key[1:])), parameters


def _predicted(network: Network, inputs: Inputs, backend: str, device: str) -> Predicted:
    scores = network.probabilities(inputs.encoded()[1])
    return Predicted(
        scores, epochs=network.epochs, diverged=network.diverged, backend=backend, device=device
    )


def _seconds(params: Params, shape: Shape) -> float:
    hidden = params["hidden"]
    per_row = 4 * (shape.width + 1) * hidden + 6 * (hidden + 1) * shape.classes
    return float(0.001 + params["epochs"] * (shape.rows + 32) * per_row / _FLOPS_PER_SECOND)


MODEL = Method("ann", "1", ANNParameters.resolve, _run, _seconds, True, run_block=_run_block)
