"""ADRS as scikit-learn estimators."""

import os
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from bdra import labels
from bdra.adrs import rules
from bdra.adrs.fitting import ADRSParameters, fit_table
from bdra.adrs.outputs import TransformerParameters, output_names, reduce
from bdra.errors import InputError
from bdra.models.classifier import Classifier
from bdra.validation import in_training_order


class _ADRS(BaseEstimator):  # type: ignore[misc]
    _parameters: type[ADRSParameters] = ADRSParameters

    def fit(self, X: Any, y: Any) -> Self:
        """Search for the table. ``X`` is (rows, features); text and missing values are welcome."""
        parameters = self._parameters.check(self.get_params())
        features = self._frame(X, reset=True)
        self.classes_, codes = labels.encode(y, features)
        if unlabelled := np.count_nonzero(codes < 0):
            warnings.warn(f"Rows with no label were left out: {unlabelled}.", stacklevel=2)
            features, codes = features[codes >= 0], codes[codes >= 0]
        self._table = fit_table(features, codes, parameters)
        for caution in self._table.cautions():
            warnings.warn(caution, stacklevel=2)
        self._trained_with, self._target = parameters, getattr(y, "name", None)
        self.selected_features_ = self._table.names
        self.search_error_ = self._table.search_error
        return self

    @property
    def table_(self) -> pd.DataFrame:
        """The printed table: a row per rule."""
        check_is_fitted(self)
        return rules.as_frame(self._table, self.classes_)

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


class ADRSClassifier(ClassifierMixin, _ADRS):  # type: ignore[misc]
    """A classifier that is one readable table.

    Parameters
    ----------
    bins : "auto" or int
        The most bins that a numeric feature is cut into. "auto" is 32, rising to 256 on large data.
    missing : {"pseudo-bin", "mean-field"}
        Give missing values a bin of their own, or spread such a row over the feature's levels.
    direction : {"forward", "backward"}
        Start with every feature eliminated, or with a level for every bin.
    technique : {"winding", "sequential"}
        Take the best merge or split, or only go on in the search's direction.
    criterion : {"evidence", "error"}
        What the search optimises. "error" is the paper's.
    priors : {"observed", "equal"}
        Weigh the classes by their rows, or equally.
    max_cells : int or None
        A bound on the table's cells. None is 1,024 for "evidence" and 1,048,576 for "error".

    Attributes
    ----------
    table_ : DataFrame
        The printed rules: a condition per kept feature, ``class``, ``probability`` and ``rows``.
    selected_features_ : list of str
        The kept features. Columns without names are called x0, x1 and so on.
    search_error_ : float
        P(e) of the table on its training rows. It is no estimate of the error on new rows.
    classes_ : ndarray of shape (classes,)
    """

    def __init__(
        self,
        bins: int | str = "auto",
        missing: str = "pseudo-bin",
        direction: str = "forward",
        technique: str = "winding",
        criterion: str = "evidence",
        *,
        priors: str = "observed",
        max_cells: int | None = None,
    ) -> None:
        self.bins = bins
        self.missing = missing
        self.direction = direction
        self.technique = technique
        self.criterion = criterion
        self.priors = priors
        self.max_cells = max_cells

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shape (rows, classes): the probabilities of each row's cell."""
        features = self._frame(X)
        return self._table.probabilities(self._table.assign(features))

    def predict(self, X: Any) -> NDArray[Any]:
        most_likely = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[most_likely])

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's ``prediction``, a ``p_`` column per class, and the ``rule`` that it met."""
        features = self._frame(X)
        return rules.explain(self._table, self.classes_, features).set_axis(features.index)

    def to_sql(self) -> str:
        """A ``CASE`` expression that gives the class, or NULL where no single rule applies."""
        return self._classifier().to_sql()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra classify` read."""
        self._classifier().save(path)

    def _classifier(self) -> Classifier:
        check_is_fitted(self)
        names, target = self._names(), str(self._target or "class")
        while target in names:
            target += "_"
        classes, as_text = tuple(map(str, self.classes_)), isinstance(self.classes_[0], str)
        columns = (*names, target)
        return Classifier.of_columns(
            self._table, classes, target, columns, self._trained_with, as_text
        )


class ADRSTransformer(TransformerMixin, _ADRS):  # type: ignore[misc]
    """Reduce a table to the features that ADRS keeps, under their own names.

    It has the parameters and attributes of `ADRSClassifier`, and one parameter more.

    Parameters
    ----------
    output : {"select", "ordinal", "onehot"}
        The kept features' original values, their level numbers from 0, or an indicator per level.
        A missing value that has no level is NaN among the numbers, and sets no indicator.
    """

    _parameters = TransformerParameters

    def __init__(
        self,
        bins: int | str = "auto",
        missing: str = "pseudo-bin",
        direction: str = "forward",
        technique: str = "winding",
        criterion: str = "evidence",
        *,
        priors: str = "observed",
        max_cells: int | None = None,
        output: str = "select",
    ) -> None:
        self.bins = bins
        self.missing = missing
        self.direction = direction
        self.technique = technique
        self.criterion = criterion
        self.priors = priors
        self.max_cells = max_cells
        self.output = output

    def transform(self, X: Any) -> Any:
        """A DataFrame for one of pandas, so that columns keep their types, and else an array."""
        features = self._frame(X)
        if not self.selected_features_:
            warnings.warn("ADRS kept no feature, so the output has no column.", stacklevel=2)
        reduced = reduce(self._table, features, self.output)
        return reduced if isinstance(X, pd.DataFrame) else reduced.to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        renamed = dict(zip(self._names(), given, strict=True))
        features = [feature.renamed(renamed[feature.name]) for feature in self._table.features]
        return np.array(output_names(features, self.output), object)
