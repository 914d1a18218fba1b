"""scikit-learn's random forest, grown tree by tree.

On a small table, `RandomForestClassifier` spends most of its time copying estimators and making
random generators. These are the same trees without that, and a test holds them to it.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from bdra.arrays import Floats
from bdra.data.dataset import Shape
from bdra.data.target import Numbers, Target
from bdra.methods.method import Context, Inputs, Learner, Model, Native
from bdra.methods.trees import LEAF, Tree, Trees

_COLUMNS_TRIED = 1 / 3
_SMALLEST_CUT = 5
"""For a number, as Breiman has them: the share of columns at each node, and its fewest rows."""
_LEAF_DIGITS = 4


class Forest(Learner):
    kind = "forest"
    title = "a random forest"
    targets = (Target,)
    memorises = True

    trees: int = Field(100, ge=1, le=10_000)
    min_leaf: int = Field(1, ge=1)
    sample: int | None = Field(None, ge=1, description="the most rows that a tree draws, from 1")
    random_state: int | None = Field(None, ge=0, lt=2**32)

    def seconds(self, shape: Shape) -> float:
        sorting = 0.2 + 0.8 * min(shape.columns / shape.width, 1)  # Indicators are quick to sort.
        rows = min(shape.rows, self.sample or shape.rows)
        per_column = 6e-8 * rows * math.log2(rows + 2) * sorting
        tried = math.sqrt(shape.width)
        if shape.is_of_a_number:  # It tries more columns, but its trees are smaller.
            tried = 0.5 * _COLUMNS_TRIED * math.sqrt(shape.columns * shape.width)
        return self.trees * (1.3e-3 + 2e-8 * shape.rows + per_column * tried)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model:
        encoding = inputs.encoding()
        grown = self.grow(inputs.encoded(encoding), target, target.cases, context.seed)
        context.details.backend = "sklearn"
        return Native(
            encoding,
            partial(votes, grown),
            lambda: Trees.of("forest", [*map(_arrays, grown)], encoding),
        )

    def grow(self, encoded: Floats, target: Target, weights: Floats | None, seed: int) -> list[Any]:
        """Return the ``tree_`` of each tree. A row is drawn in proportion to its weight."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        values = np.asfortranarray(encoded, np.float32)
        n_rows = len(target)
        n_drawn = min(n_rows, self.sample or n_rows)
        shares = None if weights is None else weights / weights.sum()
        random = np.random.RandomState(seed if self.random_state is None else self.random_state)
        labels = target.values
        grower = DecisionTreeClassifier(max_features="sqrt")
        if isinstance(target, Numbers):  # A tree takes a small variance for none.
            labels = target.standardised()
            grower = DecisionTreeRegressor(
                max_features=_COLUMNS_TRIED, min_samples_split=_SMALLEST_CUT
            )
        grower.set_params(min_samples_leaf=self.min_leaf, random_state=random)

        def grow_one(own_seed: int) -> Any:
            random.seed(own_seed)
            drawn = np.bincount(random.choice(n_rows, n_drawn, p=shares), minlength=n_rows)
            random.seed(own_seed)
            tree = grower.fit(values, labels, drawn.astype(float), check_input=False).tree_
            if isinstance(target, Numbers):
                tree.value[:] = target.restored(tree.value, _LEAF_DIGITS)
            return tree

        with config_context(assume_finite=True, skip_parameter_validation=True):
            return [grow_one(each) for each in random.randint(2**31 - 1, size=self.trees)]


def votes(grown: list[Any], encoded: Floats) -> Floats:
    values = np.ascontiguousarray(encoded, np.float32)
    total = np.asarray(sum(tree.predict(values) for tree in grown))
    return np.asarray(total.reshape(len(values), -1) / len(grown))


def importances(grown: list[Any]) -> Floats:
    """Return each input's share of the impurity that the trees remove."""
    total = np.sum([tree.compute_feature_importances() for tree in grown], axis=0)
    return np.asarray(total / (total.sum() or 1))


def _arrays(tree: Any) -> Tree:
    columns = np.maximum(tree.feature, LEAF)
    return Tree(columns, tree.threshold, tree.children_right, tree.value[:, 0])
