"""Logistic and linear regression. scikit-learn fits them, and a file holds their weights."""

import warnings
from typing import Literal

import numpy as np
from pydantic import Field

from bdra.arrays import Floats, softmax
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Numbers, Target
from bdra.methods.method import Context, Inputs, Learner, Model, Native
from bdra.stored import Matrix, Stored, Vector

_RIDGES = np.geomspace(1e-3, 1e5, 17)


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


class Linear(Learner):
    kind = "linear"
    title = "linear regression"
    targets = (Numbers,)

    ridge: float | None = Field(
        None, ge=1e-9, le=1e9, description="a number above 0; unset, leave-one-out chooses it"
    )

    def seconds(self, shape: Shape) -> float:
        smaller = min(shape.rows, shape.width)
        return 0.005 + shape.rows * shape.width * (1e-7 + 1e-9 * smaller) + 1e-6 * shape.rows

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        from sklearn import config_context
        from sklearn.linear_model import Ridge, RidgeCV

        encoding = inputs.encoding()
        numbers = target.numbers
        regression = RidgeCV(_RIDGES) if self.ridge is None else Ridge(self.ridge)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            regression.fit(inputs.encoded(encoding), numbers.standardised(), target.cases)
        context.details.backend = "sklearn"
        least, most = numbers.values.min(), numbers.values.max()
        reach = most - least
        return Line(
            encoding=encoding,
            slopes=regression.coef_ * numbers.spread,
            intercept=numbers.mean + regression.intercept_ * numbers.spread,
            least=max(least - reach, 0) if least >= 0 else least - reach,
            most=most + reach,
        )


class Line(Stored, Model):
    kind: Literal["line"] = "line"
    encoding: Encoding
    slopes: Vector
    intercept: float
    least: float
    most: float
    """A trend may be followed some way past the target's range, but a wild feature may not."""

    def predict(self, inputs: Inputs) -> Floats:
        totals = inputs.encoded(self.encoding) @ self.slopes + self.intercept
        return np.asarray(totals.clip(self.least, self.most)[:, None])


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
