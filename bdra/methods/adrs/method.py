"""ADRS as a method: the model itself, or the preprocessor that chooses another model's columns."""

import contextlib
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd

from bdra import compiled
from bdra.data.dataset import Dataset, Shape
from bdra.data.target import Target
from bdra.methods.adrs import scoring
from bdra.methods.adrs.criteria import TABULATED_ROWS
from bdra.methods.adrs.feature import Feature, LevelsOf
from bdra.methods.adrs.fitting import ADRSParameters, fit_table
from bdra.methods.adrs.levels import NO_LEVEL
from bdra.methods.adrs.stored import StoredFeature
from bdra.methods.adrs.table import Table
from bdra.methods.method import Context, Inputs, Learner, Method, Preprocessor, Selection, Transform
from bdra.stored import Stored

EQUAL_PRIORS = {"adrs with equal priors": "2"}
"""A version that only such a table's results have, so that raising it leaves the others in use."""
_LOADING_SECONDS = 0.8
_COMPILING_SECONDS = 15.0


class _Search(ADRSParameters, Method):
    kind = "adrs"
    keeps_required = False
    version = "2"

    def seconds(self, shape: Shape) -> float:
        rounds = 10 if self.direction == "forward" else 20 * shape.columns
        return 0.002 + rounds * (3e-4 + shape.columns * (1e-8 * shape.rows + 3e-5))


class ADRS(_Search, Learner):
    title = "an ADRS table"
    one_hot = False

    @property
    def dependencies(self) -> list[str]:
        return [self.kind, *EQUAL_PRIORS] if self.priors == "equal" else [self.kind]

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Table:
        table = fit_table(inputs.features, target.values, self, target.cases)
        context.details.measures["cells"] = table.counts[..., 0].size
        return table

    def for_one_fit(self, data: Dataset) -> contextlib.AbstractContextManager[None]:
        """Run the kernels as Python, if that is done before they could be loaded or compiled.

        The table is the same either way, as long as its counts are whole and its logarithms are
        tabulated: Python's lgamma rounds differently from compiled code's.
        """
        if self != ADRS() or data.target.weights is not None or len(data) >= TABULATED_ROWS:
            return contextlib.nullcontext()
        rows, columns, _, classes, *_ = data.shape
        # Counting the rows, and searching among pairs. It can be out by a factor of three.
        seconds = 5e-5 * rows * columns + 5e-4 * columns**2 * classes
        beats_loading = seconds < _LOADING_SECONDS and not compiled.is_loaded()
        if beats_loading or (seconds < _COMPILING_SECONDS / 2 and not scoring.is_compiled()):
            return compiled.interpreted(_COMPILING_SECONDS)
        return contextlib.nullcontext()


class ADRSReduction(_Search, Preprocessor):
    title = "ADRS"
    one_hot = False

    output: Literal["select", "ordinal", "onehot"] = "select"

    @property
    def most_columns(self) -> int:
        return 8

    @property
    def learner(self) -> ADRS:
        """The same search, with its table as the model."""
        return ADRS(**self.model_dump(exclude={"output"}))

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Transform:
        table = fit_table(inputs.features, target.values, self, target.cases)
        if self.output == "select":
            return Selection(table.names)
        return Levelling(output=self.output, features=[*map(StoredFeature.of, table.features)])


class Levelling(Stored, Transform):
    """ADRS's levels of the features that it kept."""

    kind: Literal["levels"] = "levels"
    output: Literal["ordinal", "onehot"]
    features: tuple[StoredFeature, ...]

    def apply(self, inputs: Inputs) -> Inputs:
        features = [each.as_feature() for each in self.features]
        return Inputs(reduce(features, inputs.features, self.output))

    @property
    def kept(self) -> list[str]:
        return [each.name for each in self.features]

    def portable(self) -> Self:
        return self


def reduce(features: Sequence[Feature], rows: pd.DataFrame, output: str) -> pd.DataFrame:
    """Return the features' own values, their level numbers, or an indicator per level."""
    names = output_names(features, output)
    if output == "select":
        return rows.take([rows.columns.get_loc(name) for name in names], axis=1)
    levels = LevelsOf(features)(rows)
    if output == "ordinal":
        values = np.where(levels == NO_LEVEL, np.nan, levels)
    else:
        sizes = [feature.size for feature in features]
        every_level = [level for size in sizes for level in range(size)]
        values = (np.repeat(levels, sizes, axis=1) == every_level).astype(float)
    return pd.DataFrame(values, index=rows.index, columns=names)


def output_names(features: Sequence[Feature], output: str) -> list[str]:
    if output == "onehot":
        return [name for feature in features for name in feature.level_names()]
    return [feature.name for feature in features]
