"""One row as a model's inputs. pandas takes milliseconds over what this does in microseconds."""

from collections.abc import Callable
from functools import cached_property

import pandas as pd

from bdra.arrays import Floats
from bdra.data.codes import Codes
from bdra.data.encoding import Encoding
from bdra.methods.method import Inputs
from bdra.methods.scorecard.terms import Case
from bdra.reading.schema import DTYPES, Schema


class OneRow(Inputs):
    """It becomes a DataFrame only for a model that needs more than its encoding."""

    def __init__(self, case: Case, schema: Schema) -> None:
        self._case = case
        self._schema = schema

    @cached_property
    def features(self) -> pd.DataFrame:
        columns = self._schema.features
        values = {
            each.name: pd.array([self._case[each.name]], DTYPES[each.kind]) for each in columns
        }
        return pd.DataFrame(values, copy=False)

    def encoded(self, encoding: Callable[[pd.DataFrame], Floats]) -> Floats:
        assert isinstance(encoding, Encoding | Codes)
        return encoding.of_one(self._case)
