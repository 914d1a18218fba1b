"""scikit-learn's random forest, grown tree by tree.

On a small table, `RandomForestClassifier` spends most of its time copying estimators and making
random generators. These are the same trees without that, and a test holds them to it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bdra.arrays import Floats, Ints


@dataclass(frozen=True)
class Forest:
    trees: list[Any]
    """Each is the ``tree_`` of a `DecisionTreeClassifier`."""

    @classmethod
    def grown(
        cls,
        inputs: Floats,
        labels: Ints,
        weights: Floats | None,
        *,
        trees: int = 100,
        min_leaf: int = 1,
        seed: int,
    ) -> Self:
        """``inputs`` are finite. A row is drawn for a tree in proportion to its weight."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        values, n_rows = np.asfortranarray(inputs, np.float32), len(labels)
        shares = None if weights is None else weights / weights.sum()
        random = np.random.RandomState(seed)
        grower = DecisionTreeClassifier(
            max_features="sqrt", min_samples_leaf=min_leaf, random_state=random
        )

        def grow(own_seed: int) -> Any:
            random.seed(own_seed)
            drawn = np.bincount(random.choice(n_rows, n_rows, p=shares), minlength=n_rows)
            random.seed(own_seed)
            return grower.fit(values, labels, drawn.astype(float), check_input=False).tree_

        with config_context(assume_finite=True, skip_parameter_validation=True):
            return cls([grow(each) for each in random.randint(2**31 - 1, size=trees)])

    def probabilities(self, inputs: Floats) -> Floats:
        values = np.ascontiguousarray(inputs, np.float32)
        return np.asarray(sum(tree.predict(values) for tree in self.trees) / len(self.trees))

    def importances(self) -> Floats:
        """Each input's share of the impurity that the trees remove."""
        total = np.sum([tree.compute_feature_importances() for tree in self.trees], axis=0)
        return np.asarray(total / (total.sum() or 1))
