"""One row as a model's inputs. pandas takes milliseconds over what this does in microseconds."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.data.codes import Codes
from bdra.data.derived import Derivation
from bdra.data.derived.calendar import NAMES, DatePart
from bdra.data.derived.words import terms_of
from bdra.data.encoding import Encoding
from bdra.methods.adrs.feature import LevelsOf
from bdra.methods.method import Inputs
from bdra.methods.scorecard.terms import Case
from bdra.reading.schema import DTYPES, Schema


class OneRow(Inputs):
    """It becomes a DataFrame only for a model that needs more than its encoding."""

    def __init__(self, case: Case, schema: Schema, derivation: Derivation) -> None:
        """``case`` has the derived features too."""
        self._case = case
        self._schema = schema
        self._derived = derivation.features

    @cached_property
    def features(self) -> pd.DataFrame:
        kinds = {each.name: each.kind for each in self._schema.features}
        for each in self._derived:
            is_named = isinstance(each, DatePart) and each.part in NAMES
            kinds[each.name] = "categories" if is_named else "numbers"
        values = {name: pd.array([self._case[name]], DTYPES[kind]) for name, kind in kinds.items()}
        return pd.DataFrame(values, copy=False)

    def marks(self, column: str, terms: tuple[str, ...]) -> Floats:
        found = terms_of(self._case[column])
        return np.fromiter(map(found.__contains__, terms), bool, len(terms))[None].astype(float)

    def encoded(self, encoding: Callable[[pd.DataFrame], NDArray[Any]]) -> NDArray[Any]:
        assert isinstance(encoding, Encoding | Codes | LevelsOf)
        return encoding.of_one(self._case)
