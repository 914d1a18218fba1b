"""Samples that depend on a row's number, and not on the shard that it is in."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats


def in_sample(first: int, n_rows: int, rates: Floats | float) -> NDArray[np.bool_]:
    """Of the rows from this number on. ``rates`` is each one's chance."""
    return np.asarray(pd.util.hash_array(np.arange(first, first + n_rows)) / 2.0**64 <= rates)
