"""Logistic and linear regression. scikit-learn fits them, and a file holds their weights."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from bdra.arrays import Floats, softmax
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Numbers, Target
from bdra.methods import word_weights
from bdra.methods.equation import NO_LIMIT, Equation
from bdra.methods.method import Adjustment, Context, Inputs, Learner, Model, Native
from bdra.methods.word_weights import WithWords, WordWeights
from bdra.stored import Matrix, Stored, Vector

_RIDGES = np.geomspace(1e-3, 1e5, 17)
_RIDGE_WITH_WORDS = 10.0
_TAIL = 0.01
_PLAINLY_BETTER = 0.95
"""As a share of the squared error, by leave-one-out."""


class Logistic(Learner):
    kind = "logistic"
    title = "logistic regression"

    ridge: float = Field(1.0, ge=1e-9, le=1e9)

    def seconds(self, shape: Shape) -> float:
        dense = 0.01 + 3e-8 * shape.rows * (shape.width + 20) * shape.classes
        return dense + word_weights.seconds(shape)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        context.details.backend = "sklearn"
        if with_words := WithWords.of(inputs):
            layer, words = with_words.fit(target, self._solve, context.seed)
            return Softmax(encoding=with_words.encoding, layers=[layer], words=words)
        encoding = inputs.encoding()
        layer, scores = self._solve(inputs.encoded(encoding), target)
        return Native(encoding, scores, lambda: Softmax(encoding=encoding, layers=[layer]))

    def _solve(self, encoded: Any, target: Target) -> tuple[Floats, Callable[[Any], Floats]]:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        regression = LogisticRegression(max_iter=1000)
        if hasattr(regression, "alpha"):  # From scikit-learn 1.10, which warns of C.
            regression.alpha = self.ridge
        else:
            regression.C = 1 / self.ridge
        with (
            config_context(assume_finite=True, skip_parameter_validation=True),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            regression.fit(encoded, target.values, sample_weight=target.cases)
        layer = with_all_classes(np.c_[regression.coef_, regression.intercept_])
        return layer, regression.predict_proba


class Linear(Learner):
    kind = "linear"
    title = "linear regression"
    targets = (Numbers,)

    ridge: float | None = Field(
        None, ge=1e-9, le=1e9, description="a number above 0; unset, leave-one-out chooses it"
    )

    def seconds(self, shape: Shape) -> float:
        smaller = min(shape.rows, shape.width)
        dense = 0.01 + shape.rows * shape.width * (2e-7 + 2e-9 * smaller) + 2e-6 * shape.rows
        return dense + word_weights.seconds(shape)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        """Long tails of the columns are held in, unless following them is plainly better."""
        numbers = target.numbers
        words: list[WordWeights] = []
        if with_words := WithWords.of(inputs):
            encoding = with_words.encoding
            limits = _without_tails(with_words.encoded)
            held = replace(with_words, encoded=with_words.encoded.clip(*limits))
            [weights], words = held.fit(numbers, self._solve, context.seed)
        else:
            encoding = inputs.encoding()
            limits, weights = self._tuned(inputs.encoded(encoding), numbers)
        context.details.backend = "sklearn"
        least = numbers.values.min()
        most = numbers.values.max()
        reach = most - least
        return Line(
            encoding=encoding,
            limits=limits,
            slopes=weights[:-1],
            intercept=weights[-1],
            words=words,
            least=max(least - reach, 0) if least >= 0 else least - reach,
            most=most + reach,
        )

    def _tuned(self, encoded: Floats, target: Numbers) -> tuple[Floats, Floats]:
        """Return the columns' limits, and their weights with the intercept last."""
        limits = _without_tails(encoded)
        held = encoded.clip(*limits)
        regression = self._ridge(held, target)
        if (held != encoded).any():
            free = self._ridge(encoded, target)
            if -free.best_score_ < _PLAINLY_BETTER * -regression.best_score_:
                regression = free
                limits[:] = [[-NO_LIMIT], [NO_LIMIT]]
        return limits, _in_own_units(regression, target)

    def _solve(self, rows: Any, target: Target) -> tuple[Floats, Callable[[Any], Floats]]:
        """For sparse rows, on which leave-one-out would take too long."""
        from sklearn.linear_model import Ridge

        regression = Ridge(self.ridge or _RIDGE_WITH_WORDS, solver="lsqr")
        regression.fit(rows, target.numbers.standardised(), target.cases)
        weights = _in_own_units(regression, target.numbers)
        return weights[None], lambda new: (new @ weights[:-1] + weights[-1])[:, None]

    def _ridge(self, encoded: Floats, target: Numbers) -> Any:
        from sklearn import config_context
        from sklearn.linear_model import RidgeCV

        with config_context(assume_finite=True, skip_parameter_validation=True):
            regression = RidgeCV(_RIDGES if self.ridge is None else [self.ridge])
            return regression.fit(encoded, target.standardised(), target.cases)


