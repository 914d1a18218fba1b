"""The scorecard as a scikit-learn classifier, and as a regressor."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.resampling import in_sample
from bdra.data.target import Numbers
from bdra.errors import InputError
from bdra.estimators.base import OnTables, ReadableClassifier, as_series, rules_of
from bdra.methods.method import Context
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.method import Scorecard
from bdra.methods.scorecard.number_fitting import SAMPLE_ROWS
from bdra.models import held_out
from bdra.models.regressor import Regressor
from bdra.reading.schema import LARGEST_TARGET, Column


class ScorecardClassifier(ReadableClassifier):
    """A classifier that is one printed card: add up the points of the rows that hold.

    Ten more points double a class's odds.

    Parameters
    ----------
    max_rows : int
        The most rows that the card may have, with its base row. It stops sooner if more would not
        pay.
    interactions : bool
        Whether a row may be about several columns.
    monotonic_cst : array-like or dict, optional
        By column, in order or by name: 1 if the chance of ``classes_[1]`` may never fall as the
        column rises, -1 if it may never rise, or 0.
    base_score, base_odds, pdo : float, optional
        A scale: so many points at odds of so many to 1 against the rarer class, and so many more
        to double them. One is enough, and the others are then 600, 50 and 20. With
        ``monotonic_cst``, the odds are against ``classes_[1]``.

    Attributes
    ----------
    card_ : DataFrame
        The printed rows: ``rule``, a ``points_`` column per class, and their ``share`` of the
        training rows. Of two classes only one has points, and one has a ``rate_``.
    selected_features_ : list of str
        The columns that the card uses. Columns without names are called x0, x1 and so on.
    classes_ : ndarray of shape (classes,)
    """

    def __init__(
        self,
        max_rows: int = 40,
        *,
        interactions: bool = True,
        monotonic_cst: Any = None,
        base_score: float | None = None,
        base_odds: float | None = None,
        pdo: float | None = None,
    ) -> None:
        self.max_rows = max_rows
        self.interactions = interactions
        self.monotonic_cst = monotonic_cst
        self.base_score = base_score
        self.base_odds = base_odds
        self.pdo = pdo

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """``X`` is (rows, features); text and missing values are welcome.

        A whole-number weight is so many copies of its row. Other weights count only relatively.
        """
        self._fit(_method_of(self), X, y, sample_weight, self.monotonic_cst)
        return self

    @property
    def card_(self) -> pd.DataFrame:
        return self._printed()


class ScorecardRegressor(RegressorMixin, OnTables):  # type: ignore[misc]
    """A regressor that is one printed card: add up the rows that hold, in the target's own units.

    The ranges take up to five more fits, so they are calibrated when they are first needed. Until
    then it holds a sample of the training rows, which is never saved or pickled.

    Parameters
    ----------
    max_rows : int
        The most rows that the card may have, with its base row.
    form : "auto", "add" or "multiply"
        Whether the rows are amounts or percentages. "auto" tries both for a skewed target that is
        never negative.
    interactions, monotonic_cst
        As for `ScorecardClassifier`. A direction is that of the number.

    Attributes
    ----------
    card_ : DataFrame
        The printed rows: ``rule``, ``points``, ``percent`` if the card multiplies, ``share`` and
        ``mean``.
    selected_features_ : list of str
        The columns that the card uses.
    """

    def __init__(
        self,
        max_rows: int = 40,
        form: str = "auto",
        *,
        interactions: bool = True,
        monotonic_cst: Any = None,
    ) -> None:
        self.max_rows = max_rows
        self.form = form
        self.interactions = interactions
        self.monotonic_cst = monotonic_cst

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """The arguments are as for `ScorecardClassifier`. A row with no ``y`` is left out."""
        pipeline = Pipeline.of(_method_of(self))
        features = self._frame(X, reset=True)
        values = _as_numbers(y, features)
        used, weights = self._usable(~np.isnan(values), sample_weight)
        if not used.any():
            raise InputError("The target has no number, so there is nothing to learn.")
        rules = rules_of(self.monotonic_cst, features)
        data = Dataset.of(features[used], Numbers(values[used], weights=weights, rules=rules))
        regressor = Regressor.fit(pipeline, data, self._target_name(y, features, "y"), Context(0))
        regressor = regressor.reading(self._schema_for(regressor), text_labels=False)
        sampled = in_sample(0, len(data), SAMPLE_ROWS / len(data))
        self._fitted = _Calibrating(regressor, pipeline, data.take(np.flatnonzero(sampled)))
        self.selected_features_ = regressor.selected_features_
        return self

    def predict(self, X: Any) -> Floats:
        features = self._frame(X)
        return self._fitted.regressor.scores(features)[:, 0]

    def predict_range(self, X: Any) -> pd.DataFrame:
        """Each row's ``prediction``, with a ``low`` and a ``high`` that hold 90% of new values."""
        features = self._frame(X)
        return self._fitted.calibrated().with_ranges(features).set_axis(features.index)

    def explain(self, X: Any, reasons: int = 0) -> pd.DataFrame:
        """The same, with the ``rule`` behind each prediction, and any ``reasons``."""
        features = self._frame(X)
        return self._fitted.calibrated().apply(features, reasons).set_axis(features.index)

    def to_sql(self, dialect: str | None = None) -> str:
        """One expression that gives the number. ``dialect`` is as for ``bdra show``."""
        check_is_fitted(self)
        return self._fitted.regressor.to_sql(dialect)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra predict` read."""
        check_is_fitted(self)
        self._fitted.calibrated().save(path)

    @property
    def card_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._fitted.regressor.printed()

    def _fitted_columns(self) -> Sequence[Column]:
        return self._fitted.regressor.schema.features


@dataclass
class _Calibrating:
    """A regressor, with what it takes to give it ranges."""

    regressor: Regressor
    pipeline: Pipeline
    rows: Dataset | None

    def calibrated(self) -> Regressor:
        if self.rows is not None:
            tested = held_out.numbers(self.pipeline, self.rows, seed=0)
            self.regressor = self.regressor.calibrated(tested, self.rows)
            self.rows = None
        return self.regressor

    def __getstate__(self) -> dict[str, Any]:
        self.calibrated()
        return vars(self)


def _method_of(estimator: OnTables) -> Scorecard:
    parameters = estimator.get_params()
    del parameters["monotonic_cst"]
    return Scorecard.check(parameters)


def _as_numbers(y: Any, rows: pd.DataFrame) -> Floats:
    labels = as_series(y, rows)
    try:
        values = np.array(pd.to_numeric(labels).to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"Unknown label type: the target must be numbers. {error}") from None
    if (np.abs(values) > LARGEST_TARGET).any():
        place = int((np.abs(values) > LARGEST_TARGET).argmax())
        raise InputError(
            f"Input y contains infinity or a value too large: {values[place]} at position {place}."
        )
    return values
