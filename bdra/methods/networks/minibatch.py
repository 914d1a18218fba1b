"""scikit-learn's perceptron, for large tables. Held-out rows say when it stops."""

import math
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from bdra.arrays import Floats, log_losses
from bdra.data.dataset import Shape
from bdra.data.resampling import for_validation
from bdra.data.target import Target
from bdra.methods.linear import Softmax, with_all_classes
from bdra.methods.method import Context, Inputs, Learner, Model

_MOST_EPOCHS = 60
_MOST_ROWS_SEEN = 3_000_000
"""Over all epochs, unless that would be fewer than two."""
_STEPS_AT_ONCE = 32
_MEMORY = 0.85
"""The share of the averaged weights that stays after so many steps."""
_PATIENCE = 4


class Minibatch(Learner):
    """It keeps a moving average of its weights, which does what a falling learning rate would."""

    kind = "minibatch"
    title = "a minibatch network"

    layers: list[Annotated[int, Field(ge=1, le=10_000)]] = Field(
        [96, 96],
        min_length=1,
        max_length=100,
        description="a list of layer sizes from 1 to 10000, such as [96, 96]",
    )
    learning_rate: float = Field(0.008, gt=0, le=1)
    ridge: float = Field(0.01, ge=0, le=1e9)

    def seconds(self, shape: Shape) -> float:
        sizes = [shape.width, *self.layers, shape.classes]
        weights = sum(inputs * units for inputs, units in pairwise(sizes))
        return 0.1 + _epochs(shape.rows) * (shape.rows + 2000) * (1e-6 + 1.2e-10 * weights)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        from sklearn import config_context
        from sklearn.neural_network import MLPClassifier

        encoding = inputs.encoding()
        encoded = inputs.encoded(encoding)
        labels = target.values
        weights = np.ones(len(target)) if target.cases is None else target.cases
        weights = (weights / weights.mean()).astype(np.float32)
        validation = for_validation(target.strata, context.seed)
        learned = np.flatnonzero(~validation)
        judged = np.flatnonzero(validation) if validation.any() else learned
        batch = 256 if len(learned) < 100_000 else 512
        n_parts = math.ceil(len(learned) / (batch * _STEPS_AT_ONCE))
        network = MLPClassifier(
            self.layers,
            alpha=self.ridge,
            batch_size=min(batch, len(learned) // n_parts),
            learning_rate_init=self.learning_rate,
            shuffle=False,
            random_state=context.seed,
        )
        random = np.random.RandomState(context.seed)
        classes = np.arange(labels.max() + 1)
        average: list[Floats] = []
        updates = 0
        models = []
        losses = []
        for epoch in range(_epochs(len(target))):
            for rows in np.array_split(random.permutation(learned), n_parts):
                part = encoded[rows].astype(np.float32)
                with config_context(assume_finite=True, skip_parameter_validation=True):
                    network.partial_fit(part, labels[rows], weights[rows], classes)
                pairs = zip(network.coefs_, network.intercepts_, strict=True)
                latest = [np.c_[coefficients.T, biases] for coefficients, biases in pairs]
                stays = min(_MEMORY, updates / (updates + 4))
                pairs = zip(average or latest, latest, strict=True)
                average = [stays * old + (1 - stays) * new for old, new in pairs]
                updates += 1
            layers = [*average[:-1], with_all_classes(average[-1])]
            models.append(Softmax(encoding=encoding, layers=layers))
            probabilities = models[-1].probabilities(encoded[judged])
            losses.append(weights[judged] @ log_losses(probabilities, labels[judged]))
            if epoch - np.argmin(losses) >= _PATIENCE:
                break
        best = int(np.argmin(losses))
        context.details.backend = "sklearn"
        context.details.epochs = best + 1
        return models[best]


def _epochs(rows: int) -> int:
    return min(max(_MOST_ROWS_SEEN // max(rows, 1), 2), _MOST_EPOCHS)
