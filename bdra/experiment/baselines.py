"""The controls: no reduction, and always the commonest class."""

import numpy as np

from bdra.experiment.inputs import Inputs
from bdra.experiment.kind import Context, Kind, Params, Predicted, Reduced
from bdra.parameters import Parameters


def majority(inputs: Inputs) -> Predicted:
    shares = np.bincount(inputs.labels) / len(inputs.labels)
    return Predicted(np.tile(shares, (len(inputs.test), 1)))


def _unreduced(_: Params, inputs: Inputs, __: Context) -> Reduced:
    return Reduced(inputs)


NONE = Kind("none", "1", Parameters.resolve, _unreduced, lambda *_: 0.0005)
MAJORITY = Kind(
    "majority", "1", Parameters.resolve, lambda _, inputs, __: majority(inputs), lambda *_: 0.0002
)
