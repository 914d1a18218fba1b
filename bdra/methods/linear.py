"""Logistic regression. scikit-learn fits it, and a file holds it as one layer of weights."""

import warnings
from typing import Literal

import numpy as np
from pydantic import Field

from bdra.arrays import Floats, softmax
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Target
from bdra.methods.method import Context, Inputs, Learner, Model, Native
from bdra.stored import Matrix, Stored, Vector


class Logistic(Learner):
    kind = "logistic"
    title = "logistic regression"

    ridge: float = Field(1.0, ge=1e-9, le=1e9)

    def seconds(self, shape: Shape) -> float:
        return 0.01 + 3e-8 * shape.rows * (shape.width + 20) * shape.classes

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        encoding = inputs.encoding()
        regression = LogisticRegression(max_iter=1000)
        if hasattr(regression, "alpha"):  # From scikit-learn 1.10, which warns of C.
            regression.alpha = self.ridge
        else:
            regression.C = 1 / self.ridge
        with (
            config_context(assume_finite=True, skip_parameter_validation=True),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            regression.fit(inputs.encoded(encoding), target.values, sample_weight=target.cases)
        layer = with_all_classes(np.c_[regression.coef_, regression.intercept_])
        context.details.backend = "sklearn"
        return Native(
            encoding, regression.predict_proba, lambda: Softmax(encoding=encoding, layers=[layer])
        )


def with_all_classes(layer: Floats) -> Floats:
    """Add the first class's weights. Of two classes, scikit-learn gives only the second any."""
    return np.vstack([np.zeros_like(layer), layer]) if len(layer) == 1 else layer


class Softmax(Stored, Model):
    """ReLU layers and then a softmax. With that alone, it is logistic regression."""

    kind: Literal["softmax"] = "softmax"
    encoding: Encoding
    layers: tuple[Matrix, ...] = Field(min_length=1)
    """Each has a row per unit, with its bias last."""
    centre: Vector = np.zeros(1)
    scale: float = Field(1.0, gt=0)

    def predict(self, inputs: Inputs) -> Floats:
        return self.probabilities(inputs.encoded(self.encoding))

    def probabilities(self, encoded: Floats) -> Floats:
        values = (encoded - self.centre) / self.scale
        for depth, layer in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ layer[:, :-1].T + layer[:, -1]
        return softmax(values)
