"""The three forms in which ADRS hands the kept features to another model."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from bdra.methods.adrs.feature import Feature, levels_of
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.adrs.levels import NO_LEVEL


class TransformerParameters(ADRSParameters):
    output: Literal["select", "ordinal", "onehot"] = "select"

    always_written = (*ADRSParameters.always_written, "output")


def output_names(features: Sequence[Feature], output: str) -> list[str]:
    if output == "onehot":
        return [name for feature in features for name in feature.level_names()]
    return [feature.name for feature in features]


def reduce(features: Sequence[Feature], rows: pd.DataFrame, output: str) -> pd.DataFrame:
    names = output_names(features, output)
    if output == "select":
        return rows.take([rows.columns.get_loc(name) for name in names], axis=1)
    levels = levels_of(features, rows)
    if output == "ordinal":
        values = np.where(levels == NO_LEVEL, np.nan, levels)
    else:
        sizes = [feature.size for feature in features]
        every_level = [level for size in sizes for level in range(size)]
        values = (np.repeat(levels, sizes, axis=1) == every_level).astype(float)
    return pd.DataFrame(values, index=rows.index, columns=names)
