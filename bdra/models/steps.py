"""What a preprocessor does to the rows. One that only selects columns needs no step."""

from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from bdra.data import columns
from bdra.data.encoding import Encoding
from bdra.methods.adrs import outputs
from bdra.models.stored_table import StoredFeature
from bdra.stored import Matrix, Stored, Vector


class Levelling(Stored):
    """ADRS's levels of the features that it kept."""

    kind: Literal["levels"] = "levels"
    output: Literal["ordinal", "onehot"]
    features: tuple[StoredFeature, ...]

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        return outputs.reduce([each.as_feature() for each in self.features], rows, self.output)


class Projection(Stored):
    """Principal components."""

    kind: Literal["projection"] = "projection"
    encoding: Encoding
    axes: Matrix
    """Shape (encoded columns, components)."""
    mean: Vector

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        return columns.numbered(self.encoding(rows) @ self.axes - self.mean @ self.axes)


Preprocessing = Annotated[Levelling | Projection, Field(discriminator="kind")]
