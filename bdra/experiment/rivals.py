"""The models that most analysts would try first. scikit-learn fits them, and a file holds them."""

import math
import warnings
from typing import Any

import numpy as np
from pydantic import Field

from bdra.data.encoding import Encoding
from bdra.experiment.kind import Context, Kind, Params, Predicted, Shape
from bdra.methods.forest import Forest
from bdra.methods.inputs import Inputs
from bdra.models.layered import Softmax
from bdra.models.trees import Trees
from bdra.parameters import Parameters


class LogisticParameters(Parameters):
    ridge: float = Field(1.0, ge=1e-9, le=1e9)


class ForestParameters(Parameters):
    trees: int = Field(100, ge=1, le=10_000)
    min_leaf: int = Field(1, ge=1)
    random_state: int | None = Field(None, ge=0, lt=2**32)


class BoostingParameters(Parameters):
    rounds: int = Field(100, ge=1, le=10_000)
    learning_rate: float = Field(0.1, gt=0, le=1)
    leaves: int = Field(31, ge=2, le=10_000)
    ridge: float = Field(1.0, ge=0, le=1e9)


def _logistic(params: Params, inputs: Inputs, _: Context) -> Predicted:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    regression = LogisticRegression(C=1 / LogisticParameters(**params).ridge, max_iter=1000)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        scores, encoding = _fit(regression, inputs)
    layer = np.c_[regression.coef_, regression.intercept_]
    by_class = layer if len(layer) > 1 else np.r_[np.zeros_like(layer), layer]
    return Predicted(
        scores, lambda: Softmax(encoding=encoding, layers=[by_class]), backend="sklearn"
    )


def _forest(params: Params, inputs: Inputs, context: Context) -> Predicted:
    given = ForestParameters(**params)
    seed = context.seed if given.random_state is None else given.random_state
    train, test, encoding = inputs.encoded(as_in_papers=False)
    forest = Forest.grown(
        train, inputs.labels, inputs.weights, trees=given.trees, min_leaf=given.min_leaf, seed=seed
    )
    return Predicted(
        forest.probabilities(test), lambda: Trees.of_forest(forest, encoding), backend="sklearn"
    )


def _boosting(params: Params, inputs: Inputs, context: Context) -> Predicted:
    from sklearn.ensemble import HistGradientBoostingClassifier

    given = BoostingParameters(**params)
    booster = HistGradientBoostingClassifier(
        max_iter=given.rounds,
        learning_rate=given.learning_rate,
        max_leaf_nodes=given.leaves,
        l2_regularization=given.ridge,
        min_samples_leaf=min(
            len(inputs.labels) // 10 + 1, 20
        ),  # With 20, a small table has no cut.
        early_stopping=False,  # Its hold-out fails on a class of one row.
        random_state=context.seed,
    )
    scores, encoding = _fit(booster, inputs)
    return Predicted(scores, lambda: Trees.of_booster(booster, encoding), backend="sklearn")


def _fit(estimator: Any, inputs: Inputs) -> tuple[Any, Encoding]:
    from sklearn import config_context

    train, test, encoding = inputs.encoded(as_in_papers=False)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        estimator.fit(train, inputs.labels, sample_weight=inputs.weights)
        return estimator.predict_proba(test), encoding


def _logistic_seconds(_: Params, shape: Shape) -> float:
    return 0.01 + 3e-8 * shape.rows * (shape.width + 20) * shape.classes


def _forest_seconds(params: Params, shape: Shape) -> float:
    sorting = 0.2 + 0.8 * min(shape.columns / shape.width, 1)  # Indicators are quick to sort.
    per_column = 6e-8 * shape.rows * math.log2(shape.rows + 2) * sorting
    per_tree = 1.3e-3 + per_column * math.sqrt(shape.width)
    return ForestParameters(**params).trees * per_tree


def _boosting_seconds(params: Params, shape: Shape) -> float:
    trees = BoostingParameters(**params).rounds * (shape.classes if shape.classes > 2 else 1)
    return trees * (8e-4 + shape.width * (3e-5 + 3e-9 * shape.rows) + 1e-7 * shape.rows)


LOGISTIC = Kind("logistic", "1", LogisticParameters.resolve, _logistic, _logistic_seconds, True)
FOREST = Kind("forest", "1", ForestParameters.resolve, _forest, _forest_seconds, True)
BOOSTING = Kind("boosting", "1", BoostingParameters.resolve, _boosting, _boosting_seconds, True)
