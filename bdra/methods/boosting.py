"""scikit-learn's histogram gradient boosting, on categories and missing values as they are."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from bdra.arrays import Bools, Floats
from bdra.data.codes import MAX_CODES, Codes
from bdra.data.dataset import Shape
from bdra.data.resampling import for_validation
from bdra.data.target import Numbers, Target
from bdra.methods.method import Context, Inputs, Learner
from bdra.methods.trees import LEAF, Tree, Trees

FEWEST_TO_STOP = 2000
"""With fewer rows, those that say when to stop would be too few, and be missed in training."""
FIXED_ROUNDS = 100
MOST_ROUNDS = 600
_FEW_ROUNDS = 60
"""A signal that is spent so soon is weak. It gains from smaller steps and the validation rows."""
_PATIENCE = 40
"""Rounds without a gain. With more than two classes, each round has many trees, and it is less."""
_COLUMNS_TRIED = 0.6
"""At each node. Without the strongest at times, it finds columns that matter only together."""
_LEAST_GAIN = 1e-3
"""The least that is a gain, as a share of a guess's loss."""
_LEAST_SQUARED_GAIN = 1e-5
"""The same for a number, whose loss may be a very small share of a guess's and still matter."""
_LEAF_DIGITS = 6


class Boosting(Learner):
    kind = "boosting"
    title = "boosted trees"
    version = "2"
    targets = (Target,)
    one_hot = False
    memorises = True
    keeps_directions = True

    rounds: int | None = Field(
        None, ge=1, le=10_000, description="a whole number from 1 to 10000; unset, it stops early"
    )
    learning_rate: float = Field(0.1, gt=0, le=1)
    leaves: int = Field(31, ge=2, le=10_000)
    ridge: float = Field(1.0, ge=0, le=1e9)

    def seconds(self, shape: Shape) -> float:
        usual = (shape.rows / 10) ** 0.55 * (0.1 / self.learning_rate) ** 0.5
        if shape.is_of_a_number and shape.rows >= FEWEST_TO_STOP:  # It goes on gaining for longer.
            usual = max(usual, 5 * FIXED_ROUNDS)
        rounds = self.rounds or min(max(usual, FIXED_ROUNDS), MOST_ROUNDS)
        trees = rounds * (shape.classes if shape.classes > 2 else 1)
        leaves = min(self.leaves, shape.rows / 30 + 2)
        per_leaf = 6e-5 + 2e-6 * shape.columns
        per_row = 4e-8 + 1e-9 * shape.columns * np.log2(leaves)
        return float(0.02 + trees * (2e-4 + leaves * per_leaf + shape.rows * per_row))

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Trees:
        stops = self.rounds is None and len(target) >= FEWEST_TO_STOP
        validation = np.zeros(len(target), bool)
        if stops:
            validation = for_validation(target.strata, context.seed)
        codes = inputs.shared(("codes", stops), lambda: Codes.of(inputs.features, ~validation))
        context.details.backend = "sklearn"
        coded = inputs.encoded(codes)
        if self.rounds is None and not stops and isinstance(target, Numbers):
            return self._for_few_numbers().fit(inputs, target, context)
        trees, rounds = self.grow(codes, coded, target, validation, context.seed)
        if stops and 0 < rounds <= _FEW_ROUNDS and target.n_scores <= 2:
            slower = {"rounds": round(2.5 * rounds), "learning_rate": self.learning_rate / 2}
            trees, rounds = self.with_params(slower).grow(
                codes, coded, target, np.zeros_like(validation), context.seed
            )
        context.details.epochs = rounds
        return trees

    def _for_few_numbers(self) -> "Boosting":
        """Where nothing says when to stop, more and smaller trees follow a number better."""
        return self.with_params(
            {
                "rounds": 2 * FIXED_ROUNDS,
                "learning_rate": 0.7 * self.learning_rate,
                "leaves": min(self.leaves, 12),
            }
        )

    def grow(
        self, codes: Codes, coded: Floats, target: Target, validation: Bools, seed: int
    ) -> tuple[Trees, int]:
        """Return the trees and their rounds. If there are ``validation`` rows, they stop it."""
        from sklearn import config_context
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        stops = bool(validation.any())
        fewest_in_leaf = min(len(target) // 10 + 1, 20)  # With 20, a small table has no cut.
        columns_tried = _COLUMNS_TRIED
        if isinstance(target, Numbers):
            if len(target) < FEWEST_TO_STOP:
                fewest_in_leaf = min(fewest_in_leaf, 6)
                columns_tried = 0.4
            make = HistGradientBoostingRegressor
            labels = target.standardised()
            least_gain = _LEAST_SQUARED_GAIN
        else:
            make = HistGradientBoostingClassifier
            labels = target.values
            least_gain = -_LEAST_GAIN * float(target.guess() @ np.log(target.guess()))
        by_column = target.directions
        directions = [by_column.get(name, 0) for name in codes.sources]
        booster = make(
            max_iter=self.rounds or (MOST_ROUNDS if stops else FIXED_ROUNDS),
            learning_rate=self.learning_rate,
            max_leaf_nodes=self.leaves,
            l2_regularization=self.ridge,
            min_samples_leaf=fewest_in_leaf,
            categorical_features=np.arange(coded.shape[1]) < len(codes.categories),
            early_stopping=stops,
            n_iter_no_change=_PATIENCE if target.n_scores <= 2 else _PATIENCE // 4,
            max_features=columns_tried,
            monotonic_cst=directions if any(directions) else None,
            tol=least_gain,
            random_state=seed,
        )
        weights = target.cases
        stopping = {}
        if stops:
            stopping = {"X_val": coded[validation], "y_val": labels[validation]}
            if weights is not None:
                stopping["sample_weight_val"] = weights[validation]
        learned = ~validation
        training = coded[learned]
        training[:, np.isnan(training).all(axis=0)] = 0  # scikit-learn fails on an empty column.
        with config_context(skip_parameter_validation=True):
            booster.fit(
                training,
                labels[learned],
                sample_weight=None if weights is None else weights[learned],
                **stopping,
            )
        rounds = int(np.argmax(booster.validation_score_)) if stops else booster.n_iter_
        return Trees.of("boosting", [*_trees(booster, rounds, target)], codes), rounds


def _trees(booster: Any, rounds: int, target: Target) -> Iterator[Tree]:
    """scikit-learn shows these trees only in private attributes. A test holds them to it."""
    outputs = range(target.n_scores)[-booster.n_trees_per_iteration_ :]
    baselines = booster._baseline_prediction.ravel()
    if isinstance(target, Numbers):
        baselines = target.restored(baselines, _LEAF_DIGITS)
    for output, baseline in zip(outputs, baselines, strict=True):
        yield Tree(np.array([LEAF]), np.zeros(1), np.zeros(1, int), np.array([[baseline]]), output)
    for predictors in booster._predictors[:rounds]:
        for output, predictor in zip(outputs, predictors, strict=True):
            nodes = predictor.nodes
            words = predictor.raw_left_cat_bitsets.astype("<u4")
            members = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
            is_set = nodes["is_categorical"] > nodes["is_leaf"]
            values = nodes["value"].round(_LEAF_DIGITS)
            if isinstance(target, Numbers):
                values = target.restored(values, _LEAF_DIGITS, is_change=True)
            yield Tree(
                columns=np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"]),
                cuts=np.minimum(nodes["num_threshold"], MAX_CODES),
                rights=nodes["right"],
                values=values[:, None],
                output=output,
                missing_left=np.flatnonzero(nodes["missing_go_to_left"] > nodes["is_leaf"]),
                sets=[np.flatnonzero(members[each]) for each in nodes["bitset_idx"][is_set]],
            )
