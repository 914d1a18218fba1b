"""A method once it is fitted: from the kept columns to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.data.costs import decide
from bdra.errors import InputError
from bdra.methods.adrs import rules
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card
from bdra.models.file import Model, damaged
from bdra.models.inputs import Input
from bdra.models.steps import Preprocessing
from bdra.stored import require

_CELLS_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class Fitted:
    method: str
    """As a comparison names it, such as ``none+scorecard``."""
    parameters: dict[str, Any]
    """The model's."""
    model: Table | Model
    inputs: tuple[Input, ...]
    class_rows: tuple[int, ...]
    steps: tuple[Preprocessing, ...] = ()

    @property
    def readable(self) -> Table | Card | None:
        """The model, if it can be printed in the data's own terms."""
        return self.model if isinstance(self.model, Table | Card) and not self.steps else None

    def probabilities(self, features: pd.DataFrame) -> Floats:
        width = 1 if self.readable else sum(len(each.categories) + 1 for each in self.inputs)
        size, parts = _CELLS_AT_ONCE // max(width, 100) + 1, []
        for start in range(0, max(len(features), 1), size):
            rows = features.iloc[start : start + size]
            for step in self.steps:
                rows = step(rows)
            parts.append(self.model.probabilities(rows))
        return np.concatenate(parts)

    def predictions(
        self, features: pd.DataFrame, labels: NDArray[Any], costs: Sequence[float] = ()
    ) -> pd.DataFrame:
        """``prediction``, a ``p_`` column per class and, if the model is readable, ``rule``."""
        probabilities = self.probabilities(features)
        decided = decide(probabilities, costs)
        frame = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in labels])
        frame.insert(0, "prediction", pd.Categorical.from_codes(decided, labels))
        if isinstance(self.readable, Table):
            frame["rule"] = rules.reasons(self.readable, features)
        elif self.readable:
            frame["rule"] = self.readable.reasons(features, decided)
        return frame

    def must_be_readable(self, to: str) -> Table | Card:
        if self.readable is None:
            raise InputError(
                f"Only a table or a card of the data's own columns can {to}, and this model is "
                f"{self.method}. Train one with --method scorecard."
            )
        return self.readable

    def check(self, columns: Sequence[str]) -> None:
        """That the parts from a file fit each other. A row is passed through them."""
        row = {
            each.name: [np.nan] if each.numeric else pd.Categorical(["?"]) for each in self.inputs
        }
        try:
            require(len(row.keys() & columns) == len(self.inputs), "a feature is not a column")
            [found] = self.probabilities(pd.DataFrame(row, [0]))
            require(len(found) == len(self.class_rows), "the model has other classes")
            require(found.min() >= 0 and abs(found.sum() - 1) < 1e-6, "it gives no probabilities")
        except (ValueError, LookupError) as error:
            raise damaged(error) from None