def _in_own_units(regression: Any, target: Numbers) -> Floats:
    intercept = target.mean + float(regression.intercept_) * target.spread
    return np.append(regression.coef_.astype(float) * target.spread, intercept)


def _without_tails(encoded: Floats) -> Floats:
    """Return each column's lower and upper limit. An end that has no long tail gets none."""
    low, high = np.quantile(encoded, [_TAIL, 1 - _TAIL], axis=0)
    margin = np.where(high > low, (high - low) / 10, NO_LIMIT)
    low = np.where(encoded.min(axis=0) < low - margin, low - margin, -NO_LIMIT)
    high = np.where(encoded.max(axis=0) > high + margin, high + margin, NO_LIMIT)
    return np.array([low, high])


class Line(Stored, Model):
    kind: Literal["line"] = "line"
    encoding: Encoding
    limits: Matrix
    """The least and the most that each encoded column counts as."""
    slopes: Vector
    intercept: float
    least: float
    most: float
    """A trend may be followed some way past the target's range, but a wild feature may not."""
    words: tuple[WordWeights, ...] = ()

    def predict(self, inputs: Inputs) -> Floats:
        low, high = self.limits
        totals = inputs.encoded(self.encoding).clip(low, high) @ self.slopes + self.intercept
        totals = totals[:, None] + word_weights.totals(self.words, inputs)
        return np.asarray(totals.clip(self.least, self.most))

    @property
    def readable(self) -> Equation | None:
        """Thousands of words are too many to read."""
        if self.words:
            return None
        layer = np.append(self.slopes, self.intercept)[None]
        equation = Equation.of(self.encoding, layer, self.limits)
        return replace(equation, least=self.least, most=self.most)

    def adjusted(self, change: Adjustment, sample: Inputs) -> "Line | None":
        if self.words:
            return None
        intercept, least, most = change(np.array([self.intercept, self.least, self.most])).tolist()
        moved = {"intercept": intercept, "least": least, "most": most}
        return Line(**dict(self) | moved | {"slopes": change.slope * self.slopes})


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
    words: tuple[WordWeights, ...] = ()
    """They add to the last layer."""

    def predict(self, inputs: Inputs) -> Floats:
        of_words = word_weights.totals(self.words, inputs)
        return self.probabilities(inputs.encoded(self.encoding), of_words)

    @property
    def readable(self) -> Equation | None:
        is_network = len(self.layers) > 1 or self.scale != 1 or self.centre.any()
        if is_network or self.words or self.encoding.numbers.spread is None:
            return None
        return Equation.of(self.encoding, self.layers[0])

    def adjusted(self, change: Adjustment, sample: Inputs) -> "Softmax | None":
        if self.words:
            return None
        last = change.slope * self.layers[-1]
        last[:, -1] += change.intercepts
        return Softmax(**dict(self) | {"layers": (*self.layers[:-1], last)})

    def probabilities(self, encoded: Floats, of_words: Floats | float = 0) -> Floats:
        values = (encoded - self.centre) / self.scale
        for depth, layer in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ layer[:, :-1].T + layer[:, -1]
        return softmax(values + of_words)
