"""The network as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bdra.arrays import Floats
from bdra.estimators.base import in_training_order
from bdra.methods.networks import kernel
from bdra.methods.networks.network import ANNParameters, TrainingRows


class ANNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One hidden layer of tanh units, trained by full-batch gradient descent with momentum.

    Parameters
    ----------
    hidden : int
        Units in the hidden layer.
    epochs : int
        The most steps to take.
    learning_rate, momentum : float
        ``step = momentum * step + (1 - momentum) * learning_rate * descent``.
    min_gradient : float
        Training stops when the gradient's norm is under this.
    random_state : int, RandomState or None
        Seeds the initial weights.

    Attributes
    ----------
    n_iter_ : int
        The steps taken.
    diverged_ : bool
        Whether the weights stopped being finite. Such a network predicts the majority class.
    classes_ : ndarray of shape (classes,)
    """

    def __init__(
        self,
        hidden: int = 10,
        epochs: int = 4000,
        learning_rate: float = 0.5,
        momentum: float = 0.1,
        min_gradient: float = 1e-10,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.min_gradient = min_gradient
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """``X`` is (rows, inputs), all finite numbers."""
        parameters = ANNParameters.check(self.get_params() | {"random_state": None})
        X, y = validate_data(self, in_training_order(self, X, reset=True), y, dtype=np.float64)
        if y.dtype.kind not in "biu":  # Those are always classes, and the check is slow.
            check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        problem = TrainingRows.of(X, labels)
        start = problem.initial_weights(parameters.hidden, check_random_state(self.random_state))
        self._network = kernel.train(problem, start, parameters)
        self.n_iter_ = self._network.epochs
        self.diverged_ = self._network.diverged
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Shape (rows, classes): the outputs, kept above 0 and scaled to sum to 1."""
        check_is_fitted(self)
        X = in_training_order(self, X, reset=False)
        return self._network.probabilities(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: Any) -> NDArray[Any]:
        largest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[largest])
