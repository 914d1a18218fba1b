"""The paper's network in a sweep."""

from bdra.ann import kernel
from bdra.ann.network import ANNParameters, Problem
from bdra.experiment.inputs import Inputs
from bdra.experiment.method import Context, Method, Params, Predicted, Shape

_FLOPS_PER_SECOND = 5e10


def _run(params: Params, inputs: Inputs, context: Context) -> Predicted:
    parameters = ANNParameters(**params)
    train, test = inputs.encoded()
    problem = inputs.shared("ann", lambda: Problem.of(train, inputs.labels))
    seed = context.seed if parameters.random_state is None else parameters.random_state
    network = kernel.train(problem, problem.initial_weights(parameters.hidden, seed), parameters)
    return Predicted(
        network.probabilities(test),
        epochs=network.epochs,
        diverged=network.diverged,
        backend="kernel",
    )


def _seconds(params: Params, shape: Shape) -> float:
    hidden = params["hidden"]
    per_row = 4 * (shape.width + 1) * hidden + 6 * (hidden + 1) * shape.classes
    return float(0.001 + params["epochs"] * (shape.rows + 32) * per_row / _FLOPS_PER_SECOND)


MODEL = Method("ann", "1", ANNParameters.resolve, _run, _seconds, compiles=True)
