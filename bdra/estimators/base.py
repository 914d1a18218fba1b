"""What the scikit-learn estimators share: their checks of rows and labels, and their fit."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from bdra.arrays import Bools, Floats
from bdra.data import weights
from bdra.data.dataset import Dataset
from bdra.data.rules import ColumnRules
from bdra.data.target import Classes
from bdra.errors import InputError
from bdra.methods.method import Learner
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.models.classifier import Classifier
from bdra.models.trained import Trained
from bdra.reading import typed
from bdra.reading.formats import frames
from bdra.reading.schema import Column, Schema, kind_of


class OnTables(BaseEstimator):  # type: ignore[misc]
    def _fit(
        self, learner: Learner, X: Any, y: Any, sample_weight: Any, monotonic_cst: Any = None
    ) -> None:
        """Learn from the rows that have a label and a weight. A class that has none is no class."""
        features = self._frame(X, reset=True)
        classes, codes = _encode(y, features)
        used, given = self._usable(codes >= 0, sample_weight, stacklevel=4)
        if not used.all():
            present, codes = np.unique(codes[used], return_inverse=True)
            features = features[used]
            classes = classes[present]
            _check_classes(classes)
        names = tuple(map(str, classes))
        target = Classes(codes, names, weights=given, rules=rules_of(monotonic_cst, features))
        if target.rules.monotone:
            if len(names) != 2:
                raise InputError(f"monotonic_cst is for two classes, and there are {len(names):,}.")
            target = replace(target, named_positive=names[1])
        name = self._target_name(y, features, "class")
        classifier = making.fit(Pipeline.of(learner), Dataset.of(features, target), name)
        assert isinstance(classifier, Classifier)
        self._classifier = classifier.reading(
            self._schema_for(classifier), text_labels=isinstance(classes[0], str)
        )
        self.classes_ = classes
        self.selected_features_ = classifier.selected_features_
        for caution in classifier.model.cautions():
            warnings.warn(caution, stacklevel=3)

    @staticmethod
    def _usable(
        is_labelled: Bools, sample_weight: Any, stacklevel: int = 3
    ) -> tuple[Bools, Floats | None]:
        """Mark the rows that have a label and a weight, and return the weights of those."""
        given = None if sample_weight is None else weights.checked(sample_weight, len(is_labelled))
        if unlabelled := np.count_nonzero(~is_labelled):
            warnings.warn(f"Rows with no label were left out: {unlabelled}.", stacklevel=stacklevel)
        used = is_labelled & (given is None or given > 0)
        return used, None if given is None else given[used]

    @staticmethod
    def _target_name(y: Any, features: pd.DataFrame, otherwise: str) -> str:
        name = str(getattr(y, "name", None) or otherwise)
        while name in features:
            name += "_"
        return name

    def _printed(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._classifier.printed(self.classes_)

    def _frame(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        """Return the rows as a model takes them. With ``reset``, they are the training rows."""
        frame = self._as_given(X, reset=reset)
        if not reset:
            return typed.read(frame, self._fitted_columns())
        self._columns, features = typed.infer(frame)
        return features

    def _as_given(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        X = in_training_order(self, X, reset=reset)
        if not isinstance(X, pd.DataFrame):
            # NumPy would turn a list of words and numbers into words alone.
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            listed = np.array(X, object) if mixed else X
            X = check_array(listed, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = pd.DataFrame(X, copy=False)
        names = self._names()
        if reset and (frame.empty or len(set(names)) < len(names)):
            raise InputError("The table needs at least one row, and columns with distinct names.")
        return frame if frame.columns.tolist() == names else frame.set_axis(names, axis=1)

    def _fitted_columns(self) -> Sequence[Column]:
        return self._classifier.schema.features

    def _schema_for(self, trained: Trained) -> Schema:
        """Return its schema, with all that was learned of how the columns are written."""
        return trained.schema.model_copy(update={"features": self._columns})

    def _names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{column}" for column in range(self.n_features_in_)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


class ReadableClassifier(ClassifierMixin, OnTables):  # type: ignore[misc]
    """A classifier whose printed form is the model."""

    def predict_proba(self, X: Any) -> Floats:
        """Shape (rows, classes)."""
        features = self._frame(X)
        return self._classifier.scores(features)

    def predict(self, X: Any) -> NDArray[Any]:
        features = self._frame(X)
        predicted, _ = self._classifier.predictions(features)
        return np.asarray(self.classes_[predicted])

    def explain(self, X: Any, reasons: int = 0) -> pd.DataFrame:
        """Each row's ``prediction``, a ``p_`` column per class, ``rule`` and any ``reasons``."""
        features = self._frame(X)
        return self._classifier.explained(features, self.classes_, reasons).set_axis(features.index)

    def to_sql(self, dialect: str | None = None, score: object = None) -> str:
        """One expression that gives the class or, with ``score``, that label's probability.

        ``dialect`` is as for ``bdra show``.
        """
        check_is_fitted(self)
        return self._classifier.to_sql(dialect, score)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra predict` read."""
        check_is_fitted(self)
        self._classifier.save(path)


def rules_of(monotonic_cst: Any, features: pd.DataFrame) -> ColumnRules:
    """Read scikit-learn's form: 1, 0 or -1 for each column, in order or by name."""
    if monotonic_cst is None:
        return ColumnRules()
    signs = monotonic_cst
    if not isinstance(signs, Mapping):
        if np.shape(signs) != (features.shape[1],):
            raise InputError(
                f"monotonic_cst must have a value for each of the {features.shape[1]} columns, or "
                "be a dict by their names."
            )
        signs = dict(zip(features, signs, strict=True))
    for name, sign in signs.items():
        if name not in features:
            raise InputError(f"monotonic_cst names {name!r}, which is no column.")
        if sign not in (-1, 0, 1):
            raise InputError(f"monotonic_cst must be 1, 0 or -1 for {name!r}, not {sign!r}.")
        if sign and kind_of(features[name]) != "numbers":
            raise InputError(
                f"monotonic_cst is for numbers, and {name!r} holds {kind_of(features[name])}."
            )
    return ColumnRules(
        monotone={name: "up" if sign > 0 else "down" for name, sign in signs.items() if sign}
    )


def as_series(y: Any, rows: Any) -> pd.Series:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    labels = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(_keep_types(y), warn=True))
    check_consistent_length(rows, labels)
    return labels


def _encode(y: Any, rows: Any) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Return the classes that occur, sorted, and each row's place: -1 if it has no label."""
    codes, values = pd.factorize(as_series(y, rows), sort=True)
    classes = np.asarray(pd.Series(values.tolist()))
    if classes.dtype.kind == "f" and not all(value.is_integer() for value in classes):
        raise InputError(
            "Unknown label type: the target is continuous, and this is a classifier. "
            "Use ScorecardRegressor, or cut it into ranges, for example with pandas.qcut."
        )
    _check_classes(classes)
    return classes, codes.astype(np.int64)


def _check_classes(classes: NDArray[Any]) -> None:
    if len(classes) < 2:
        raise InputError(
            f"The target has {'only one class' if len(classes) else 'no label'}, so there is "
            "nothing to tell apart. Check the target column, or add rows of another class."
        )


def _keep_types(y: Any) -> Any:
    """NumPy would turn a list of words and NaN into words alone."""
    return np.array(y, object) if isinstance(y, list | tuple) else y


def in_training_order(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Return any DataFrame as one of pandas, whose names scikit-learn compares with training's.

    It compares only names that are text, so the order of others is checked here.
    """
    X = frames.to_pandas(X)
    names = X.columns.tolist() if isinstance(X, pd.DataFrame) else []
    if reset:
        estimator._column_labels = [] if all(isinstance(name, str) for name in names) else names
    trained = getattr(estimator, "_column_labels", [])
    if names != trained and set(names) == set(trained):
        raise InputError("The columns must be in the same order as they were in fit.")
    return X
