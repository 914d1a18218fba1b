"""scikit-learn's histogram gradient boosting."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from bdra.data.dataset import Shape
from bdra.data.target import Target
from bdra.methods.method import Context, Inputs, Learner, Model, Native
from bdra.methods.trees import LEAF, Tree, Trees


class Boosting(Learner):
    kind = "boosting"
    title = "boosted trees"

    rounds: int = Field(100, ge=1, le=10_000)
    learning_rate: float = Field(0.1, gt=0, le=1)
    leaves: int = Field(31, ge=2, le=10_000)
    ridge: float = Field(1.0, ge=0, le=1e9)

    def seconds(self, shape: Shape) -> float:
        trees = self.rounds * (shape.classes if shape.classes > 2 else 1)
        return trees * (8e-4 + shape.width * (3e-5 + 3e-9 * shape.rows) + 1e-7 * shape.rows)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        from sklearn import config_context
        from sklearn.ensemble import HistGradientBoostingClassifier

        booster = HistGradientBoostingClassifier(
            max_iter=self.rounds,
            learning_rate=self.learning_rate,
            max_leaf_nodes=self.leaves,
            l2_regularization=self.ridge,
            min_samples_leaf=min(len(target) // 10 + 1, 20),  # With 20, a small table has no cut.
            early_stopping=False,  # Its hold-out fails on a class of one row.
            random_state=context.seed,
        )
        encoding = inputs.encoding()
        with config_context(assume_finite=True, skip_parameter_validation=True):
            booster.fit(inputs.encoded(encoding), target.values, sample_weight=target.cases)
        context.details.backend = "sklearn"
        return Native(
            encoding,
            booster.predict_proba,
            lambda: Trees.of("boosting", [*_trees(booster)], encoding),
        )


def _trees(booster: Any) -> Iterator[Tree]:
    """scikit-learn shows these trees only in private attributes. A test holds them to it."""
    logits = np.eye(len(booster.classes_))[-booster.n_trees_per_iteration_ :]
    baseline = booster._baseline_prediction @ logits
    yield Tree(np.array([LEAF]), np.zeros(1), np.zeros(1, int), baseline)
    for predictors in booster._predictors:
        for logit, nodes in zip(logits, (each.nodes for each in predictors), strict=True):
            columns = np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"])
            values = nodes["value"][:, None] * logit
            yield Tree(columns, nodes["num_threshold"], nodes["right"], values)
