"""What the scikit-learn estimators share that take a table as it is."""

import os
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from bdra.arrays import Floats, Ints
from bdra.data import weights
from bdra.errors import InputError
from bdra.estimators import labels
from bdra.estimators.validation import in_training_order
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card
from bdra.models.classifier import Classifier
from bdra.models.fitted import Fitted
from bdra.models.inputs import inputs_of
from bdra.parameters import Parameters


class OnTables(BaseEstimator):  # type: ignore[misc]
    def _training_rows(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[pd.DataFrame, Ints, Floats | None]:
        """Those with a label and a weight. A class that has none is no class."""
        features = self._frame(X, reset=True)
        classes, codes = labels.encode(y, features)
        given = None if sample_weight is None else weights.checked(sample_weight, len(codes))
        if unlabelled := np.count_nonzero(codes < 0):
            warnings.warn(f"Rows with no label were left out: {unlabelled}.", stacklevel=3)
        used = (codes >= 0) & (given is None or given > 0)
        if not used.all():
            present, codes = np.unique(codes[used], return_inverse=True)
            features, classes = features[used], classes[present]
            labels.check_classes(classes)
        self.classes_, self._target = classes, getattr(y, "name", None)
        return features, codes, None if given is None else weights.as_cases(given[used])

    def _keep(
        self,
        kind: str,
        parameters: Parameters,
        model: Table | Card,
        features: pd.DataFrame,
        codes: Ints,
    ) -> None:
        inputs, class_rows = inputs_of(features, model.names), (*np.bincount(codes).tolist(),)
        self._fitted = Fitted(f"none+{kind}", parameters.model_dump(), model, inputs, class_rows)
        self.selected_features_ = model.names

    def _frame(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        X = in_training_order(self, X, reset=reset)
        if not isinstance(X, pd.DataFrame):
            # NumPy would turn a list of words and numbers into words alone.
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            listed = np.array(X, object) if mixed else X
            X = check_array(listed, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame, names = pd.DataFrame(X, copy=False), self._names()
        if reset and (frame.empty or len(set(names)) < len(names)):
            raise InputError("The table needs at least one row, and columns with distinct names.")
        return frame if frame.columns.tolist() == names else frame.set_axis(names, axis=1)

    def _names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{column}" for column in range(self.n_features_in_)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


class Readable(ClassifierMixin, OnTables):  # type: ignore[misc]
    """A classifier whose printed form is the model."""

    def predict_proba(self, X: Any) -> Floats:
        """Shape (rows, classes)."""
        features = self._frame(X)
        return self._fitted.probabilities(features)

    def predict(self, X: Any) -> NDArray[Any]:
        most_likely = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[most_likely])

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's ``prediction``, a ``p_`` column per class, and the ``rule`` behind it."""
        features = self._frame(X)
        return self._fitted.predictions(features, self.classes_).set_axis(features.index)

    def to_sql(self, dialect: str | None = None, score: object = None) -> str:
        """One expression that gives the class or, with ``score``, that label's probability.

        ``dialect`` is as for ``bdra show``.
        """
        return self._classifier().to_sql(dialect, score)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra classify` read."""
        self._classifier().save(path)

    def _classifier(self) -> Classifier:
        check_is_fitted(self)
        names, target = self._names(), str(self._target or "class")
        while target in names:
            target += "_"
        classes, as_text = tuple(map(str, self.classes_)), isinstance(self.classes_[0], str)
        return Classifier.of_columns(
            self._fitted, classes, target, (*names, target), text_labels=as_text
        )
