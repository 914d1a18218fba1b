"""The controls: no reduction, and always the commonest class."""

import numpy as np

from bdra.experiment.kind import Context, Kind, Params, Predicted, Reduced
from bdra.methods.inputs import Inputs
from bdra.models.layered import Shares
from bdra.parameters import Parameters


def majority(inputs: Inputs) -> Predicted:
    cases = np.bincount(inputs.labels, inputs.weights)
    model = Shares(shares=cases / cases.sum())
    return Predicted(model.probabilities(inputs.test), lambda: model)


def _unreduced(_: Params, inputs: Inputs, __: Context) -> Reduced:
    return Reduced(inputs)


NONE = Kind("none", "1", Parameters.resolve, _unreduced, lambda *_: 0.0005)
MAJORITY = Kind(
    "majority", "1", Parameters.resolve, lambda _, inputs, __: majority(inputs), lambda *_: 0.0002
)
