"""The controls: no reduction, and the same guess for every row."""

from typing import Literal

import numpy as np

from bdra.arrays import Floats
from bdra.data.dataset import Shape
from bdra.data.target import Numbers, Target
from bdra.methods.method import Context, Inputs, Learner, Model, Preprocessor, Transform
from bdra.stored import Stored, Vector


class Unreduced(Preprocessor):
    kind = "none"
    title = "no preprocessor"
    one_hot = False
    targets = (Target,)
    keeps_directions = True
    warms_up = False

    def seconds(self, shape: Shape) -> float:
        return 0.0005

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Transform:
        return Transform()


class Majority(Learner):
    kind = "majority"
    title = "the commonest class"
    is_guess = True
    keeps_directions = True
    one_hot = False
    warms_up = False

    def seconds(self, shape: Shape) -> float:
        return 0.0002

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        return Shares(shares=target.guess())


class Mean(Majority):
    kind = "mean"
    title = "the mean"
    targets = (Numbers,)


class Shares(Stored, Model):
    """The same probabilities, or the same number, for every row."""

    kind: Literal["shares"] = "shares"
    shares: Vector

    def predict(self, inputs: Inputs) -> Floats:
        return np.tile(self.shares, (len(inputs.features), 1))

    @property
    def is_constant(self) -> bool:
        return True
