"""The scorecard as a scikit-learn classifier."""

from typing import Any, Self

import pandas as pd

from bdra.estimators.base import ReadableClassifier
from bdra.methods.scorecard.method import Scorecard


class ScorecardClassifier(ReadableClassifier):
    """A classifier that is one printed card: add up the points of the rows that hold.

    Ten more points double a class's odds.

    Parameters
    ----------
    max_rows : int
        The most rows that the card may have, with its base row. It stops sooner if more would not
        pay.

    Attributes
    ----------
    card_ : DataFrame
        The printed rows: ``rule``, and a ``points_`` column per class. Of two classes only the
        second has points.
    selected_features_ : list of str
        The columns that the card uses. Columns without names are called x0, x1 and so on.
    classes_ : ndarray of shape (classes,)
    """

    def __init__(self, max_rows: int = 40) -> None:
        self.max_rows = max_rows

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """``X`` is (rows, features); text and missing values are welcome.

        A whole-number weight is so many copies of its row. Other weights count only relatively.
        """
        self._fit(Scorecard.check(self.get_params()), X, y, sample_weight)
        return self

    @property
    def card_(self) -> pd.DataFrame:
        return self._printed()
