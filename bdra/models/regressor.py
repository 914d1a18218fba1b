"""A trained model of a number."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.target import Numbers
from bdra.errors import InputError
from bdra.methods.equation import Equation
from bdra.methods.method import Context
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.number_card import NumberCard
from bdra.models.held_out import HeldOut
from bdra.models.ranges import FEWEST_ROWS, Ranges
from bdra.models.sql import cards
from bdra.models.trained import Trained, fitted_parts, with_index_of
from bdra.stored import require


@dataclass(frozen=True, repr=False, kw_only=True)
class Regressor(Trained):
    """What `train` and `load_model` give for a number. It reads new rows as a `Classifier` does."""

    n_rows: int
    ranges: Ranges | None = None
    """None only until it is `calibrated`."""

    predicts = Numbers

    @classmethod
    def fit(cls, pipeline: Pipeline, data: Dataset, name: str, context: Context) -> Self:
        return cls(**fitted_parts(pipeline, data, name, context), n_rows=len(data))

    def calibrated(self, tested: HeldOut, data: Dataset) -> Self:
        """Return it with ranges, from what its method said of rows that it did not learn from."""
        return replace(self, ranges=Ranges.of(tested, data, self.selected_features_))

    @property
    def rows(self) -> int:
        return self.n_rows

    @property
    def card(self) -> NumberCard | None:
        model = self.readable
        return model if isinstance(model, NumberCard) else None

    def predict(self, rows: Any) -> Floats:
        """Each row's number."""
        return self.scores(self._read(rows))[:, 0]

    def predict_range(self, rows: Any) -> pd.DataFrame:
        """Each row's ``prediction``, with a ``low`` and a ``high`` that hold 90% of new values."""
        return with_index_of(rows, self.with_ranges(self._read(rows)))

    def to_sql(self, dialect: str | None = None, score: object = None) -> str:
        """One expression that gives the number. ``dialect`` is as for a `Classifier`."""
        model = self._must_be_readable("be written as SQL")
        assert isinstance(model, NumberCard | Equation)
        if score is not None:
            raise InputError(
                f"A score is the probability of a class, and {self.target!r} is a number. Its SQL "
                "gives the prediction itself."
            )
        return cards.number(model, self._writer(dialect))

    def outputs(self, features: pd.DataFrame) -> Floats:
        return self.scores(features)[:, 0]

    def with_ranges(self, features: pd.DataFrame) -> pd.DataFrame:
        assert self.ranges
        predicted = self.scores(features)[:, 0]
        low, high = self.ranges.around(predicted, features)
        return pd.DataFrame({"prediction": predicted, "low": low, "high": high})

    def cautions(self) -> list[str]:
        assert self.ranges
        found = super().cautions()
        if self.ranges.lags:
            side = "above" if self.ranges.above > self.ranges.below else "below"
            found.append(
                f"On later rows, {self.target} was mostly {side} its prediction. If that trend "
                "goes on, the ranges will hold fewer than 90% of new values, so train again often."
            )
        if self.ranges.rows < FEWEST_ROWS:
            found.append(
                f"The ranges rest on only {self.ranges.rows} rows, so they may hold fewer than 90% "
                "of new values."
            )
        return found

    def _predicted(
        self, features: pd.DataFrame, labels: NDArray[Any] | None
    ) -> tuple[pd.DataFrame, Floats]:
        frame = self.with_ranges(features)
        return frame, frame["prediction"].to_numpy()

    def _score(self, features: pd.DataFrame) -> Floats:
        return self.outputs(features)

    def _own_keys(self) -> dict[str, Any]:
        assert self.ranges
        return {"task": Numbers.task, "rows": self.n_rows, "ranges": self.ranges.model_dump()}

    def _check_row(self, features: pd.DataFrame) -> None:
        require(self.scores(features).shape == (1, 1), "the model gives no single number")
        require(np.isfinite(self.with_ranges(features)).all(axis=None), "it gives no number")
