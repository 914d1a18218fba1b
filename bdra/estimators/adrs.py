"""ADRS as scikit-learn estimators."""

import warnings
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bdra.estimators.base import OnTables, ReadableClassifier
from bdra.methods.adrs.method import ADRSReduction, output_names, reduce
from bdra.methods.adrs.table import Table

NO_FEATURE = "no feature kept"


class _ADRS(OnTables):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search for the table. ``X`` is (rows, features); text and missing values are welcome.

        A whole-number weight is so many copies of its row. Other weights count only relatively.
        """
        self._fit(ADRSReduction.check(self.get_params()).learner, X, y, sample_weight)
        self.search_error_ = self._table.search_error
        return self

    @property
    def table_(self) -> pd.DataFrame:
        """The printed table: a row per rule."""
        return self._printed()

    @property
    def _table(self) -> Table:
        return cast(Table, self._classifier.model)


class ADRSClassifier(ReadableClassifier, _ADRS):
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
        Weigh the classes by their rows, or equally, in `predict`. Probabilities stay real rates.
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


class ADRSTransformer(TransformerMixin, _ADRS):  # type: ignore[misc]
    """Reduce a table to the features that ADRS keeps, under their own names.

    It has the parameters and attributes of `ADRSClassifier`, and one parameter more. If it keeps no
    feature, it gives one column of zeros, since the next step of a pipeline would refuse none.

    Parameters
    ----------
    output : {"select", "ordinal", "onehot"}
        The kept features' original values, their level numbers from 0, or an indicator per level.
        A missing value that has no level is NaN among the numbers, and sets no indicator.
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
        if self.output == "select":
            reduced = self._as_given(X)[self.selected_features_]
        else:
            derived = self._classifier.with_derived(self._frame(X))
            reduced = reduce(self._table.features, derived, self.output)
        if not self.selected_features_:
            warnings.warn("ADRS kept no feature, so the output is a column of zeros.", stacklevel=2)
            reduced = pd.DataFrame({NO_FEATURE: 0.0}, reduced.index)
        return reduced if isinstance(X, pd.DataFrame) else reduced.to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        renamed = dict(zip(self._names(), given, strict=True))
        if self.output == "select":
            return np.array([renamed[n] for n in self.selected_features_] or [NO_FEATURE], object)
        features = [
            each.renamed(renamed.get(each.name, each.name)) for each in self._table.features
        ]
        return np.array(output_names(features, self.output) or [NO_FEATURE], object)
